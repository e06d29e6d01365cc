// JSON data that unfolds. Only what is open is drawn, so a large value costs little.

import { count } from "./format.js";
import { changing, h, keep } from "./screen.js";

const PREVIEW_LENGTH = 90;
const CHILDREN_AT_ONCE = 100;

/**
 * `entries` are `[label, value]`. What is open is remembered under `name`. `changed` holds the
 * paths to mark.
 */
export function tree(name, entries, changed = []) {
  const shown = keep(`tree ${name}`, () => new Map());
  const marks = new Set(changed.flatMap((path) => path.map((_, n) => idOf(path.slice(0, n + 1)))));

  function branch([label, value], above) {
    const path = [...above, label];
    const id = idOf(path);
    const text = preview(value, PREVIEW_LENGTH);
    const line = [
      h("span.key", String(label)),
      " ",
      marks.has(id) && h("span.badge.accent", "changed"),
      " ",
    ];
    if (!isContainer(value) || (text.length <= PREVIEW_LENGTH / 2 && !text.includes("…"))) {
      const whole = isContainer(value) ? text : scalar(value);
      return h("li.leaf", { key: id }, line, h("span", { class: typeof value }, whole));
    }
    const limit = shown.get(id) ?? 0;
    const keys = limit ? Object.keys(value) : [];
    const toggle = changing(() => (limit ? shown.delete(id) : shown.set(id, CHILDREN_AT_ONCE)));
    const more = changing(() => shown.set(id, limit + CHILDREN_AT_ONCE));
    const summary = limit ? `${count(keys.length)} ${Array.isArray(value) ? "items" : "keys"}` : text;
    return h(
      "li",
      { key: id },
      h("button.fold", { "aria-expanded": limit > 0, onclick: toggle }, line, h("span.muted", summary)),
      limit > 0 && h("ul", keys.slice(0, limit).map((key) => branch([key, value[key]], path))),
      keys.length > limit && h("button.small", { onclick: more }, "Show more"),
    );
  }
  return h("ul.tree", entries.map((entry) => branch(entry, [])));
}

/** An event's arguments. A lone object is shown by its fields. */
export function argumentsTree(name, values) {
  const lone = values.length === 1 && values[0]?.constructor === Object ? Object.entries(values[0]) : [];
  const byField = lone.length > 0 && lone.length <= CHILDREN_AT_ONCE;
  const numbered = values.map((value, index) => [values.length > 1 ? index + 1 : "", value]);
  return values.length > 0 && tree(name, byField ? lone : numbered);
}

const idOf = (path) => JSON.stringify(path.map(String));
const isContainer = (value) => value !== null && typeof value === "object" && !(value instanceof ArrayBuffer);
const scalar = (value) => (value instanceof ArrayBuffer ? `${value.byteLength} bytes` : JSON.stringify(value));

/** About `room` characters of a value, without reading the rest. */
function preview(value, room) {
  if (!isContainer(value)) {
    const text = scalar(value);
    return text.length > room + 10 ? `${text.slice(0, Math.max(room, 10))}…` : text;
  }
  const isArray = Array.isArray(value);
  let text = "";
  for (const key in value) {
    if (text) text += ", ";
    if (text.length >= room) {
      text += "…";
      break;
    }
    text += isArray ? "" : `${key}: `;
    text += preview(value[key], room - text.length - 2);
  }
  return isArray ? `[${text}]` : `{${text}}`;
}
