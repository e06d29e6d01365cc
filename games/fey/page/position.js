// What a player can work out from `gamedata` and `initdata`: ways, castles and the odds of a fight.

const DAYLIGHT = { morning: 1, afternoon: 1, "first watch": -1, "second watch": -1 };
const LOVE_OF_DAYLIGHT = { lawful: 0.25, neutral: 0, chaotic: -0.25 };

export const hexOf = ({ x, y }) => `${x},${y}`;

export function pointOf(hex) {
  const [x, y] = hex.split(",").map(Number);
  return { x, y };
}

export function neighbours(hex) {
  const { x, y } = pointOf(hex);
  const slant = x % 2 ? y - 1 : y + 1;
  return [[x, y - 1], [x, y + 1], [x - 1, y], [x + 1, y], [x - 1, slant], [x + 1, slant]].map(String);
}

export function has(unit, condition) {
  return unit.conditions?.some((held) => (held.name ?? held) === condition);
}

export class Position {
  /** By hex. Each has an `id` of this page's making, which it keeps as it moves. */
  units = new Map();
  /** By hex: its `code` and its `properties`. */
  cells = new Map();
  #lastId = 0;

  constructor({ map, legend, units, factions }) {
    Object.assign(this, { types: units, factions });
    const rows = map.trim().split("\n").map((row) => row.split(", "));
    [this.width, this.height] = [rows[0].length, rows.length];
    rows.forEach((row, y) =>
      row.forEach((text, x) => this.cells.set(`${x},${y}`, { code: text.split(" ").at(-1), properties: legend[text] })),
    );
  }

  load({ units, ...view }) {
    const before = this.units;
    this.view = view;
    this.units = new Map();
    for (const unit of units) this.put(unit, before.get(hexOf(unit))?.id);
  }

  identify(unit, id = ++this.#lastId) {
    return { ...unit, id };
  }

  put(unit, id) {
    const placed = this.identify(unit, id);
    this.units.set(hexOf(unit), placed);
    return placed;
  }

  kind(unit) {
    return this.types[unit.type];
  }

  /** `maxHp`, `maxXp`, `move` or `level`. The server sends one only if it is not the type's. */
  figure(unit, name) {
    return unit[name] ?? this.kind(unit)[name];
  }

  attacks(unit) {
    return this.kind(unit).attacks.map((attack, index) => ({ ...attack, ...unit.attacks?.[index] }));
  }

  is(hex, property) {
    return this.cells.get(hex)?.properties.includes(property);
  }

  #footings(unit, hex) {
    if (!this.cells.has(hex) || this.is(hex, "impassable")) return [];
    const { terrain } = this.kind(unit);
    return this.cells.get(hex).properties.map((name) => terrain[name]).filter((footing) => footing?.move > 0);
  }

  cover(unit, hex) {
    return Math.max(0, ...this.#footings(unit, hex).map(({ cover }) => cover));
  }

  enemiesBeside(unit, hex) {
    const { alliances } = this.view;
    return neighbours(hex).filter((near) => {
      const other = this.units.get(near);
      return other && alliances[other.team] !== alliances[unit.team];
    });
  }

  /** A shortest path to each hex on which the unit may stop, its own included. */
  routes(unit) {
    const start = hexOf(unit);
    const found = new Map();
    const seen = new Set([start, ...this.enemiesBeside(unit, start)]);
    const frontier = [{ left: unit.moveLeft, path: [start] }];
    while (frontier.length) {
      const { left, path } = frontier.sort((a, b) => b.left - a.left).shift();
      const end = path.at(-1);
      if (end === start || !this.units.has(end)) found.set(end, path);
      for (const step of neighbours(end)) {
        const cost = Math.min(...this.#footings(unit, step).map(({ move }) => move));
        if (seen.has(step) || cost > left) continue;
        seen.add(step);
        frontier.push({ left: this.enemiesBeside(unit, step).length ? 0 : left - cost, path: [...path, step] });
      }
    }
    return found;
  }

  /** For each enemy in reach, the path to attack it from: where the unit stands, or the best cover. */
  approaches(unit, routes) {
    const found = new Map();
    if (unit.hasAttacked || !this.kind(unit).attacks.length) return found;
    const worth = (path) => (path.length === 1 ? 2 : this.cover(unit, path.at(-1)));
    for (const path of [...routes.values()].sort((a, b) => worth(b) - worth(a))) {
      for (const enemy of this.enemiesBeside(unit, path.at(-1))) if (!found.has(enemy)) found.set(enemy, path);
    }
    return found;
  }

  commander(team) {
    return [...this.units.values()].find((unit) => unit.isCommander && unit.team === team);
  }

  /** Where a team can recruit, first the hexes that are nearest to the middle of the map. */
  freeCastle(team) {
    const commander = this.commander(team);
    if (!commander || !this.is(hexOf(commander), "keep")) return [];
    const castle = new Set([hexOf(commander)]);
    for (const hex of castle) for (const near of neighbours(hex)) if (this.is(near, "castle")) castle.add(near);
    const remoteness = ({ x, y }) => Math.hypot(x - this.width / 2, y - this.height / 2);
    return [...castle]
      .filter((hex) => !this.units.has(hex) && !this.is(hex, "impassable"))
      .sort((a, b) => remoteness(pointOf(a)) - remoteness(pointOf(b)));
  }

  /** For each attack of a unit from `stand`: its own blows, and the `answer`, if there is one. */
  forecast(unit, stand, enemy) {
    return this.attacks(unit).map((attack) => {
      const counter = this.attacks(enemy).findLast(({ type }) => type === attack.type);
      return {
        own: this.#blows(unit, stand, attack, enemy, hexOf(enemy), true),
        answer: counter && this.#blows(enemy, hexOf(enemy), counter, unit, stand, false),
      };
    });
  }

  #blows(unit, hex, attack, target, targetHex, isOffense) {
    let cover = this.cover(target, targetHex);
    if (attack.properties.includes("magical")) cover = 0.3;
    else if (isOffense && attack.properties.includes("marksman")) cover = Math.min(cover, 0.4);
    const daylight = unit.attributes.includes("fearless") ? 0 : (DAYLIGHT[this.view.timeOfDay] ?? 0);
    const leads = neighbours(hex)
      .map((near) => this.units.get(near))
      .filter((other) => other?.team === unit.team && other.attributes.includes("leadership"))
      .map((other) => this.figure(other, "level") - this.figure(unit, "level"));
    const damage =
      attack.damage *
      (1 - this.kind(target).resistances[attack.damageType]) *
      (1 + daylight * LOVE_OF_DAYLIGHT[this.kind(unit).alignment]) *
      (1 + 0.25 * Math.max(0, ...leads));
    return { ...attack, damage: Math.round(damage), chance: 1 - cover };
  }
}
