// Logs in, and passes each of the server's messages to the part that it concerns.

import { addBot, forgetInvitation, h, openGame, render, toast } from "../common/rumpus.js";
import { randomId } from "../common/socket.js";
import { Bridge } from "./bridge.js";
import { fetchJson } from "./standings.js";
import { startScreen } from "./start.js";
import { Universe } from "./universe.js";

const RIVALS = 2;
const SUNS = 6;

const main = document.querySelector("main");
const universe = new Universe();
let bridge = null;
let isLoggedIn = false;

// The note `account` has `name`, `secret`, `race`, `rivals`, and `exists` after its first login.
const game = openGame({
  lasting: true,
  resume({ recall, socket }) {
    const account = recall("account");
    // The server does not wait for ever for a login.
    if (account) send("login", { Username: account.name, TwitterId: account.secret });
    else socket.close();
  },
});

function send(Command, fields) {
  return game.emit("message", { Command, ...fields });
}

async function showStart(problem) {
  const races = await fetchJson("leaderboard/races/info/");
  render(main, startScreen(races ?? [], problem, begin));
}

function begin({ name, race = 0, rivals }) {
  if (game.recall("account")) return;
  game.remember("account", { name, secret: randomId(), race: Number(race), rivals });
  game.socket.open();
}

/** The key to an account is dropped only if its player says so. */
function showLockedOut(name) {
  const startAfresh = () => {
    game.remember("account", undefined);
    location.reload();
  };
  const card = h(
    ".card.stack.narrow",
    h("p.problem", { role: "alert" }, `The server did not let ${name} in.`),
    h("button.primary", { onclick: () => location.reload() }, "Try again"),
    h("button", { onclick: startAfresh }, "Give up this empire and start again"),
  );
  main.hidden = true;
  render(document.body.appendChild(document.createElement("main")), h(".page", card));
}

const handlers = {
  server_params: (rates) => (universe.rates = rates),
  request_setup_params() {
    send("setup_parameters", { Race: game.recall("account").race, SunTextureId: Math.floor(Math.random() * SUNS) });
  },
  async login_success(login) {
    const { rivals, ...account } = game.recall("account");
    game.remember("account", { ...account, exists: true });
    forgetInvitation();
    isLoggedIn = true;
    universe.me = login;
    const command = (...request) => isLoggedIn && send(...request);
    bridge ??= new Bridge(main, universe, command, () => isLoggedIn);
    bridge.lookAgain();
    for (let left = rivals ? RIVALS : 0; left > 0; left--) await addBot({ rivalOf: login.RaceID });
  },
  login_fail({ Username }) {
    game.socket.close();
    if (game.recall("account").exists) return showLockedOut(Username);
    game.remember("account", undefined);
    showStart("That name is taken, or there is no room for another player from here.");
  },
  scope_of_view_result: (view) => universe.replaceView(view),
  state_change(change) {
    universe.update(change);
    for (const sun of Object.values(change.Suns ?? {})) universe.tell(`${sun.Username} has settled nearby`);
  },
  owner_change: (change) => universe.update(change),
  send_missions(answer) {
    universe.update(answer);
    for (const reason of Object.values(answer.FailedMissions ?? {})) toast(reason);
  },
  error: ({ Message }) => toast(Message),
};

game.on("message", (message) => {
  handlers[message.Command](message);
  bridge?.redraw();
});
game.on("disconnect", () => (isLoggedIn = false));
if (!game.recall("account")) showStart();
