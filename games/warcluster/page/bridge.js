// The screen of a player who is in: the map, and the cards beside it.

import { botButton, clockText, create, h, invitationBox, render } from "../common/rumpus.js";
import { Camera } from "./camera.js";
import { Order, describe, orderCard } from "./order.js";
import { DETAIL_SCALE, paint, radiusOf } from "./paint.js";
import { fetchStandings, standingsTable } from "./standings.js";
import { arrivalOf, distance } from "./universe.js";

const FRAME_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 250 : 30;
const CARDS_MS = 500;
const STANDINGS_MS = 2500;
const LOOK_MS = 250;
/** In units: a solar system with its labels, and the least that a view covers. */
const SYSTEM_SIDE = 8200, SMALLEST_VIEW = 24_000;
const TAP_PIXELS = 16;
const MOST_FLEETS = 6;

export class Bridge {
  #universe;
  #command;
  #order;
  #camera = new Camera(() => this.#onMove());
  #canvas = create(h("canvas"));
  #marks = create(h(".marks"));
  #map;
  #standings = [];
  /** The last `scope_of_view` of this connection. */
  #view = null;
  #lookTimer = null;
  #isNew = true;
  #isStale = true;
  #drawnAt = 0;
  #paintedAt = 0;

  constructor(main, universe, command, isConnected) {
    this.#universe = universe;
    this.#command = command;
    this.#order = new Order(universe);
    const label = "The map. Arrow keys move it, plus and minus zoom, and Tab goes through the planets";
    this.#map = create(h(".map", { role: "group", tabindex: 0, "aria-label": label }, this.#canvas, this.#marks));
    this.#camera.steerFrom(this.#map, (point) => this.#onTap(point));
    this.#camera.moveTo(universe.me.HomePlanet.Position);
    addEventListener("keydown", ({ key }) => key === "Escape" && this.#aim(null));

    const onFrame = (time) => {
      requestAnimationFrame(onFrame);
      this.#draw(main, time);
    };
    requestAnimationFrame(onFrame);
    const poll = async () => {
      if (isConnected() && !document.hidden) {
        this.#standings = (await fetchStandings(universe.me.Username)) ?? this.#standings;
        this.redraw();
      }
      setTimeout(poll, STANDINGS_MS);
    };
    poll();
  }

  redraw() {
    this.#isStale = true;
  }

  /** A new connection has no view yet. */
  lookAgain() {
    this.#view = null;
    this.#look();
  }

  #look() {
    const { X, Y, width, height, scale } = this.#camera;
    const screen = [width / scale, height / scale];
    const view = this.#view;
    const covers = (offset, axis) => 2 * Math.abs(offset) + screen[axis] <= view.Resolution[axis];
    const Resolution = screen.map((side) => Math.round(Math.max(SMALLEST_VIEW, 1.3 * side)));
    const isTooWide = view && view.Resolution[0] > 2 * Resolution[0];
    if (view && !isTooWide && [X - view.Position.X, Y - view.Position.Y].every(covers)) return;
    this.#view = { Position: { X, Y }, Resolution };
    this.#command("scope_of_view", this.#view);
  }

