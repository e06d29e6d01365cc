// The fight, in cells and seconds. It is plain data, so that the host can keep it over a reload.

import { clamp } from "../common/rumpus.js";
import { attached } from "./parts.js";

export const STEP_SECONDS = 1 / 30;
const COUNTDOWN_SECONDS = 3;
const FIRST_BOOSTS = 3;
const BOOST_SECONDS = 0.9;
/** The fire closes in between these times, so every battle ends. */
const FIRE = { from: 12, until: 50, damage: 0.3 };
const THRUST = 13;
const DRAG = 1.7;
const TURNING = 3.2;
const ROBOT_REACH = 4;
const HIT_PAUSE_SECONDS = 0.15;
const SHARPNESS = { spike: 0.6, block: 0.18, center: 0.18, shield: 0.1 };
const SOFTNESS = { spike: 0.65, block: 0.8, center: 0.6, shield: 0.25 };

/** Each entrant has a `name`, `parts`, and `automatic` if nobody will press its boost. */
export function newBattle(entrants) {
  const radius = 4 + 4.6 * Math.sqrt(entrants.length);
  const robots = entrants.map(({ name, parts, automatic }, index) => {
    // A spiral spreads any number of robots evenly.
    const bearing = index * 2.4;
    const distance = (radius - 3) * Math.sqrt((index + 1.5) / (entrants.length + 1));
    const { x, y } = parts.find((part) => part.type === "center");
    return {
      name,
      automatic,
      parts: structuredClone(parts),
      core: { x, y },
      x: distance * Math.sin(bearing),
      y: -distance * Math.cos(bearing),
      angle: bearing + Math.PI,
      ...{ vx: 0, vy: 0, spin: 0, boostUntil: 0, hitAt: 0, kills: 0, damage: 0, place: 1 },
      behaviour: "attack",
      boosts: FIRST_BOOSTS,
    };
  });
  return { radius, robots, time: -COUNTDOWN_SECONDS };
}

export const survivors = (battle) => battle.robots.filter((robot) => robot.parts.length);

export function safeRadius({ radius, time }) {
  return radius * clamp((FIRE.until - time) / (FIRE.until - FIRE.from), 0, 1);
}

export function boost(battle, robot) {
  if (!robot.parts.length || !robot.boosts) return;
  robot.boosts--;
  robot.boostUntil = Math.max(robot.boostUntil, battle.time, 0) + BOOST_SECONDS;
}

/** Where a part is in the arena. */
export function placeOf(robot, part) {
  const [x, y] = [part.x - robot.core.x, part.y - robot.core.y];
  const [sin, cos] = [Math.sin(robot.angle), Math.cos(robot.angle)];
  return { x: robot.x + x * cos - y * sin, y: robot.y + x * sin + y * cos };
}

/** `onHarm(robot, place, lostParts)` hears of all damage. */
export function step(battle, onHarm) {
  battle.time += STEP_SECONDS;
  if (battle.time < 0) return;
  const robots = survivors(battle);
  for (const robot of robots) drive(battle, robot, nearest(robot, robots));
  for (const [index, one] of robots.entries()) {
    for (const other of robots.slice(index + 1)) {
      if (distance(one, other) < 2 * ROBOT_REACH) collide(battle, one, other, onHarm);
    }
    if (one.parts.length && Math.hypot(one.x, one.y) >= safeRadius(battle)) {
      const core = one.parts.find((part) => part.type === "center");
      harm(battle, one, core, FIRE.damage * STEP_SECONDS, null, onHarm);
    }
  }
}

/** In the form of the action `gameStats`. */
export function results({ robots }) {
  const best = (field, sign) =>
    robots
      .map((robot) => ({ name: robot.name, [field]: Math.round(robot[field]) }))
      .sort((a, b) => sign * (a[field] - b[field]));
  return {
    topPlacements: best("place", 1),
    topKills: best("kills", -1).filter(({ kills }) => kills).slice(0, 3),
    topDamage: best("damage", -1).slice(0, 3),
  };
}

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

function nearest(robot, robots) {
  const gap = (other) => (other === robot ? Infinity : distance(robot, other));
  return robots.reduce((best, other) => (gap(other) < gap(best) ? other : best));
}

