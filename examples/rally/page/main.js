import { playMatch } from "../common/match.js";
import { h } from "../common/rumpus.js";

const KEYS = { ArrowUp: 0, ArrowDown: 70 };
let aim = null;
let paddle = 35;

const at = (x, y) => ({ translate: `${x}px ${y}px` });

function point({ currentTarget: court, clientY }) {
  const { top, height } = court.getBoundingClientRect();
  aim = Math.max(0, Math.min(70, ((clientY - top) / height) * 78 - 4));
}

function board({ view: { ball, paddles, points }, you }) {
  paddle = paddles[you];
  return [
    h(
      "svg.court",
      { viewBox: "-6 -4 112 78", "aria-label": "Court", onpointermove: point, onpointerdown: point },
      h("path.net", { d: "M50-4v78" }),
      points.map((count, seat) => h("text", { x: 38 + 24 * seat, y: 10 }, count)),
      paddles.map((y, seat) =>
        h("path.paddle", { d: "M0-7v14", stroke: `var(--seat-${seat})`, style: at(105 * seat - 2.5, y) }),
      ),
      // A new key for each serve, so that the ball does not glide back to the middle.
      h("circle.ball", { key: points.join(), r: 1.5, style: at(...ball) }),
    ),
    h("p.muted.small.centered", "Move your paddle with the pointer, or with ↑ and ↓."),
  ];
}

const game = playMatch({ board, sign: (seat) => "◀▶"[seat] });

// At most one request for each state, and none that is repeated later: it would be stale by then.
game.on("match:state", ({ phase, you }) => {
  if (aim !== null && phase === "playing" && you !== null) game.emit("aim", aim);
  aim = null;
});
addEventListener("keydown", ({ key }) => (aim = KEYS[key] ?? aim));
addEventListener("keyup", ({ key }) => (aim = key in KEYS ? paddle : aim));
