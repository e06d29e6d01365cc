// All around the map: whose turn it is, the picked unit, recruits, and the questions.

import { countdown, h, invitationBox } from "../common/rumpus.js";
import { board } from "./board.js";
import { dialog } from "./dialogs.js";
import { portrait } from "./figures.js";
import { attackText, mapTitle, nameOf, percent, teamBadge } from "./words.js";

const TIMES = {
  morning: "☀ Morning",
  afternoon: "☀ Afternoon",
  dusk: "◐ Dusk",
  "first watch": "☾ First watch",
  "second watch": "☾ Second watch",
  dawn: "◑ Dawn",
};
const TIME_RULE = "By day lawful units deal 25% more and chaotic ones 25% less. At night it is the reverse.";
const ZOOMS = [0.5, 0.75, 1, 1.4, 2, 3];

export function matchScreen(match, orders) {
  if (match.isMissing) {
    return h(".card.narrow.stack", h("h2", "There is no such game"), h("a.button", { href: "./" }, "Back to the lobby"));
  }
  return (
    match.view &&
    h(
      ".with-side.match",
      { "data-time": match.view.timeOfDay },
      h(
        ".stack.tight",
        headline(match, orders),
        h(".stage", h(".field", board(match, orders)), dialog(match, orders)),
        h(".row.spread.footing", h("p.grow.small.muted", hint(match, orders)), zoomButtons(orders)),
      ),
      h(".stack.tight", recruits(match, orders), details(match, orders), players(match, orders), story(match)),
    )
  );
}

function title(match) {
  const { view, winner } = match;
  if (!winner) return match.isMyTurn ? "Your turn" : [h("bdi", nameOf(match.player(view.activeTeam))), "’s turn"];
  if (view.player) return view.player.alliance === winner ? "Victory!" : "Defeat";
  return h("bdi", `${view.players.filter(({ alliance }) => alliance === winner).map(nameOf).join(" and ")} won`);
}

function headline(match, orders) {
  const { view, winner, isMyTurn } = match;
  return h(
    ".row.headline",
    { class: winner && "over" },
    h("h2.name", { "aria-live": "polite" }, title(match)),
    !winner && countdown(match.deadline, view.clock?.turnSeconds),
    h("span.badge", { title: TIME_RULE }, TIMES[view.timeOfDay]),
    view.player ? h("span.badge.gold", `${view.player.gold} gold`) : h("span.badge", "Watching"),
    h(
      ".row.actions",
      winner && h("a.button.primary", { href: "./" }, "Play again"),
      !winner && view.player && [
        h("button", { disabled: !isMyTurn, onclick: () => orders.next() }, "Next unit"),
        h("button.primary", { class: isMyTurn && "steady", disabled: !orders.canAct, onclick: () => orders.endTurn() }, "End turn"),
      ],
    ),
  );
}

function hint(match, orders) {
  if (match.winner || !match.isMyTurn) return `${mapTitle(match.view.map)}. Pick any unit to look at it.`;
  if (orders.unit?.team === match.team) {
    return "Pick a lit hex to move, or a red one to attack. A percentage is your chance to dodge there.";
  }
  return "Recruit, then pick a unit with a white ring. Villages pay and heal. Slay the enemy with the crown to win.";
}

function zoomButtons(orders) {
  const zoomer = (sign, label, step) => {
    const zoom = ZOOMS[ZOOMS.indexOf(orders.zoom) + step];
    return h("button.small", { "aria-label": label, disabled: !zoom, onclick: () => orders.change({ zoom }) }, sign);
  };
  return h(".row", zoomer("−", "Zoom out", -1), zoomer("+", "Zoom in", 1));
}

function recruits(match, orders) {
  const { position, view, team } = match;
  if (!view.player || match.winner) return null;
  const hasSpace = position.freeCastle(team).length > 0;
  function offer(type) {
    const { name, cost, maxHp, move, attacks } = position.types[type];
    const isOpen = match.isMyTurn && hasSpace && cost <= view.player.gold;
    return h(
      "button",
      {
        class: isOpen && "steady",
        disabled: !isOpen || !orders.canAct,
        "aria-label": `Recruit ${name} for ${cost} gold`,
        title: [`${maxHp} HP, ${move} moves`, ...attacks.map(attackText)].join("\n"),
        onclick: () => orders.recruit(type),
      },
      portrait(type),
      h("span", name),
      h("b.gold", cost),
    );
  }
  return h(
    "section.card.stack.tight",
    h(".row.spread", h("h3", "Recruit"), !hasSpace && h("span.small.muted", "Needs your keep, and space")),
    h(".recruits", position.factions[view.player.faction].recruitList.map(offer)),
  );
}

function details({ position }, { cursor, selected }) {
  const hex = position.units.has(cursor) || !position.units.has(selected) ? (cursor ?? selected) : selected;
  const unit = position.units.get(hex);
  const ground = position.cells.get(hex)?.properties.join(", ").replaceAll("_", " ");
  if (!unit) {
    const keys = [["Arrows", " and "], ["Enter", " pick a hex, "], ["N", " the next unit. "], ["E", " ends the turn."]];
    return h(
      "section.card.details",
      h("h3", ground ? `Terrain: ${ground}` : "Nothing picked"),
      h("p.small.muted", TIME_RULE),
      h("p.small.muted.keys", keys.map(([key, text]) => [h("kbd", key), text])),
    );
  }
  const { name, alignment } = position.kind(unit);
  const outOf = (value, most) => `${value}/${position.figure(unit, most)}`;
  const conditions = (unit.conditions ?? []).map((condition) => condition.name ?? condition);
  return h(
    "section.card.details",
    h(".row", portrait(unit.type), h(".grow", h("h3", name), h("p.small.muted", `Level ${position.figure(unit, "level")}, ${alignment}`)), teamBadge(unit.team)),
    h("p.small", `HP ${outOf(unit.hp, "maxHp")} · XP ${outOf(unit.xp, "maxXp")} · Moves ${outOf(unit.moveLeft, "move")}`),
    position.attacks(unit).map((attack) => h("p.small", attackText(attack))),
    h("p.small.muted", [`${percent(position.cover(unit, hex))} dodge`, ...conditions, ...unit.attributes].join(", ")),
  );
}

function players(match, orders) {
  const { view, team, winner } = match;
  const hasAllies = new Set(Object.values(view.alliances)).size < view.players.length;
  function row(player) {
    const villages = Object.values(view.villages).filter((owner) => owner === player.team).length;
    const state = player.resigned ? "resigned" : `${villages} village${villages === 1 ? "" : "s"}`;
    return h(
      "li",
      { "aria-current": !winner && player.team === view.activeTeam },
      teamBadge(player.team),
      h("span.name.grow", { title: player.username }, nameOf(player), player.team === team && " (you)"),
      h("span.small.muted", hasAllies && `side ${player.alliance}, `, state),
    );
  }
  const link = ({ team, anonToken }) =>
    invitationBox(`#game=${match.id}&token=${anonToken}`, `Invitation link for team ${team}`);
  return [
    h("ul.list.players", view.players.map(row)),
    !winner && view.players.filter(({ anonToken, bot }) => anonToken && !bot).map(link),
    h(
      ".row.spread",
      h("a.button.quiet.small", { href: "./" }, "Lobby"),
      team && !winner && !match.player(team).resigned && h("button.quiet.small", { onclick: () => orders.ask("resign") }, "Resign"),
    ),
  ];
}

function story({ log }) {
  return h(".lines.story.small", { role: "log" }, log.map(({ key, team, text }) => h("p", { key }, teamBadge(team), " ", text)));
}
