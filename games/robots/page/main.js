// One page for both roles: the host's screen and a player's phone.

import { form, h, hero, invitation, nameField, openGame, playerName, render } from "../common/rumpus.js";
import { Host } from "./host.js";
import { Phone } from "./phone.js";

const ROLES = { host: Host, phone: Phone };

const game = openGame({ resume: () => role?.enter() });
/** What a role can do to the page. */
const shell = {
  draw: () => render(document.querySelector("main"), role ? role.view() : startScreen()),
  keep: (kind, kept) => game.remember("role", { kind, kept }),
  quit() {
    role = null;
    game.remember("role", undefined);
    shell.draw();
  },
};
let role = null;

game.on("gameStateChanged", ({ gameState }) => role?.onPhase(gameState));
game.on("game-message", (message) => role?.onMessage(message));
game.on("playerConnect", ({ username }) => role?.onJoin(username));
game.on("playerDisconnect", ({ username }) => role?.onLeave(username));

function become(kind, kept) {
  role = new ROLES[kind](game, shell, kept);
  shell.draw();
  if (game.socket.connected) role.enter();
}

function startScreen() {
  const { code } = invitation();
  const join = (fields) => become("phone", { code: fields.code.trim().toUpperCase(), name: playerName() });
  const codeProps = { name: "code", value: code, required: true, maxlength: 5, autocomplete: "off" };
  const joining = form(
    ".card.stack",
    join,
    h("h3", code ? "You are invited" : "Have a code?"),
    h("label", "Game code", h("input.capitals", { ...codeProps, autocapitalize: "characters" })),
    nameField(),
    h("button", { class: code && "primary" }, "Join"),
  );
  const hosting = h(
    ".card.stack",
    h("h3", "Start a game"),
    h("p.muted.grow", "Bolt spikes and shields to a core, then boost into the others. The last core wins."),
    h("button.primary", { onclick: () => become("host", { solo: true, plays: true }) }, "Play against bots"),
    h("button", { onclick: () => become("host", {}) }, "Host a party"),
  );
  return h(".start", hero(), code ? h(".narrow", joining) : h(".columns", hosting, joining));
}

const last = game.recall("role");
const invitedElsewhere = last?.kind === "phone" && (invitation().code ?? last.kept.code) !== last.kept.code;
if (last && !invitedElsewhere) become(last.kind, last.kept);
else shell.draw();
