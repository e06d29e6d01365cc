// How parts look. The same outlines serve SVG and the canvas.

import { h } from "../common/rumpus.js";
import { SIZE, STEPS } from "./parts.js";

const PLATE = "M-.36-.47h.72l.11.11v.72l-.11.11h-.72l-.11-.11v-.72z";

/** Each is layers of a path and a fill, in a cell around 0,0. No fill means the robot's colour. */
export const ART = {
  block: [[PLATE], ["M-.27-.27h.54v.54h-.54z", "#00000030"]],
  center: [
    [PLATE, "#f5f3ff"],
    ["M-.34 0a.34.34 0 1 0 .68 0a.34.34 0 1 0-.68 0", "#14112a"],
    ["M0-.25.19.16 0 .07-.19.16z"],
  ],
  spike: [["M0-.52.34.34H-.34z", "#e9edf7"], ["M0-.52.34.34H0z", "#aab3cc"], ["M-.42.32h.84v.18h-.84z"]],
  shield: [["M-.12.1h.24v.4h-.24z"], ["M-.5.05Q0-.55.5.05V.33Q0-.12-.5.33z", "#8ea2ff"]],
};

/** By name, the hues of the latest battle. The host tells each phone its own. */
export const hues = new Map();

/** From the name alone, so that a phone and the host agree before a battle too. */
const usualHue = (name) =>
  [...name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0) * 47) % 359, 7);

export const colourOf = (name) => `hsl(${hues.get(name) ?? usualHue(name)} 80% 62%)`;

/** Each robot keeps its usual hue, unless an earlier one's is too like it. */
export function spreadHues(names) {
  const gap = Math.floor(180 / Math.max(names.length, 3));
  hues.clear();
  for (const name of names) {
    let hue = usualHue(name);
    const isNear = (other) => Math.abs(((hue - other + 540) % 360) - 180) < gap;
    while ([...hues.values()].some(isNear)) hue = (hue + 7) % 360;
    hues.set(name, hue);
  }
}

export const quarterTurns = (part) => Object.keys(STEPS).indexOf(part.direction);
export const opacityOf = (part) => 0.4 + 0.6 * part.health;

function partShape(part, x, y) {
  const transform = `translate(${x + 0.5} ${y + 0.5}) rotate(${quarterTurns(part) * 90})`;
  const layers = ART[part.type].map(([d, fill = "currentColor"]) => h("path", { d, fill }));
  return h("g", { transform, opacity: opacityOf(part) }, layers);
}

export function partPicture(type, direction = "north") {
  const shape = partShape({ type, direction, health: 1 }, 0, 0);
  return h("svg.part", { viewBox: "0 0 1 1", "aria-hidden": true }, shape);
}

export function robotPicture(parts, name) {
  const style = { color: colourOf(name) };
  const props = { viewBox: `0 0 ${SIZE} ${SIZE}`, style, role: "img" };
  const shapes = parts.map((part) => partShape(part, part.x, part.y));
  return h("svg.robot", { ...props, "aria-label": `A robot of ${parts.length} parts` }, shapes);
}
