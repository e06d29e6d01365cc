// Which part of the map is on the screen, and the gestures that move it.

import { ARROWS, clamp } from "../common/rumpus.js";

const MAP_EDGE = 5_000_000;
const SCALES = [0.008, 0.6];
const DRAG_PIXELS = 6;
const KEY_PIXELS = 80;

export class Camera {
  X = 0;
  Y = 0;
  /** Pixels for each unit of the map. */
  scale = 0.1;
  width = 0;
  height = 0;

  constructor(onMove) {
    this.onMove = onMove;
  }

  /** The map's Y grows upwards. */
  toScreen({ X, Y }) {
    return [this.width / 2 + (X - this.X) * this.scale, this.height / 2 - (Y - this.Y) * this.scale];
  }

  shows([x, y], margin = 0) {
    return x > -margin && y > -margin && x < this.width + margin && y < this.height + margin;
  }

  moveTo({ X, Y }, scale = this.scale) {
    this.X = clamp(X, -MAP_EDGE, MAP_EDGE);
    this.Y = clamp(Y, -MAP_EDGE, MAP_EDGE);
    this.scale = clamp(scale, ...SCALES);
    this.onMove();
  }

  pan(right, down) {
    this.moveTo({ X: this.X - right / this.scale, Y: this.Y + down / this.scale });
  }

  /** What is at that point of the screen stays there. */
  zoom(factor, [x, y] = [this.width / 2, this.height / 2]) {
    const scale = clamp(this.scale * factor, ...SCALES);
    const shift = 1 / this.scale - 1 / scale;
    this.moveTo({ X: this.X + (x - this.width / 2) * shift, Y: this.Y - (y - this.height / 2) * shift }, scale);
  }

  /** Drag, pinch, wheel and keys move the camera. A press that moves nothing is a tap. */
  steerFrom(element, onTap) {
    const pointers = new Map();
    let travelled = 0;
    const pointOf = ({ clientX, clientY }) => {
      const { left, top } = element.getBoundingClientRect();
      return [clientX - left, clientY - top];
    };
    const gap = ([x, y], [otherX, otherY]) => Math.hypot(x - otherX, y - otherY);

    element.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      travelled = pointers.size ? Infinity : 0;
      pointers.set(event.pointerId, pointOf(event));
      element.setPointerCapture(event.pointerId);
    });
    element.addEventListener("pointermove", (event) => {
      const [from, to] = [pointers.get(event.pointerId), pointOf(event)];
      if (!from) return;
      const other = [...pointers.values()].find((point) => point !== from);
      pointers.set(event.pointerId, to);
      travelled += gap(from, to);
      if (other) this.zoom(gap(to, other) / (gap(from, other) || 1), other);
      else this.pan(to[0] - from[0], to[1] - from[1]);
    });
    element.addEventListener("pointerup", (event) => {
      if (pointers.delete(event.pointerId) && travelled < DRAG_PIXELS) onTap(pointOf(event));
    });
    element.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
    const onWheel = (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.0015)), pointOf(event));
    };
    element.addEventListener("wheel", onWheel, { passive: false });
    element.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key in ARROWS) this.pan(...ARROWS[event.key].map((sign) => -sign * KEY_PIXELS));
      else if (["+", "=", "-"].includes(event.key)) this.zoom(event.key === "-" ? 1 / 1.4 : 1.4);
      else return;
      event.preventDefault();
    });
    new ResizeObserver(() => {
      [this.width, this.height] = [element.clientWidth, element.clientHeight];
      this.onMove();
    }).observe(element);
  }
}
