// What a robot is made of: parts on a grid of 5 by 5, whose north is the robot's front.

export const SIZE = 5;
/** Parts besides the core. */
export const BUDGET = 10;
export const CORE = { type: "center", x: 2, y: 2, direction: "north", health: 1 };
/** Clockwise, so that a direction's index counts quarter turns. */
export const STEPS = { north: [0, -1], east: [1, 0], south: [0, 1], west: [-1, 0] };

export const CELLS = Array.from({ length: SIZE * SIZE }, (_, index) => ({
  x: index % SIZE,
  y: Math.floor(index / SIZE),
}));

export function partAt(parts, x, y) {
  return parts.find((part) => part.x === x && part.y === y);
}

const bears = (part) => part?.type === "block" || part?.type === "center";

/** The way that a part in this cell would face: away from what bears it. Undefined if nothing does. */
export function mountAt(parts, x, y) {
  return Object.keys(STEPS).find((way) => bears(partAt(parts, x - STEPS[way][0], y - STEPS[way][1])));
}

/** The parts that hang on the core, directly or through blocks. */
export function attached(parts) {
  const found = new Set(parts.filter((part) => part.type === "center"));
  for (const part of found) {
    if (!bears(part)) continue;
    for (const [dx, dy] of Object.values(STEPS)) {
      const next = partAt(parts, part.x + dx, part.y + dy);
      if (next) found.add(next);
    }
  }
  return [...found];
}

export function withPart(parts, type, x, y) {
  return [...parts, { type, x, y, direction: mountAt(parts, x, y), health: 1 }];
}

/** A body of blocks, with spikes towards the front and shields behind. */
export function randomRobot() {
  let parts = [CORE];
  const blocks = 3 + Math.floor(Math.random() * 3);
  while (parts.length <= BUDGET) {
    const free = CELLS.filter(({ x, y }) => !partAt(parts, x, y) && mountAt(parts, x, y));
    const isBlock = parts.length <= blocks || free.length === 1;
    const front = free.filter(({ y }) => y < CORE.y);
    const choices = !isBlock && parts.length <= blocks + 3 && front.length ? front : free;
    const { x, y } = choices[Math.floor(Math.random() * choices.length)];
    parts = withPart(parts, isBlock ? "block" : y > CORE.y ? "shield" : "spike", x, y);
  }
  return parts;
}
