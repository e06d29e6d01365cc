// The first screen, and a room.

import { h, hero, invitationBox, messageForm, nameField } from "../common/rumpus.js";
import { portrait } from "./figures.js";
import { mapTitle, nameOf, teamBadge } from "./words.js";

const FACTIONS = {
  Elves: ["elvish_captain", "Archers and healers, at home in the forest"],
  Orcs: ["orcish_warrior", "Tough raiders, strongest at night"],
};
const CLOCKS = { "": "No limit", 60: "1 minute", 180: "3 minutes", 86400: "1 day" };
const MOST_ROOMS = 20;

export function lobbyScreen(lobby) {
  return lobby.room ? roomScreen(lobby) : homeScreen(lobby);
}

/** `options` is a list of pairs, each a value and its text. */
function select(props, options, chosen, choose) {
  return h(
    "select",
    { ...props, onchange: ({ target }) => choose(target.value) },
    options.map(([value, text]) => h("option", { value, selected: value === String(chosen) }, text)),
  );
}

function homeScreen(lobby) {
  return h(
    ".stack",
    { key: "home" },
    hero(),
    h(
      lobby.invitedTo ? ".narrow" : ".columns.home",
      startCard(lobby),
      !lobby.invitedTo && h(".stack", matchList(lobby), roomList(lobby), chatCard(lobby, "Lobby chat")),
    ),
  );
}

function startCard(lobby) {
  const { wishes, account, invitedTo } = lobby;
  const choice = (label, name, options) =>
    h("label.grow", label, select({}, options, wishes[name], (value) => lobby.wish(name, value)));
  return h(
    "section.card.stack",
    account ? h("p", "Playing as ", h("b", account), ". ", h("a", { href: "../../logout" }, "Log out")) : nameField(),
    h(
      ".factions",
      Object.entries(FACTIONS).map(([name, [type, text]]) =>
        h(
          "button",
          { "aria-pressed": wishes.faction === name, onclick: () => lobby.wish("faction", name) },
          portrait(type),
          h("b", name),
          h("span.small.muted", text),
        ),
      ),
    ),
    invitedTo
      ? [
          h("button.primary", { onclick: () => lobby.join(invitedTo) }, "Join the game"),
          h("button.quiet", { onclick: () => lobby.decline() }, "Not now"),
        ]
      : [
          h("button.primary", { onclick: () => lobby.playBots() }, "Play against a bot"),
          h("button", { onclick: () => lobby.open() }, "Invite friends"),
          h(
            ".wishes",
            choice("Map", "map", lobby.maps.map((map) => [map, mapTitle(map)])),
            choice("Time for a turn", "turnSeconds", Object.entries(CLOCKS).sort(([a], [b]) => a - b)),
          ),
          !account &&
            h("p.small.muted", "This browser remembers your games. To play from several, ", h("a", { href: "../../login" }, "log in"), "."),
        ],
  );
}

function listCard(title, items, empty) {
  return h("section.card.stack", h("h3", title), items.length ? h("ul.list.scrolls", items) : h("p.muted", empty));
}

function matchList({ matches }) {
  const item = ({ gameId, name, yourTurn, finished }) =>
    h(
      "li",
      { key: gameId },
      h("a.name.grow", { href: `#game=${gameId}` }, name || "Untitled"),
      h("span.badge", { class: yourTurn && "accent" }, finished ? "Finished" : yourTurn ? "Your turn" : "Waiting"),
    );
  return matches.length > 0 && listCard("Your games", matches.map(item));
}

function roomList(lobby) {
  const item = ({ id, name, map, filledSlots, totalSlots }) =>
    h(
      "li",
      { key: id },
      h(".grow", h(".name", name || "Untitled"), h(".small.muted", `${mapTitle(map)}, ${totalSlots - filledSlots} free`)),
      h("button.small", { onclick: () => lobby.join(id) }, "Join"),
    );
  const open = lobby.rooms.filter((room) => room.filledSlots < room.totalSlots);
  return listCard("Open rooms", open.slice(-MOST_ROOMS).map(item), "Nobody is waiting for players.");
}

function chatCard(lobby, title) {
  const line = ({ from, nickname, msg }) =>
    h("p", h("b", { title: from }, h("bdi", nameOf({ username: from, nickname }))), ": ", h("bdi", msg));
  return h(
    "section.card.stack",
    h("h3", title),
    h(".lines", { role: "log" }, lobby.chat.map(line)),
    messageForm(1000, (text) => lobby.say(text)),
  );
}

function roomScreen(lobby) {
  const { room, isOwner } = lobby;
  const seated = room.players.filter((slot) => !slot.empty);
  const hasSpace = seated.length < room.totalSlots;
  const isReady = seated.length > 1 && seated.every((slot) => slot.ready);
  const add = (label, bot) => h("button", { onclick: () => lobby.ask("add anon to room", { bot }) }, label);
  return h(
    ".with-side",
    { key: "room" },
    h(
      "section.card.stack",
      h("div", h("h2", h("bdi", room.name)), h("p.muted", mapTitle(room.map))),
      h("ul.list", room.players.map((slot, index) => slotRow(lobby, slot, index))),
      hasSpace && invitationBox({ room: room.id }),
      hasSpace && isOwner && h(".row", add("Add a bot", true), add("Keep a seat for later", false)),
      h(
        ".row.spread",
        isOwner
          ? h("button.primary", { disabled: !isReady, onclick: () => lobby.launch() }, "Start the game")
          : h("p", h("span.spinner"), " Waiting for the host to start"),
        h("button.quiet", { onclick: () => lobby.leave() }, isOwner ? "Close the room" : "Leave"),
      ),
    ),
    chatCard(lobby, "Chat"),
  );
}

function slotRow(lobby, slot, index) {
  const team = index + 1;
  if (slot.empty) return h("li.slot", teamBadge(team), h("span.muted", "Free seat"));
  const isOwn = index === lobby.seat;
  const setter = (name, options, chosen) =>
    select({ "aria-label": `The ${name} of team ${team}`, disabled: !isOwn && !lobby.isOwner }, options, chosen, (value) =>
      lobby.ask(`set ${name}`, { slot: index, [name]: value }),
    );
  const factions = new Set([...Object.keys(FACTIONS), "Random", slot.faction ?? "Random"]);
  return h(
    "li.slot",
    teamBadge(team),
    h("span.name.grow", { title: slot.username }, nameOf(slot), isOwn && " (you)"),
    !slot.ready && h("span.badge", "Not ready"),
    setter("faction", [...factions].map((name) => [name, name]), slot.faction ?? "Random"),
    lobby.room.totalSlots > 2 &&
      setter("alliance", lobby.room.players.map((_, n) => [String(n + 1), `Side ${n + 1}`]), slot.alliance ?? team),
    lobby.isOwner && !isOwn && h("button.quiet.small", { onclick: () => lobby.ask("kick", { slot: index }) }, "Remove"),
  );
}
