// The start screen, and all that stands around the board.

import {
  botButton,
  countdown,
  form,
  h,
  hero,
  invitation,
  invitationBox,
  nameField,
} from "../common/rumpus.js";
import { SKILLS, portrait, skillIcon } from "./art.js";
import { board } from "./board.js";
import { activeSkills, choices, isOwnTurn, ownCharacter } from "./choices.js";

const WEAPONS = [
  { item: 1, name: "sword", title: "Sword", hint: "Hits a neighbour. Acts often." },
  { item: 2, name: "bow", title: "Bow", hint: "Hits from afar. Far fewer turns." },
];
const HOW =
  "Each turn you may move, attack and use a skill, in any order. You climb one level a step. " +
  "Chests hold skills, and unlock when their count runs out.";

export function startScreen({ item, pickItem, enter }) {
  const { code } = invitation();
  const way = (selector, value, label) => h(selector, { name: "way", value }, label);
  const weapon = ({ item: value, name, title, hint }) =>
    h(
      "button.weapon",
      { type: "button", "aria-pressed": value === item, onclick: () => pickItem(value) },
      portrait(name),
      h("b", title),
      h("span.muted.small", hint),
    );
  const ways = code
    ? [way("button.primary", "join", "Join the match"), h("a.button.quiet", { href: "." }, "Play another match")]
    : [
        way("button.primary", "bots", "Play against a bot"),
        h(".row.ways", way("button.grow", "host", "Invite a friend"), way("button.grow", "find", "Find a match")),
      ];
  return h(
    ".start",
    { key: "start" },
    hero(),
    h(
      ".columns",
      form(
        ".card.stack",
        ({ way }) => enter(way, code),
        code && h("h3", "You are invited"),
        nameField(),
        h(".weapons", { role: "group", "aria-label": "Your weapon" }, WEAPONS.map(weapon)),
        ways,
      ),
      h(
        "section.stack",
        h("h3", "How to play"),
        h("p.muted", HOW),
        h("ul.hand", Object.keys(SKILLS).map((name) => h("li.skill", skillLabel(name)))),
      ),
    ),
  );
}

function skillLabel(name) {
  const { title, hint } = SKILLS[name];
  return [skillIcon(name), h("span.grow", h("b", title), h("span.muted.small", hint))];
}

export function matchScreen(page) {
  const { match, log, leave } = page;
  const resigns = match.state === "started" && ownCharacter(match);
  const panel = { lobby: invite, ready, started: actions, finished: again }[match.state];
  return h(
    ".arena",
    { key: "match", class: match.state, "data-turn": match.turn.turnNumber },
    h(
      ".headline.row.spread",
      h("h2", { role: "status", class: isOwnTurn(match) && "own" }, headline(page)),
      countdown(page.deadline, match.state === "started" ? match.turnSeconds : null),
    ),
    board(page),
    h(".panel.card.stack", { key: match.state }, panel(page)),
    h(
      ".side.stack",
      h("ul.roster", [...page.met.values()].map((who) => rosterCard(match, who))),
      h("ul.log.small", { role: "log" }, log.map(({ key, words }) => h("li", { key }, words))),
      h("button.quiet.small", { onclick: leave }, resigns ? "Resign" : "Leave"),
    ),
  );
}

function headline({ match, met }) {
  const { state, turn, winnerId, clientCharacterId } = match;
  const name = (id) => h("bdi", met.get(id)?.name ?? "Someone");
  if (state === "lobby") return `Waiting for players (${match.characters.length} of ${match.numberOfPlayers})`;
  if (state === "ready") return "Everyone is here";
  if (state === "started") return isOwnTurn(match) ? "Your turn" : [name(turn.characterInTurn), "’s turn"];
  if (!winnerId) return "It’s a draw.";
  return winnerId === clientCharacterId ? "You win!" : [name(winnerId), " wins."];
}

function invite({ match: { code }, item }) {
  return [h("p", "Send a friend this link."), invitationBox({ code }), botButton({ code, item })];
}

function ready({ match, act }) {
  return [
    h("p.muted.small", HOW),
    match.secondsToConfirm === null
      ? h("p.row", h("span.spinner"), "Waiting for the others…")
      : h("button.primary", { onclick: () => act("match_ready_confirm") }, "Ready"),
  ];
}

function actions(page) {
  const { match, offer, useSkill, act } = page;
  const own = ownCharacter(match);
  if (!own) return h("p", "You have fallen. Stay to see who wins.");
  const inTurn = isOwnTurn(match);
  const kinds = new Set([...choices(page).values()].map(({ kind }) => kind));
  const isDone = inTurn && !kinds.has("attack") && !kinds.has("open") && !offer;
  const skill = (name, place) =>
    h(
      "button.skill",
      {
        disabled: !inTurn || !match.turn.canUseSkill || activeSkills(match, own.id).includes(name),
        "aria-pressed": offer?.skill === name,
        "aria-keyshortcuts": place + 1,
        onclick: () => useSkill(name),
      },
      skillLabel(name),
      h("kbd", { "aria-hidden": true }, place + 1),
    );
  return [
    h("p.advice", inTurn ? advice(kinds, offer) : "You act when your charge is full."),
    h(
      "button",
      {
        class: isDone && !(kinds.has("move") && match.turn.canAttack) && "primary",
        disabled: !inTurn,
        "aria-keyshortcuts": "E",
        onclick: () => act("try_pass"),
      },
      "End turn",
      h("kbd", { "aria-hidden": true }, "E"),
    ),
    own.pawn.carriedSkills.length > 0 && h(".hand", own.pawn.carriedSkills.map(skill)),
  ];
}

function advice(kinds, offer) {
  if (offer) return `Pick a marked cell, or ${SKILLS[offer.skill].title} again to cancel.`;
  if (kinds.has("attack")) return "Pick the marked foe to attack.";
  if (kinds.has("open")) return "Pick the marked chest to open it.";
  if (kinds.has("move")) return "Pick a dot to move. × is your reach.";
  return "Nothing in reach. End your turn.";
}

function again({ enter }) {
  return [
    h("button.primary", { onclick: () => enter("bots") }, "Play against a bot"),
    h("button", { onclick: () => enter("host") }, "Invite a friend"),
  ];
}

function rosterCard(match, { id, name, color, baseStats, pawn }) {
  const stands = match.characters.some((who) => who.id === id);
  const { health, turnCharge } = stands ? pawn.currentStats : { health: 0, turnCharge: 0 };
  const meter = (label, value, full) => [
    h("span.muted", label),
    h("span.meter", { class: label.toLowerCase(), style: { "--full": value / full } }),
    h("span", Math.ceil(value)),
  ];
  return h(
    "li",
    {
      key: id,
      class: !stands && "fallen",
      "aria-current": id === match.turn.characterInTurn,
      style: { "--seat": `var(--seat-${color})` },
    },
    portrait(pawn.equipedItems[0]),
    h(
      ".grow",
      h(
        ".title",
        h("b", color + 1),
        h("span.name", name),
        id === match.clientCharacterId && h("span.badge", "you"),
        activeSkills(match, id).map((skill) => h("span.badge.accent", SKILLS[skill].title)),
      ),
      h(".meters", meter("Health", health, baseStats.health), meter("Charge", turnCharge, baseStats.turnCharge)),
    ),
  );
}
