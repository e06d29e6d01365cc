// The order that the player is putting together: its target, its start planets and its share.

import { clockText, h } from "../common/rumpus.js";
import { cssColor, distance } from "./universe.js";

const NEUTRAL_SHIPS = 10;
/** What a suggested attack brings beyond the garrison. */
const MARGIN = 10;
const SPIES = 2;
const MOST_SOURCES = 6;

const shipsFrom = (planets, percent) =>
  planets.reduce((sum, planet) => sum + Math.floor((planet.ShipCount * percent) / 100), 0);

/** The smallest share that makes so many ships, or else all. */
function shareFor(planets, ships) {
  let percent = 1;
  while (percent < 100 && shipsFrom(planets, percent) < ships) percent++;
  return percent;
}

export class Order {
  percent = 50;
  #universe;
  #target = null;
  #suggested = null;
  #sources = new Set();

  constructor(universe) {
    this.#universe = universe;
  }

  get target() {
    return this.#universe.planets.get(this.#target);
  }

  /** The suggested planet first, and then the nearest others and the home. */
  get candidates() {
    const isSuggested = (planet) => planet.Name === this.#suggested;
    return this.#byDistance(this.target)
      .sort((a, b) => isSuggested(b) - isSuggested(a))
      .filter((planet, index) => index < MOST_SOURCES || planet.IsHome || this.#sources.has(planet.Name));
  }

  get sources() {
    return this.candidates.filter((planet) => this.#sources.has(planet.Name));
  }

  /** Suggests the nearest planet that can do it with ships to spare, or else the strongest. */
  aim(target) {
    this.#target = target?.Name;
    if (!target) return;
    const isNeutral = !target.Owner;
    const garrison = target.IsSpied ? target.ShipCount : isNeutral ? NEUTRAL_SHIPS : null;
    const own = this.#byDistance(target);
    const source =
      (garrison !== null && own.find((planet) => planet.ShipCount >= garrison + 2 * MARGIN)) ||
      own.toSorted((a, b) => b.ShipCount - a.ShipCount)[0];
    this.#suggested = source?.Name;
    this.#sources = new Set(source ? [source.Name] : []);
    this.percent = garrison === null ? 25 : shareFor(this.sources, garrison + MARGIN);
  }

  toggle({ Name }) {
    if (!this.#sources.delete(Name)) this.#sources.add(Name);
  }

  /** Spies die one by one, so only a few go, from one planet. */
  fleet(Type) {
    const sources = Type === "Spy" ? this.sources.slice(0, 1) : this.sources;
    const Fleet = Type === "Spy" ? shareFor(sources, SPIES) : this.percent;
    const keyOf = (planet) => `planet.${planet.Name}`;
    const request = { Type, Fleet, StartPlanets: sources.map(keyOf), EndPlanet: keyOf(this.target) };
    return { request, ships: shipsFrom(sources, Fleet) };
  }

  #byDistance(target) {
    const away = (planet) => distance(planet.Position, target.Position);
    return this.#universe.ownPlanets.filter((planet) => planet !== target).sort((a, b) => away(a) - away(b));
  }
}

export function describe(universe, planet) {
  const owner = universe.owns(planet) ? "yours" : planet.Owner ? `held by ${planet.Owner}` : "neutral";
  const ships = planet.ShipCount < 0 ? "" : `, ${planet.ShipCount} ships`;
  return `${planet.Name}, ${planet.IsHome ? "home, " : ""}${owner}${ships}`;
}

function advice(universe, planet) {
  const growth = `a ship every ${Number(universe.secondsPerShip(planet).toPrecision(2))} s`;
  if (universe.owns(planet)) return `It builds ${growth}, up to ${planet.MaxShipCount}.`;
  if (planet.IsHome) return "A home never falls, but you can wipe out its ships.";
  if (!planet.Owner) return `Neutral planets start with ${NEUTRAL_SHIPS} ships. Take it, and it builds ${growth}.`;
  return planet.IsSpied ? "Match its ships to take it." : "Only spies can count its ships. Match them to take it.";
}

export function orderCard(universe, order, { launch, redraw }) {
  const { target, candidates, sources } = order;
  const isOwn = universe.owns(target);
  const act = (action) => (event) => {
    action(event);
    redraw();
  };
  const chip = (planet) => {
    const flight = universe.unitsPerMs && distance(planet.Position, target.Position) / universe.unitsPerMs;
    return h(
      "button.small",
      { key: planet.Name, "aria-pressed": sources.includes(planet), onclick: act(() => order.toggle(planet)) },
      h("span", planet.IsHome ? "★ Home" : planet.Name),
      h("span.muted", `${planet.ShipCount} ships`, flight ? ` · ${clockText(Math.ceil(flight / 1000))}` : null),
    );
  };
  const send = (type, label, isPrimary) => {
    const { request, ships } = order.fleet(type);
    const props = { class: isPrimary && "primary", disabled: !ships, onclick: () => launch(request) };
    return h("button", props, `${label} ${ships}`);
  };
  const oninput = act((event) => (order.percent = Number(event.target.value)));
  return h(
    "section.card.order",
    { "aria-label": "Orders", style: { "--race": cssColor(target.Color) } },
    h(
      ".row.spread",
      h("h2.grow", describe(universe, target)),
      h("button.quiet.small", { "aria-label": "Close", onclick: act(() => order.aim(null)) }, "✕"),
    ),
    h("p.muted.small", advice(universe, target)),
    !isOwn && candidates.length === 0 && h("p.small", "Visit one of your planets first, to send ships from it."),
    candidates.length > 0 && [
      h(".sources", { role: "group", "aria-label": "Send from" }, h("span.muted.small", "From"), candidates.map(chip)),
      h(
        "label.share",
        h("span", `Send ${order.percent}%`),
        h("input", { type: "range", min: 1, max: 100, value: String(order.percent), oninput }),
      ),
      h(
        ".actions",
        !isOwn && [send("Attack", "Attack with", true), send("Spy", "Spy")],
        send("Supply", "Supply", isOwn),
      ),
    ],
  );
}
