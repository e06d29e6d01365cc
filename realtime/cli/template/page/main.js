// The board. `playMatch` supplies the rest: finding a match, invitations, the clock and the result.

import { playMatch } from "../common/match.js";
import { h } from "../common/rumpus.js";

const SHAPES = {
  X: h("path", { d: "M2 2 8 8M8 2 2 8", pathLength: 1 }),
  O: h("circle", { cx: 5, cy: 5, r: 3.2, pathLength: 1 }),
};

/** `view` is what the game's `view` method returned. */
function board({ view, turn, you }, request) {
  const cell = (sign, index) =>
    h(
      "button.cell",
      {
        class: sign,
        "aria-label": `Cell ${index + 1}: ${sign || "empty"}`,
        "aria-disabled": you === null || turn !== you || sign !== "",
        onclick: () => request("mark", index),
      },
      sign && h("svg", { viewBox: "0 0 10 10" }, SHAPES[sign]),
    );
  return h(".board", view.map(cell));
}

playMatch({ board, sign: (seat) => "XO"[seat] });
