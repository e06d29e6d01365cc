import { count, moment } from "./format.js";
import { h, linkTo } from "./screen.js";
import { pagedList, table, tabs } from "./widgets.js";

export const gameLink = (id) => h("a", { href: linkTo("game", { id }) }, id);

const numeric = (heading, field) => [heading, (game) => (game[field] == null ? "–" : count(game[field])), "numeric"];
const when = (heading) => [heading, ({ time_ms }) => (time_ms ? moment(time_ms) : "–"), "numeric"];
const NAMES = [["Game", ({ id }) => gameLink(id), "title"], ["Class", (game) => game.class ?? "–"]];
const ENTRIES = numeric("Entries", "entries");

const LISTS = {
  live: {
    label: "In memory",
    note: "The longest queues come first. Queued inputs wait for the game, and held ones for the disk.",
    columns: [
      numeric("Clients", "clients"),
      numeric("Queued", "queued"),
      numeric("Held", "held"),
      numeric("Timers", "timers"),
      ENTRIES,
      when("Last change"),
    ],
  },
  idle: {
    label: "Idle",
    note: "These left memory, since nobody is connected and no timer is near. Opening one loads it.",
    columns: [ENTRIES, when("Last change")],
  },
  finished: {
    label: "Finished",
    note: "These have ended, and are kept for their history.",
    columns: [ENTRIES, when("Ended")],
  },
  aside: {
    label: "Set aside",
    note: "These could not be loaded, and nothing of them is lost. Stop the server and run rumpus restore ID.",
    columns: [ENTRIES, ["Reason", ({ reason }) => reason ?? "See the log", "wide"]],
  },
};

export function gamesScreen(fields) {
  const status = Object.hasOwn(LISTS, fields.status) ? fields.status : "live";
  const { note, columns } = LISTS[status];
  const links = Object.entries(LISTS).map(([key, { label }]) => [label, linkTo("games", { status: key }), key === status]);
  const options = { search: "Search by id", empty: "There are none.", live: status === "live" };
  return [
    h(".row.spread", h("h2", "Games"), tabs("Status", links)),
    h(
      "section.card.stack",
      h("p.muted.small", note),
      pagedList("games", { status }, options, (rows) => table([...NAMES, ...columns], rows, ({ id }) => id)),
    ),
  ];
}