  #onMove() {
    this.redraw();
    this.#lookTimer ??= setTimeout(() => {
      this.#lookTimer = null;
      this.#look();
    }, LOOK_MS);
  }

  #onTap([x, y]) {
    const camera = this.#camera;
    if (camera.scale < DETAIL_SCALE) return camera.zoom(2.5, [x, y]);
    let [nearest, least] = [null, Infinity];
    for (const planet of this.#universe.planets.values()) {
      const [planetX, planetY] = camera.toScreen(planet.Position);
      const gap = Math.hypot(planetX - x, planetY - y);
      if (gap < Math.min(least, radiusOf(planet, camera.scale) + TAP_PIXELS)) [nearest, least] = [planet, gap];
    }
    this.#aim(nearest);
  }

  #aim(planet) {
    this.#order.aim(planet);
    this.redraw();
  }

  #goHome() {
    const { me, suns } = this.#universe;
    const sun = suns.get(`sun.${me.HomePlanet.Name.slice(0, -1)}`);
    const { width, height } = this.#camera;
    this.#camera.moveTo((sun ?? me.HomePlanet).Position, Math.max(0.045, Math.min(width, height) / SYSTEM_SIDE));
  }

  /** Someone with only a home is one click from their first capture. */
  #welcome() {
    const { home, planets, ownPlanets, missions, me } = this.#universe;
    this.#isNew = false;
    this.#goHome();
    const isUnderWay = [...missions.values()].some((mission) => mission.Player === me.Username);
    if (ownPlanets.length > 1 || isUnderWay) return;
    const away = (planet) => distance(planet.Position, home.Position);
    this.#aim([...planets.values()].filter((planet) => !planet.Owner).sort((a, b) => away(a) - away(b))[0]);
  }

  #draw(main, time) {
    if (!this.#isStale && time - this.#paintedAt < FRAME_MS) return;
    this.#paintedAt = time;
    this.#universe.tick();
    if (this.#isNew && this.#universe.home && this.#camera.width) this.#welcome();
    if (this.#isStale || time - this.#drawnAt > CARDS_MS) {
      [this.#isStale, this.#drawnAt] = [false, time];
      render(main, h(".bridge", h(".stage", this.#map, this.#overlay()), h(".cards", this.#cards())));
      render(this.#marks, this.#planetButtons());
    }
    paint(this.#canvas, this.#camera, this.#universe, this.#order);
  }

  /** For the keyboard and screen readers. A pointer's tap goes to the nearest planet instead. */
  #planetButtons() {
    const camera = this.#camera;
    if (camera.scale < DETAIL_SCALE) return [];
    return [...this.#universe.planets.values()].flatMap((planet) => {
      const [x, y] = camera.toScreen(planet.Position);
      if (!camera.shows([x, y])) return [];
      const onclick = ({ detail }) => detail || this.#aim(planet);
      const style = { left: `${x}px`, top: `${y}px` };
      return h("button", { key: planet.Name, "aria-label": describe(this.#universe, planet), style, onclick });
    });
  }

  #overlay() {
    const tool = (sign, label, onclick) => h("button", { "aria-label": label, title: label, onclick }, sign);
    const item = ({ text, kind, time }) => h("p", { key: `${time} ${text}`, class: kind }, text);
    return [
      h(".news", { role: "log" }, this.#universe.news.map(item)),
      h(
        ".tools",
        tool("+", "Zoom in", () => this.#camera.zoom(1.5)),
        tool("−", "Zoom out", () => this.#camera.zoom(1 / 1.5)),
        tool("★", "Go home", () => this.#goHome()),
      ),
    ];
  }

  #cards() {
    const { me, rates } = this.#universe;
    const launch = (request) => this.#command("start_mission", request) && this.#aim(null);
    const races = Object.values(rates.Races);
    return [
      this.#order.target
        ? orderCard(this.#universe, this.#order, { launch, redraw: () => this.redraw() })
        : h("section.card", h("h2", "Pick a planet"), h("p.muted.small", this.#howToPlay())),
      this.#fleets(),
      h(
        "section.card",
        standingsTable(this.#standings, races, me.Username),
        botButton({ rivalOf: me.RaceID }),
        h("details", h("summary", "Invite a friend"), invitationBox({ from: me.Username })),
      ),
    ];
  }

  #howToPlay() {
    const seconds = Number((60 / this.#universe.rates.HomeSPM).toPrecision(2));
    return (
      "Send at least as many ships as it holds, and it is yours. Drag and zoom to find your neighbours. " +
      `This is a long game: your home builds a ship every ${seconds} s, also while you are away.`
    );
  }

  #fleets() {
    const universe = this.#universe;
    const fleets = [...universe.missions]
      .filter(([, mission]) => mission.Player === universe.me.Username || universe.threatens(mission))
      .sort(([, a], [, b]) => arrivalOf(a) - arrivalOf(b));
    const item = ([key, mission]) => {
      const { Type, ShipCount, Target } = mission;
      const isThreat = universe.threatens(mission);
      const onclick = () => {
        this.#camera.moveTo(Target.Position);
        this.#aim(universe.planets.get(Target.Name));
      };
      return h(
        "button.small",
        { key, class: isThreat && "threat", onclick },
        h("span.grow", `${isThreat ? "Incoming" : Type}: ${ShipCount} → ${Target.Name}`),
        h("span", clockText(Math.max(0, Math.ceil((arrivalOf(mission) - universe.now) / 1000)))),
      );
    };
    return (
      fleets.length > 0 &&
      h(
        "section.card.fleets",
        { "aria-label": "Fleets" },
        h("h2", `Fleets in flight: ${fleets.length}`),
        fleets.slice(0, MOST_FLEETS).map(item),
      )
    );
  }
}
