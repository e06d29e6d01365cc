// What the player has picked on the map, and what each hex would do if it were picked next.

import { ARROWS } from "../common/rumpus.js";
import { hexOf, pointOf } from "./position.js";

export class Orders {
  selected = null;
  /** The hex under the pointer or the keyboard's cursor. */
  cursor = null;
  zoom = 1;
  /** "resign", or the path of an attack whose weapon is yet to be chosen. */
  #question = null;
  #match;
  #draw;

  constructor(match, draw) {
    this.#match = match;
    this.#draw = draw;
    addEventListener("keydown", (event) => this.#onKey(event));
  }

  get canAct() {
    const match = this.#match;
    return match.isMyTurn && !match.isBusy && !match.view.player.advancingUnit;
  }

  get unit() {
    return this.#match.position.units.get(this.selected);
  }

  get attack() {
    if (!this.#match.isMyTurn && Array.isArray(this.#question)) this.#question = null;
    return this.canAct && Array.isArray(this.#question) ? this.#question : null;
  }

  get isResigning() {
    return this.#question === "resign";
  }

  change(changes) {
    Object.assign(this, changes);
    this.#draw();
  }

  ask(question) {
    this.#question = question;
    this.#draw();
    document.querySelector(".dialog button")?.focus();
  }

  /** Whether a unit of the player's has anything left to do. */
  isFresh(unit) {
    const { position, team, isMyTurn } = this.#match;
    if (!isMyTurn || unit.team !== team) return false;
    return unit.moveLeft > 0 || (!unit.hasAttacked && position.enemiesBeside(unit, hexOf(unit)).length > 0);
  }

  /** By hex: the `kind` of action, and its `path` if it has one. */
  options() {
    const { position, team } = this.#match;
    const options = new Map();
    if (!this.canAct) return options;
    const { unit } = this;
    if (unit?.team === team) {
      const routes = position.routes(unit);
      for (const [hex, path] of routes) if (path.length > 1) options.set(hex, { kind: "move", path });
      for (const [hex, path] of position.approaches(unit, routes)) {
        options.set(hex, { kind: "attack", path: [...path, hex] });
      }
    } else for (const hex of position.freeCastle(team)) options.set(hex, { kind: "recruit" });
    for (const [hex, own] of position.units) if (this.isFresh(own)) options.set(hex, { kind: "select" });
    return options;
  }

  pick(hex) {
    const { kind, path } = this.options().get(hex) ?? {};
    if (kind === "attack") this.ask(path);
    else if (kind === "move") this.#move(path);
    else this.change({ selected: hex === this.selected ? null : hex, cursor: hex });
  }

  #move(path, attackIndex) {
    this.selected = attackIndex === undefined ? path.at(-1) : null;
    this.#match.order("move", { path: path.map(pointOf), attackIndex });
  }

  strike(attackIndex) {
    const path = this.attack;
    this.dismiss();
    this.#move(path, attackIndex);
  }

  dismiss() {
    this.ask(null);
    document.querySelector(".board").focus({ preventScroll: true });
  }

  recruit(type) {
    const free = this.#match.position.freeCastle(this.#match.team);
    const hex = free.includes(this.selected) ? this.selected : free[0];
    if (!this.canAct || !hex) return;
    this.selected = null;
    this.#match.order("create", { type, ...pointOf(hex) });
  }

  endTurn() {
    this.selected = null;
    if (this.canAct) this.#match.order("endTurn");
  }

  next() {
    const fresh = [...this.#match.position.units.values()].filter((unit) => this.isFresh(unit)).map(hexOf);
    const hex = fresh[(fresh.indexOf(this.selected) + 1) % fresh.length];
    if (hex) this.#goTo(hex, { selected: hex });
  }

  #goTo(cursor, changes) {
    this.change({ cursor, ...changes });
    document.querySelector(".board").focus({ preventScroll: true });
    document.querySelector(".cursor").scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  #onKey(event) {
    const { key, target } = event;
    const { position, view, team } = this.#match;
    if (!view || event.ctrlKey || event.metaKey || event.altKey || target.matches("input")) return;
    const isOnBoard = target.matches(".board, body");
    if (key === "Escape") {
      this.selected = null;
      this.dismiss();
    } else if (this.#question) return;
    else if (key === "n") this.next();
    else if (key === "e") this.endTurn();
    else if (isOnBoard && key === "Enter" && this.cursor) this.pick(this.cursor);
    else if (isOnBoard && key in ARROWS) {
      const { x, y } = this.cursor ? pointOf(this.cursor) : (position.commander(team) ?? { x: 1, y: 1 });
      const hex = hexOf({ x: x + ARROWS[key][0], y: y + ARROWS[key][1] });
      if (position.cells.has(hex)) this.#goTo(hex);
    } else return;
    event.preventDefault();
  }
}
