// One game: its state, timers, players and history.

import { use } from "./api.js";
import { count, duration, moment } from "./format.js";
import { historyPanel } from "./history.js";
import { playerList } from "./players.js";
import { changing, h, keep, linkTo } from "./screen.js";
import { tree } from "./tree.js";
import { dangerButton, figures, pagedList, problem, section, table, tabs, whenLoaded } from "./widgets.js";

const STATUS = { live: "live", loading: "loading", aside: "set aside", absent: "not live" };

export function gameScreen({ id = "", tab }) {
  const answer = use("game", { id });
  return whenLoaded(answer, (game) => {
    const live = game.status === "live";
    const past = tab === "history" || !(live || game.status === "loading");
    const links = [
      ["Now", linkTo("game", { id }), !past],
      ["History", linkTo("game", { id, tab: "history" }), past],
    ];
    return [
      h(
        ".row.spread",
        h(
          ".row",
          h("h2", id),
          game.class && h("span.muted", game.class),
          h("span.badge", { class: live ? "good" : "bad" }, STATUS[game.status]),
        ),
        live && h(".row", tabs("Part", links), !game.lobby && closeButton(id, answer.load)),
      ),
      past ? historyPanel(id) : live && present(game),
    ];
  });
}

function closeButton(id, reload) {
  return dangerButton("Close game", {
    question: `Close ${id}?`,
    consequence: "The game ends with no result, and its players are disconnected. This cannot be undone.",
    action: "close",
    fields: { id },
    done: `Closed ${id}`,
    then: reload,
  });
}

function present(game) {
  const { id, parked } = game;
  return [
    figures([
      ["Clients", count(game.clients)],
      ["Queued inputs", count(game.queued)],
      ["Held for the disk", count(game.held)],
      ["Timers", count(game.timers)],
      ["Journal entries", count(game.entries)],
      ["Last change", moment(game.time_ms)],
    ]),
    parked.length > 0 && problem(`These timers failed, and are parked until a restart: ${parked.join(", ")}`),
    h(".pair", section("State", state(id)), section("Pending timers", timers(id))),
    section("Players", playerList({ id })),
  ];
}

function state(id) {
  return whenLoaded(use("state", { id }), ({ fields, tables }) => [
    Object.keys({ ...fields, ...tables }).length === 0 && h("p.muted", "This game has no fields."),
    tree(`state ${id}`, Object.entries(fields)),
    Object.entries(tables).map(([name, size]) => tableRows(id, name, size)),
  ]);
}

function tableRows(id, name, size) {
  const fold = keep(`table ${id} ${name}`, () => ({ open: false }));
  const onclick = changing(() => (fold.open = !fold.open));
  const options = { search: `Search ${name} by key`, empty: "There are no rows." };
  const draw = (rows) => tree(`rows ${id} ${name}`, rows.map(({ key, value }) => [key, value]));
  return h(
    ".table-rows",
    h(
      "button.fold",
      { "aria-expanded": fold.open, onclick },
      h("span.key", name),
      h("span.muted", ` a table of ${count(size)}`),
    ),
    fold.open && pagedList("rows", { id, table: name }, options, draw),
  );
}

function timers(id) {
  const columns = [
    ["Timer", ({ name }) => name, "title"],
    ["Key", ({ key }) => key || "–"],
    ["Kind", ({ world }) => (world ? "world" : "player")],
    ["Due in", ({ left_ms }) => duration(left_ms), "numeric"],
  ];
  const options = { search: "Search by name or key", empty: "No timer is running." };
  return pagedList("timers", { id }, options, (rows) => table(columns, rows, ({ name, key }) => `${name}:${key}`));
}
