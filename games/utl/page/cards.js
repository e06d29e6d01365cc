// Questions with their blanks, and players' faces.

import { h } from "../common/rumpus.js";

export const BLANK = "______";

const SENTENCE_START = /(^|[.?!] )"?$/;
const BOT_NAME = /Bot\d+$/;
const HEADS = [
  "M20 9a15 15 0 1 0 .01 0z",
  "M13 10h14q8 0 8 8v13q0 8-8 8H13q-8 0-8-8V18q0-8 8-8z",
  "M6 6l9 6h10l9-6 1 20q0 13-15 13T5 26z",
  "M20 8q11 0 15 20 1 11-15 11T5 28Q9 8 20 8z",
];
const EYES = ["M14 21v2M26 21v2", "M12 23q2-4 5 0M23 23q3-4 5 0", "M14 21v2M23 22h5"];
const MOUTHS = ["M14 29q6 6 12 0", "M15 29h10q-1 5-5 5t-5-5z", "M15 31q6 2 11-2"];
const ROBOT = "M8 12h11V8a3 3 0 1 1 2 0v4h11q3 0 3 3v6h3v9h-3v6q0 3-3 3H8q-3 0-3-3v-6H2v-9h3v-6q0-3 3-3z";

export function capitalised(text) {
  return text.replace(/^./u, (letter) => letter.toUpperCase());
}

/** The question, with `cards` in as many of its blanks as they fill. */
export function sentence(question, cards = []) {
  const parts = question.split(BLANK);
  return parts.map((part, place) => {
    if (place === parts.length - 1) return part;
    const text = cards[place]?.text;
    if (!text) return [part, h("span.blank", h("span.unseen", "blank"))];
    const starts = SENTENCE_START.test(part) && (place === 0 || part !== "");
    return [part, h("mark", starts ? capitalised(text) : text)];
  });
}

/** The name gives the features, and the id the colour, so that neighbours seldom share one. */
export function face({ id, name }) {
  const hash = [...name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 99991, 7);
  const pick = (shapes, salt) => shapes[Math.floor(hash / salt) % shapes.length];
  return h(
    "svg.face",
    { viewBox: "0 0 40 40", "aria-hidden": true, style: { color: `var(--seat-${id % 6})` } },
    h("path.head", { d: BOT_NAME.test(name) ? ROBOT : pick(HEADS, 7) }),
    h("path.features", { d: pick(EYES, 31) + pick(MOUTHS, 101) }),
  );
}
