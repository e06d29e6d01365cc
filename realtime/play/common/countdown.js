// A clock that ticks by itself.

import { h } from "./dom.js";

const TICK_MS = 200;
const URGENT_SECONDS = 5;

/** The moment that is `seconds` from now. Take it when the server's message arrives. */
export function deadlineIn(seconds) {
  return seconds == null ? null : Date.now() + seconds * 1000;
}

/** Shows the time until `deadline`, if there is one. Given the `total` seconds, a ring empties. */
export function countdown(deadline, total) {
  return deadline != null && h("rumpus-countdown", { role: "timer", deadline, total });
}

/** 75 is "1:15", and 4000 is "1:06:40". */
export function clockText(seconds) {
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const [first, ...rest] = parts[0] ? parts : parts.slice(1);
  return [first, ...rest.map((part) => String(part).padStart(2, "0"))].join(":");
}

class Countdown extends HTMLElement {
  static observedAttributes = ["deadline"];
  #timer;

  connectedCallback() {
    this.#timer = setInterval(() => this.#tick(), TICK_MS);
    this.#tick();
  }

  disconnectedCallback() {
    clearInterval(this.#timer);
  }

  attributeChangedCallback() {
    this.#tick();
  }

  #tick() {
    const left = Math.max(0, (this.getAttribute("deadline") - Date.now()) / 1000);
    const text = clockText(Math.ceil(left));
    if (this.textContent !== text) this.textContent = text;
    this.style.setProperty("--left", Math.min(1, left / this.getAttribute("total") || 0));
    this.classList.toggle("urgent", left <= URGENT_SECONDS);
  }
}

customElements.define("rumpus-countdown", Countdown);
