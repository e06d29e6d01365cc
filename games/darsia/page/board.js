// The arena, seen from the north and above: y grows towards the viewer, so the cliffs hide little.

import { ARROWS, h } from "../common/rumpus.js";
import { chest, fighter, skillIcon } from "./art.js";
import { activeSkills, choices, keyOf, ownCharacter, reach } from "./choices.js";

const WIDTH = 60;
const DEPTH = 54;
const SKY = 44;
const SOIL = 16;

/** Less than in proportion, so that the cell behind the highest pillar can still be clicked. */
const lift = (height) => Math.round(12 * Math.sqrt(height - 1));

export function board(page) {
  const { heights, characters, chests } = page.match;
  const size = heights.length;
  const middle = ({ x, y }) => [(x + 0.5) * WIDTH, (y + 0.5) * DEPTH - lift(heights[y][x])];
  const at = (cell) => ({ translate: `${middle(cell).join("px ")}px` });
  const offered = choices(page);
  const inReach = reach(page);
  const tiles = heights.map((row, y) =>
    row.map((height, x) => {
      const key = keyOf({ x, y });
      const look = { key, height, odd: (x + y) % 2, inReach: inReach.includes(key) };
      return h("g", { style: at({ x, y }) }, tile(page, look, offered.get(key)));
    }),
  );
  const marks = heights.flatMap((row, y) =>
    row.map((_, x) => {
      const kind = offered.get(keyOf({ x, y }))?.kind;
      return MARKS[kind] && h("path.mark", { class: kind, style: at({ x, y }), d: MARKS[kind] });
    }),
  );
  return h(
    "svg.board",
    {
      viewBox: `0 ${-SKY} ${size * WIDTH} ${size * DEPTH + SKY + SOIL}`,
      role: "group",
      "aria-label": "The arena",
      tabindex: 0,
      onkeydown: (event) => moveFocus(event, page),
    },
    h("rect.soil", { y: 10, width: size * WIDTH, height: size * DEPTH + SOIL - 10, rx: 8 }),
    tiles,
    h(
      "g.pieces",
      { "aria-hidden": true },
      chests.map((which) => h("g", { key: keyOf(which.location), style: at(which.location) }, locked(which))),
      characters.map((who) => h("g.pawn", { key: who.id, style: at(who.pawn.location) }, pawn(page, who))),
      marks,
      page.popups.map(({ key, cell, from, text, kind }) =>
        h(
          "g",
          { key },
          from && h("path.streak", { d: `M${middle(from)}L${middle(cell)}`, pathLength: 1 }),
          h(
            "g",
            { style: at(cell) },
            from && kind !== "miss" && h("path.burst", { d: BURST }),
            h("text.popup", { class: kind }, text),
          ),
        ),
      ),
      verdict(page.match, size),
    ),
  );
}

/** A ribbon across the board, once the match is over. */
function verdict({ state, winnerId, clientCharacterId }, size) {
  if (state !== "finished") return null;
  const word = winnerId === clientCharacterId ? "Victory" : winnerId ? "Defeat" : "Draw";
  return h(
    "g.verdict",
    { class: word.toLowerCase(), transform: `translate(0 ${size * DEPTH - 130})` },
    h("rect", { width: size * WIDTH, height: 90 }),
    h("text", { x: (size * WIDTH) / 2, y: 63 }, word),
  );
}

const BURST = "M0-26l5 15 15-8-8 15 15 5-15 5 8 15-15-8-5 15-5-15-15 8 8-15-15-5 15-5-8-15 15 8z";
const CORNERS = "M-27-12v-12h12M15-24h12v12M27 12v12h-12M-15 24h-12v-12";
const MARKS = {
  move: "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
  dash: "M-10-8l8 8-8 8M2-8l8 8-8 8",
  attack: CORNERS,
  open: CORNERS,
};

function tile(page, { key, height, odd, inReach }, choice) {
  const top = { x: -WIDTH / 2, y: -DEPTH / 2, width: WIDTH, height: DEPTH };
  const act = () => choice && page.act(...choice.request);
  const onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    act();
  };
  return h(
    "g.tile",
    {
      class: [choice?.kind, odd && "odd", height > 2 ? "rock" : height > 1 && "hill"],
      "data-cell": key,
      role: choice ? "button" : "img",
      "aria-label": choice?.label ?? describe(page.match, key, height),
      tabindex: -1,
      onclick: act,
      onkeydown,
    },
    height > 1 && h("rect.cliff", { ...top, y: DEPTH / 2, height: lift(height) }),
    h("rect.top", top),
    height > 1 ? h("text.height", { x: -26, y: -14 }, `▲${height}`) : tuft(key),
    h("rect.tint", { x: top.x + 3, y: top.y + 3, width: WIDTH - 6, height: DEPTH - 6, rx: 7 }),
    inReach && h("path.reach", { d: "M15 12l8 8M23 12l-8 8" }),
  );
}

function describe({ characters, chests }, key, height) {
  const who = characters.find(({ pawn }) => keyOf(pawn.location) === key);
  const hasChest = chests.some(({ location }) => keyOf(location) === key);
  return [key, `height ${height}`, who?.name, hasChest && "a chest"].filter(Boolean).join(", ");
}

/** Grass on about one cell in four, always the same ones. */
function tuft(key) {
  const scatter = (key.replace(",", "") ** 2 * 37) % 101;
  const d = `M${(scatter % 7) * 5 - 20} ${(scatter % 5) * 7 - 10}l-3-6m6 6v-9m3 9l3-6`;
  return scatter < 28 && h("path.tuft", { d });
}

function locked({ turnsToOpen }) {
  return h(
    "g.chest",
    { class: !turnsToOpen && "unlocked" },
    chest(),
    turnsToOpen > 0 && [
      h("path.shackle", { d: "M-5-3v-4a5 5 0 0 1 10 0v4" }),
      h("rect.lock", { x: -9, y: -4, width: 18, height: 17, rx: 3 }),
      h("text.count", { y: 10 }, turnsToOpen),
    ],
  );
}

function pawn({ match }, { id, color, baseStats, pawn }) {
  const share = pawn.currentStats.health / baseStats.health;
  return h(
    "g",
    { style: { "--seat": `var(--seat-${color})` } },
    id === match.turn.characterInTurn && h("ellipse.halo", { cy: 14, rx: 25, ry: 10 }),
    h("g", { class: pawn.front === "W" && "westward" }, fighter(pawn.equipedItems[0])),
    h("text.number", { y: 11 }, color + 1),
    h("rect.gauge", { x: -20, y: 19, width: 40, height: 7, rx: 3 }),
    h("rect.life", { x: -19, y: 20, width: 38 * share, height: 5, rx: 2 }),
    activeSkills(match, id).map((name, place) =>
      h("g.aura", { transform: `translate(-31 ${place * 17 - 30})` }, skillIcon(name, 17)),
    ),
    id === match.clientCharacterId && h("text.you", { y: -39 }, "YOU"),
  );
}

/** The arrow keys walk over the cells, starting from the player's own. */
function moveFocus(event, { match }) {
  if (!ARROWS[event.key]) return;
  event.preventDefault();
  const own = ownCharacter(match);
  const from = event.target.dataset.cell ?? keyOf(own?.pawn.location ?? { x: 0, y: 0 });
  const [x, y] = from.split(",").map((part, axis) => Number(part) + ARROWS[event.key][axis]);
  event.currentTarget.querySelector(`[data-cell="${x},${y}"]`)?.focus();
}
