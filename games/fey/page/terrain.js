// The land. Each hex is drawn around its own centre.

import { create, h } from "../common/rumpus.js";
import { pointOf } from "./position.js";

const RADIUS = 36;
const HEIGHT = 62;
export const HEX = "M-36 0-18-31h36L36 0 18 31h-36z";

/** The first of these that a hex has gives its colour. */
const GROUNDS = {
  impassable: "#3a3947",
  castle: "#9c9aa6",
  deep_water: "#2a5c9c",
  shallow_water: "#4a94cc",
  swamp: "#587a62",
  frozen: "#d8e8f0",
  sand: "#dcc58a",
  cave: "#5a4f58",
  mountains: "#8b8672",
  hills: "#9aa65a",
  forest: "#4f8f4c",
};
const GRASS = "#79b35c";
const ROAD = "#bfa574";

const shape = (d, fill, more) => h("path", { d, fill, ...more });
const line = (d, stroke, width = 2) => shape(d, "none", { stroke, "stroke-width": width });
const at = (x, y, scale, ...parts) => h("g", { transform: `translate(${x} ${y}) scale(${scale})` }, parts);

const pine = () => [shape("M-2 8h4v7h-4z", "#54391f"), shape("M0-17 9-3H5l7 12h-24l7-12h-4z", "#1f5c38"), shape("M0-17 9-3H5l7 12H0z", "#174a2d")];
const oak = () => [shape("M-2 4h4v11h-4z", "#54391f"), shape("M-8 7a7 7 0 0 1-2-12 10 10 0 0 1 20 0A7 7 0 0 1 8 7z", "#26703a"), line("M-5-5q1-5 6-5", "#5fae5a")];
const peak = (rock, snow) => [shape("M-20 16 0-20l20 36z", rock), shape("M0-20l20 36H4z", "#0003"), shape("M0-20 7-7 2-9-1-5-7-7z", snow)];
const hill = () => [shape("M-17 8Q0-18 17 8z", "#b7bd6c"), shape("M2-5Q10-3 17 8H6z", "#7f8c48")];
const waves = () => line("M-20-10q4-4 8 0t8 0M2 4q4-4 8 0t8 0M-16 16q4-4 8 0t8 0", "#ffffff55");
const mushroom = () => [shape("M-2 0h4v10h-4z", "#eee"), shape("M-9 1a9 9 0 0 1 18 0z", "#b5568c")];

/** In the order in which they are drawn. */
const FEATURES = {
  deep_water: waves,
  shallow_water: waves,
  swamp: () => [shape("M-20 8a12 5 0 1 0 0-.1", "#46707a", { transform: "translate(8 0)" }), line("M8 4v-16M13 5l3-13M-12-6v-12M-16-5l-3-9", "#2d4a2c")],
  sand: () => line("M-18-6q9-7 18 0M0 12q9-7 18 0", "#b89d5e"),
  frozen: () => line("M-14-10l10 8-4 12M6-12l8 12", "#a3c4d8"),
  hills: () => [at(-7, -8, 1, hill()), at(7, 10, 1, hill())],
  mountains: () => [at(-11, -2, 0.8, peak("#75716c", "#eee")), at(7, 3, 1, peak("#8f8b85", "#fff"))],
  forest: (code) => [[-13, -9], [13, -9], [0, 10]].map(([x, y]) => at(x, y, 0.95, /\^Fd/.test(code) ? oak() : pine())),
  fungus: () => [at(-10, -8, 1, mushroom()), at(9, 6, 1.2, mushroom())],
  castle: () => [shape(HEX, "#b4b2bd", { transform: "scale(.8)" }), shape(HEX, "none", { transform: "scale(.86)", stroke: "#6d6a7c", "stroke-width": 6, "stroke-dasharray": "9 9", "stroke-dashoffset": 4.5, "stroke-linecap": "butt" })],
  keep: () => [shape("M-14 18v-36h6v5h5v-5h6v5h5v-5h6v36z", "#7c798c"), shape("M-5 18V8a5 5 0 0 1 10 0v10z", "#383548")],
  village: () => [shape("M-14-2h28v19h-28z", "#f3e3c0"), shape("M-20 0 0-19 20 0z", "#b04a35"), shape("M-4 6h8v11h-8z", "#6b4526")],
};

export function centre({ x, y }) {
  return [RADIUS + 1.5 * RADIUS * x, HEIGHT * (y + (x % 2 ? 0.5 : 1))];
}

export function sizeOf({ width, height }) {
  return [RADIUS * (1.5 * width + 0.5), HEIGHT * (height + 0.5)];
}

export function placed(point) {
  return `translate(${centre(point)})`;
}

function features({ code, properties }, { x, y }) {
  const has = (name) => properties.includes(name);
  if (has("impassable")) return at(0, 2, 1, peak("#504e60", "#67657a"));
  const drawn = Object.keys(FEATURES).filter(has).map((name) => FEATURES[name](code));
  if (has("flat") && has("water")) drawn.push(shape("M-30-9h60V9h-60z", "#96703f"));
  else if (has("flat") && has("shallow_water")) drawn.push(line("M-20 2h4M-7-4h5M6 5h4M17-2h4", "#d9d2b8", 7));
  else if (code[0] === "G" && !drawn.length) {
    drawn.push(at(((x * 7 + y * 13) % 25) - 12, ((x * 11 + y * 5) % 25) - 10, 1, line("M-4-4-2 1M0-6v7M4-4 2 1", "#5f9a48", 1.5)));
  }
  return drawn;
}

/** An element, made once: the land never changes. */
export function drawLand({ cells }) {
  const tiles = [...cells].map(([hex, cell]) => {
    const ground = Object.keys(GROUNDS).find((name) => cell.properties.includes(name));
    const colour = GROUNDS[ground] ?? (cell.code[0] === "R" ? ROAD : cell.code[0] === "W" ? GROUNDS.shallow_water : GRASS);
    const point = pointOf(hex);
    return h("g", { transform: placed(point), "data-hex": hex }, shape(HEX, colour, { class: "tile" }), features(cell, point));
  });
  return create(h("svg.land", { "aria-hidden": true }, tiles));
}
