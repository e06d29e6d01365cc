// The big screen.

import { botButton, h, invitationBox } from "../common/rumpus.js";
import { colourOf, partPicture, robotPicture } from "./art.js";
import { results } from "./battle.js";
import { resultsView } from "./results.js";

const PHASES = {
  lobby: ["Gather", gathering],
  build: ["Build", building],
  battle: ["Battle", fighting],
  results: ["Results", finished],
};

export function hostView(host) {
  const { code, phase } = host.kept;
  if (!host.pilot) return h("p.centered.muted", "Opening the arena…");
  const phaseItem = ([name, [label]]) => h("li", { "aria-current": name === phase && "step" }, label);
  return h(
    ".stack",
    h(
      ".row.spread",
      h("ol.phases", Object.entries(PHASES).map(phaseItem)),
      h(
        ".row",
        h("span.badge", `Game ${code}`),
        h("button.quiet.small", { onclick: () => host.end() }, "End the game"),
      ),
    ),
    h(".stack", { key: phase }, PHASES[phase][1](host)),
  );
}

function gathering(host) {
  const { code, plays, players } = host.kept;
  const onchange = ({ target }) => host.change({ plays: target.checked });
  return h(
    ".columns",
    h(
      ".card.stack",
      h("h2", "Join on your phone"),
      h("p.muted", `Open ${location.host}${location.pathname} and enter`),
      h("p.code.centered", code),
      invitationBox({ code }),
    ),
    h(
      ".card.stack",
      h(".row.spread", h("h2", `Players (${players.length})`), botButton({ gameID: code })),
      h(".grow", roster(players, () => null)),
      h("label", h("input", { type: "checkbox", checked: plays, onchange }), "Play on this screen too"),
      h("button.primary", { onclick: () => host.startBuilding() }, "Start building"),
    ),
  );
}

function roster(players, statusOf) {
  const item = (player) =>
    h(
      "li",
      { key: player.name },
      player.parts
        ? robotPicture(player.parts, player.name)
        : h(".unbuilt", { style: { color: colourOf(player.name) } }, partPicture("center")),
      h("span.name", player.name),
      statusOf(player),
    );
  if (players.length) return h("ul.roster", players.map(item));
  return h("p.muted", "Nobody has joined yet. Computer robots fill the arena up to four.");
}

function building(host) {
  const { plays, players, solo } = host.kept;
  if (solo) return h(".narrow", host.pilot.builder());
  const status = ({ parts }) => (parts ? h("span.badge.good", "✓ ready") : h("span.badge", "building…"));
  const ready = players.filter(({ parts }) => parts).length;
  return h(
    ".columns",
    plays && host.pilot.builder(),
    h(
      ".card.stack",
      h("h2", `${ready} of ${players.length} ready`),
      h(".grow", roster(players, status)),
      h("p.muted.small", "Whoever is not ready gets a random robot."),
      h("button.primary", { onclick: () => host.startBattle() }, "Start the battle"),
    ),
  );
}

function fighting(host) {
  const { battle, plays } = host.kept;
  const row = ({ name, parts }) =>
    h(
      "li",
      { key: name, class: !parts.length && "muted" },
      h("span.dot", { style: { background: colourOf(name) } }),
      h("span.name.grow", host.labelOf(name)),
      h("span.small", parts.length ? `${parts.length} parts` : "out"),
    );
  const robots = [...battle.robots].sort((a, b) => a.place - b.place);
  return h(
    ".with-side",
    host.arena.canvas,
    h(
      ".stack",
      plays && host.pilot.controls({ picture: false }),
      h(
        ".card.stack",
        h("p.muted.small", "The last robot with a core wins. The fire closes in."),
        h("ul.list.standings", robots.map(row)),
        h("button", { onclick: () => host.toggleFast(), "aria-pressed": host.fast }, "Fast forward"),
      ),
    ),
  );
}

function finished(host) {
  return [
    resultsView(results(host.kept.battle), host.name, host.labelOf),
    h(
      ".row.centered",
      h("button.primary", { onclick: () => host.startBuilding() }, "Next round"),
      h("button", { onclick: () => host.openLobby() }, "Invite players"),
    ),
  ];
}
