// Before a seat: the start screen, and the lobby with its tables.

import { form, h, hero, invitation, nameField } from "../common/rumpus.js";
import { capitalised, face, sentence } from "./cards.js";

const GAME_TYPES = {
  utlgame: { label: "Classic: one winner a round", seats: 9, points: [1, 9], usual: 5 },
  utlplus: { label: "Plus: three places, 4 or more players", seats: 11, points: [6, 19], usual: 7 },
};
const EXAMPLE = ["The school trip was cancelled because of ______.", "a goose with a clipboard"];
export const HOW =
  "One player is the judge. The others fill in the blank with a card from their hand, and the " +
  "judge picks the best without knowing whose it is. Its player scores, and judges next.";

let gameType = "utlgame";

export function startScreen(session) {
  const { channel } = invitation();
  const ways = { bots: () => session.playBots(), invited: () => session.join(channel) };
  const choice = (selector, way, label) =>
    h(selector, { name: "way", value: way, "aria-disabled": session.busy }, label);
  const [question, text] = EXAMPLE;
  return h(
    ".start",
    hero(),
    h(
      ".columns",
      form(
        ".card.stack",
        ({ way }) => session.enter(ways[way]),
        channel && h("h3", "You are invited"),
        nameField(40),
        h("p.muted.small", "Letters, digits, - and _"),
        channel
          ? choice("button.primary", "invited", "Join the table")
          : choice("button.primary", "bots", "Play against bots"),
        choice("button", "lobby", channel ? "Go to the lobby" : "Play with people"),
      ),
      h(
        ".stack",
        h(".example", { "aria-hidden": true }, h(".question", sentence(question)), h(".paper", capitalised(text))),
        h("p.muted", HOW),
      ),
    ),
  );
}

export function lobbyScreen(session, chat) {
  const { channels, leaderboard, waitingPlayers } = session.lobby;
  const { channel } = invitation();
  return h(
    ".with-side",
    { key: "lobby" },
    h(
      ".stack",
      h(
        ".row",
        face(session.me),
        h("h2.greeting", "Hello, ", h("bdi", session.me.name)),
        channel && h("button.primary", { onclick: () => session.join(channel) }, "Join the table"),
        h("button", { onclick: () => session.playBots() }, "Play against bots"),
      ),
      h(
        "section.card.stack",
        h("h3", "Tables"),
        channels.length
          ? h("ul.list", channels.map((listed) => listing(session, listed)))
          : h("p.muted", "There is no table yet. Open one, and send its link to your friends."),
      ),
      newTable(session),
    ),
    h(
      "aside.stack",
      chat.view(),
      h(
        "section.card.stack",
        h("h3", "In the lobby"),
        h("ul.row.people", waitingPlayers.map(({ id, name }) => h("li", { key: id }, face({ id, name }), h("span.name", name)))),
      ),
      leaderboard.length > 0 && leaders(leaderboard),
    ),
  );
}

function listing(session, { id, name, playersCount, maxPlayersCount }) {
  return h(
    "li",
    { key: id },
    h("span.name.grow", name),
    h("span.muted", `${playersCount} of ${maxPlayersCount}`),
    h("button.small", { onclick: () => session.join(id), "aria-label": `Join ${name}` }, "Join"),
  );
}

function newTable(session) {
  const { seats, points: [min, max], usual } = GAME_TYPES[gameType];
  const open = ({ channelName, maxPoints, isPrivate }) =>
    session.create({
      channelName: channelName.trim(),
      gameType,
      maxPlayersCount: seats,
      maxPoints: Number(maxPoints),
      isPrivate: Boolean(isPrivate),
    });
  const onchange = ({ target }) => {
    gameType = target.value;
    session.draw();
  };
  const types = Object.entries(GAME_TYPES).map(([value, { label }]) =>
    h("option", { value, selected: value === gameType }, label),
  );
  const name = { name: "channelName", required: true, maxlength: 40 };
  const suggestion = [..."Table of " + session.me.name].slice(0, 40).join("");
  return form(
    ".card.stack",
    open,
    h("h3", "Open a table"),
    h("label", "Table name (letters, digits and spaces)", h("input", { ...name, value: suggestion })),
    h(
      ".row",
      h("label.rules", "Rules", h("select", { onchange }, types)),
      h("label", "Points to win", h("input", { name: "maxPoints", type: "number", required: true, min, max, value: usual })),
    ),
    h("label", h("input", { name: "isPrivate", type: "checkbox" }), "Only for those with the link"),
    h("button.primary", "Open the table"),
  );
}

function leaders(rows) {
  return h(
    "section.card",
    h("h3", "Leaderboard"),
    h(
      "table.leaders",
      h("thead", h("tr", ["Player", "Wins", "Games"].map((title) => h("th", title)))),
      h("tbody", rows.map((row) => h("tr", h("td.name", row.username), h("td", row.points), h("td", row.played)))),
    ),
  );
}
