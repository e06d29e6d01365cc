// The map with its units, and the marks that show what a click would do.

import { h } from "../common/rumpus.js";
import { face } from "./figures.js";
import { has, hexOf, pointOf } from "./position.js";
import { HEX, centre, drawLand, placed, sizeOf } from "./terrain.js";
import { percent, teamColour } from "./words.js";

const LUNGE = 0.3;
let land;

export function board(match, orders) {
  const { position, view, swing } = match;
  const [width, height] = sizeOf(position);
  const options = orders.options();
  const hexAt = ({ target }) => target.closest("[data-hex]")?.dataset.hex;
  const outline = (kind, hex) => hex && h(`path.${kind}`, { d: HEX, transform: placed(pointOf(hex)) });
  const path = orders.attack ?? options.get(orders.cursor)?.path;
  if (!land) requestAnimationFrame(() => scrollToCommander(match));
  land ??= drawLand(position);
  return h(
    "svg.board",
    {
      viewBox: `0 0 ${width} ${height}`,
      role: "group",
      tabindex: 0,
      "aria-label": "The map",
      "data-time": view.timeOfDay,
      style: { "--zoom": orders.zoom, "--aspect": width / height, "--columns": position.width },
      onclick: (event) => hexAt(event) && orders.pick(hexAt(event)),
      onpointerover: (event) => hexAt(event) !== orders.cursor && orders.change({ cursor: hexAt(event) }),
      onpointerleave: () => orders.change({ cursor: null }),
    },
    land,
    h("g", [...options].map(([hex, { kind }]) => mark(position, orders.unit, hex, kind))),
    h(
      "g.pieces",
      outline("selected", orders.selected),
      outline("cursor", orders.cursor),
      path && h("polyline.way", { points: path.map((hex) => centre(pointOf(hex))).join(" ") }),
      [...position.units.values()].sort((a, b) => a.id - b.id).map((unit) => piece(match, orders, unit)),
      Object.entries(view.villages).map(([hex, team]) => team > 0 && flag(hex, team)),
      swing && h("g", { key: swing.key, transform: placed(swing.to) }, blow(swing)),
    ),
  );
}

function scrollToCommander({ position, team, view }) {
  const commander = position.commander(team ?? view.activeTeam);
  if (!commander) return;
  const field = document.querySelector(".field");
  const scale = field.scrollWidth / sizeOf(position)[0];
  const [x, y] = centre(commander);
  field.scrollTo(x * scale - field.clientWidth / 2, y * scale - field.clientHeight / 2);
}

function mark(position, mover, hex, kind) {
  const there = position.units.get(hex);
  const verb = { move: "Move to", recruit: "Recruit at", attack: "Attack", select: "Select" }[kind];
  const label = there ? `${verb} ${position.kind(there).name} at ${hex}` : `${verb} ${hex}`;
  return h(
    "g.mark",
    { key: hex, class: kind, transform: placed(pointOf(hex)), "data-hex": hex, role: "button", "aria-label": label },
    h("path", { d: HEX, transform: "scale(.94)" }),
    kind === "move" && h("text", { y: 25 }, percent(position.cover(mover, hex))),
    kind === "recruit" && h("text", { y: 9 }, "+"),
  );
}

function flag(hex, team) {
  return h(
    "g.flag",
    { key: hex, transform: placed(pointOf(hex)), style: teamColour(team) },
    h("path", { d: "M15-12v-17h18l-4 7 4 7H15" }),
    h("text", { x: 22, y: -18 }, team),
  );
}

function blow({ damage }) {
  return h("text.blow", { class: damage === undefined && "miss", y: -14 }, damage === undefined ? "miss" : `−${damage}`);
}

function piece({ position, swing }, orders, unit) {
  let [x, y] = centre(unit);
  if (swing?.from === unit) {
    const [toX, toY] = centre(swing.to);
    [x, y] = [x + (toX - x) * LUNGE, y + (toY - y) * LUNGE];
  }
  const health = unit.hp / position.figure(unit, "maxHp");
  const signs = (has(unit, "poisoned") ? "☠" : "") + (has(unit, "slowed") ? "≈" : "");
  const isFresh = orders.isFresh(unit);
  return h(
    "g.unit",
    {
      key: unit.id,
      class: [has(unit, "hidden") && "lurking", isFresh && "fresh"],
      style: { ...teamColour(unit.team), translate: `${x}px ${y}px` },
      role: "img",
      "aria-label": `${position.kind(unit).name} of team ${unit.team} at ${hexOf(unit)}, ${unit.hp} HP`,
    },
    h("circle.halo", { r: 28 }),
    h("circle.disc", { r: 23 }),
    face(unit.type),
    unit.isCommander && h("path.crown", { d: "m-10-20-3-12 8 5 5-8 5 8 8-5-3 12z" }),
    h("rect.gauge", { x: -19, y: 17, width: 38, height: 12, rx: 3 }),
    h("rect.health", { class: health < 0.4 && "low", x: -18, y: 18, width: 36 * health, height: 10, rx: 2 }),
    h("text.hp", { y: 27 }, unit.hp),
    h("circle.number", { cx: -20, cy: -13, r: 7.5 }),
    h("text.number", { x: -20, y: -9 }, unit.team),
    h("text.rank", { x: 23, y: 12 }, "★".repeat(Math.min(2, Math.max(0, position.figure(unit, "level") - 1)))),
    signs && h("text.signs", { x: -24, y: 13 }, signs),
  );
}
