// Paints a battle on a canvas, with sparks and flying parts.

import { create, h } from "../common/rumpus.js";
import { ART, colourOf, opacityOf, quarterTurns } from "./art.js";
import { placeOf, safeRadius } from "./battle.js";

const PIXELS = 900;
const MOST_DEBRIS = 400;
const TURN = 2 * Math.PI;
const PATHS = Object.fromEntries(
  Object.entries(ART).map(([type, layers]) => [type, layers.map(([d, fill]) => [new Path2D(d), fill])]),
);

export class Arena {
  canvas = create(
    h("canvas.arena", { width: PIXELS, height: PIXELS, role: "img", "aria-label": "The arena" }),
  );
  #pen = this.canvas.getContext("2d");
  #debris = [];

  showHarm(robot, place, lost) {
    const fling = (from, speed, seconds, look) => {
      const [bearing, pace] = [Math.random() * TURN, speed * (0.4 + Math.random())];
      const [vx, vy] = [Math.cos(bearing) * pace, Math.sin(bearing) * pace];
      this.#debris.push({ ...from, vx, vy, seconds, born: performance.now(), ...look });
    };
    const sparks = robot.parts.length ? 3 + 5 * lost.length : 60;
    for (let count = 0; count < sparks; count++) fling(place, 9, 0.5, {});
    for (const part of lost) fling(placeOf(robot, part), 4, 1.3, { part, colour: colourOf(robot.name) });
    this.#debris = this.#debris.slice(-MOST_DEBRIS);
  }

  paint(battle, labelOf) {
    const pen = this.#pen;
    const scale = PIXELS / (2 * battle.radius + 3);
    pen.resetTransform();
    pen.clearRect(0, 0, PIXELS, PIXELS);
    pen.setTransform(scale, 0, 0, scale, PIXELS / 2, PIXELS / 2);
    this.#paintFloor(battle);
    const robots = battle.robots.filter((robot) => robot.parts.length);
    for (const robot of robots) this.#paintRobot(robot, Math.max(battle.time, 0) < robot.boostUntil);
    this.#paintDebris();

    pen.resetTransform();
    // Names stay readable however small the canvas is shown.
    const size = Math.max(19, (10 * PIXELS) / (this.canvas.clientWidth || PIXELS));
    const font = `700 ${size}px system-ui, sans-serif`;
    Object.assign(pen, { font, textAlign: "center", lineWidth: 5, lineJoin: "round" });
    Object.assign(pen, { strokeStyle: "#14112a", fillStyle: "#f5f3ff" });
    for (const { name, x, y } of robots) {
      const label = [labelOf(name), PIXELS / 2 + x * scale, PIXELS / 2 + (y - 2.8) * scale];
      pen.strokeText(...label);
      pen.fillText(...label);
    }
    if (battle.time < 0) {
      pen.font = `800 ${PIXELS / 6}px system-ui, sans-serif`;
      pen.fillText(Math.ceil(-battle.time), PIXELS / 2, PIXELS * 0.56);
    }
  }

  #paintFloor(battle) {
    const pen = this.#pen;
    const disc = (radius, fillStyle, strokeStyle, lineWidth) => {
      Object.assign(pen, { fillStyle, strokeStyle, lineWidth });
      pen.beginPath();
      pen.arc(0, 0, radius, 0, TURN);
      pen.fill();
      pen.stroke();
    };
    const safe = safeRadius(battle);
    disc(battle.radius + 0.8, `hsl(12 75% ${30 + 4 * Math.sin(battle.time * 4)}%)`, "#433c78", 0.8);
    disc(safe, "#211d40", "#ffb347", 0.25);
    for (let ring = 3; ring < safe; ring += 3) disc(ring, "transparent", "#ffffff12", 0.06);
  }

  #paintRobot(robot, boosting) {
    const pen = this.#pen;
    pen.save();
    pen.translate(robot.x, robot.y);
    pen.rotate(robot.angle);
    if (boosting) {
      pen.fillStyle = "#ffc845b0";
      pen.fill(new Path2D(`M-.8 0 0 ${4 + Math.random() * 2} .8 0z`));
    }
    for (const part of robot.parts) {
      const [x, y] = [part.x - robot.core.x, part.y - robot.core.y];
      this.#paintPart(part, colourOf(robot.name), x, y, quarterTurns(part) / 4, opacityOf(part));
    }
    pen.restore();
  }

  #paintPart(part, colour, x, y, turns, opacity) {
    const pen = this.#pen;
    pen.save();
    pen.translate(x, y);
    pen.rotate(turns * TURN);
    pen.globalAlpha = opacity;
    for (const [path, fill] of PATHS[part.type]) {
      pen.fillStyle = fill ?? colour;
      pen.fill(path);
    }
    pen.restore();
  }

  #paintDebris() {
    const now = performance.now();
    this.#debris = this.#debris.filter(({ born, seconds }) => now - born < seconds * 1000);
    this.#pen.fillStyle = "#ffd873";
    for (const { x, y, vx, vy, born, seconds, part, colour } of this.#debris) {
      const age = (now - born) / 1000;
      const left = 1 - age / seconds;
      if (part) this.#paintPart(part, colour, x + vx * age, y + vy * age, age * 2, left);
      else this.#pen.fillRect(x + vx * age, y + vy * age, 0.35 * left, 0.35 * left);
    }
  }
}