function drive(battle, robot, enemy) {
  const way = robot.behaviour === "defend" ? -1 : 1;
  const nearFire = Math.hypot(robot.x, robot.y) > safeRadius(battle) - 2;
  const retreats = nearFire && robot.behaviour !== "stand";
  const [dx, dy] = retreats ? [-robot.x, -robot.y] : [way * (enemy.x - robot.x), way * (enemy.y - robot.y)];
  const offCourse = Math.atan2(dx, -dy) - robot.angle;
  const turn = Math.atan2(Math.sin(offCourse), Math.cos(offCourse));
  robot.angle += (clamp(turn * 4, -TURNING, TURNING) + robot.spin) * STEP_SECONDS;
  if (robot.automatic && Math.abs(turn) < 0.2 && Math.random() < 0.2 * STEP_SECONDS) boost(battle, robot);

  const effort = battle.time < robot.boostUntil ? 3 : Number(robot.behaviour !== "stand");
  // Easing off in a turn, or two hunters would circle each other for ever.
  const grip = Math.max(Math.cos(turn), 0) ** 4;
  const push = effort * grip * THRUST * (1.25 - robot.parts.length / 30) * STEP_SECONDS;
  const kept = 1 - DRAG * STEP_SECONDS;
  robot.vx = robot.vx * kept + Math.sin(robot.angle) * push;
  robot.vy = robot.vy * kept - Math.cos(robot.angle) * push;
  robot.spin *= kept;
  robot.x += robot.vx * STEP_SECONDS;
  robot.y += robot.vy * STEP_SECONDS;

  const beyond = Math.hypot(robot.x, robot.y) / (battle.radius - 1);
  if (beyond > 1) {
    Object.assign(robot, { x: robot.x / beyond, y: robot.y / beyond });
    Object.assign(robot, { vx: robot.vx / 2, vy: robot.vy / 2 });
  }
}

/** The closest two parts, if they touch. */
function contact(one, other) {
  const placed = (robot) => robot.parts.map((part) => ({ part, ...placeOf(robot, part) }));
  const theirs = placed(other);
  let closest = { gap: 1 };
  for (const a of placed(one)) {
    for (const b of theirs) {
      const gap = distance(a, b);
      if (gap < closest.gap) closest = { gap, parts: [a.part, b.part] };
    }
  }
  return closest.parts;
}

function collide(battle, one, other, onHarm) {
  const parts = contact(one, other);
  if (!parts) return;
  const bearing = Math.atan2(other.y - one.y, other.x - one.x);
  const [nx, ny] = [Math.cos(bearing), Math.sin(bearing)];
  const closing = (one.vx - other.vx) * nx + (one.vy - other.vy) * ny;
  if (closing < -3) return;
  const bounce = Math.max(closing, 0) * 0.8 + 4.5;
  const force = clamp(0.6 + closing / 16, 0.6, 1.8);
  const sides = [
    { victim: one, attacker: other, part: parts[0], weapon: parts[1], away: -bounce },
    { victim: other, attacker: one, part: parts[1], weapon: parts[0], away: bounce },
  ];
  for (const { victim, attacker, part, weapon, away } of sides) {
    victim.vx += nx * away;
    victim.vy += ny * away;
    victim.spin += (Math.random() - 0.5) * 9;
    if (battle.time < victim.hitAt + HIT_PAUSE_SECONDS) continue;
    victim.hitAt = battle.time;
    const charge = battle.time < attacker.boostUntil ? 2 : 1;
    const bracing = victim.behaviour === "stand" ? 0.6 : 1;
    const damage = SHARPNESS[weapon.type] * SOFTNESS[part.type] * force * charge * bracing;
    harm(battle, victim, part, damage * (1 + battle.time / 15), attacker, onHarm);
  }
}

function harm(battle, robot, part, damage, attacker, onHarm) {
  const rank = part.health <= damage && part.type === "center" ? survivors(battle).length : 0;
  // Of two that fall in the same instant, the second wins.
  if (rank === 1) return;
  if (attacker) attacker.damage += Math.min(damage, part.health) * 100;
  part.health -= damage;
  let lost = [];
  if (part.health <= 0) {
    // A part that never touched the core, as another client may build, stays until the core goes.
    const held = attached(robot.parts.filter((other) => other !== part));
    const falling = attached(robot.parts).filter((other) => !held.includes(other));
    lost = robot.parts.filter((other) => rank || other === part || falling.includes(other));
    robot.parts = robot.parts.filter((other) => !lost.includes(other));
  }
  if (rank) robot.place = rank;
  if (rank && attacker) {
    attacker.kills++;
    attacker.boosts++;
  }
  onHarm(robot, placeOf(robot, part), lost);
}
