// What this player knows of the universe, kept up to date from the server's messages.

const MOST_NEWS = 4;
const NEWS_MS = 20_000;

export const distance = (a, b) => Math.hypot(a.X - b.X, a.Y - b.Y);
export const arrivalOf = (mission) => mission.StartTime + mission.TravelTime;
export const routeOf = ({ Source, Path, Target }) => [Source.Position, ...(Path ?? []), Target.Position];

export function lengthOf(route) {
  return route.slice(1).reduce((sum, point, index) => sum + distance(route[index], point), 0);
}

export function cssColor({ R, G, B }, alpha = 1) {
  return `rgb(${R * 100}% ${G * 100}% ${B * 100}% / ${alpha})`;
}

export class Universe {
  /** `server_params` and `login_success`. */
  rates = null;
  me = null;
  /** Planets are by name, and the others by key. */
  planets = new Map();
  suns = new Map();
  missions = new Map();
  /** When a fleet last landed on each planet, for the flash. */
  landings = new Map();
  news = [];
  /** The server tells no speed, so this is known only once a fleet has been seen. */
  unitsPerMs = null;
  #clockOffset = 0;

  get now() {
    return performance.now() + this.#clockOffset;
  }

  get home() {
    return this.planets.get(this.me.HomePlanet.Name);
  }

  get ownPlanets() {
    return [...this.planets.values()].filter((planet) => this.owns(planet));
  }

  owns(planet) {
    return planet.Owner === this.me.Username;
  }

  threatens(mission) {
    const target = this.planets.get(mission.Target.Name);
    return mission.Type === "Attack" && mission.Player !== this.me.Username && target && this.owns(target);
  }

  secondsPerShip(planet) {
    return 60 / (planet.IsHome ? this.rates.HomeSPM : this.rates.PlanetsSPM[planet.Size]);
  }

  /** The player's own planets stay when they leave the view, to send fleets from. */
  replaceView(view) {
    const { TopLeft, BottomRight } = view.CanvasPoints;
    const isInView = ({ X, Y }) => X >= TopLeft.X && X <= BottomRight.X && Y <= TopLeft.Y && Y >= BottomRight.Y;
    this.planets = new Map(
      this.ownPlanets.filter((planet) => !isInView(planet.Position)).map((planet) => [planet.Name, planet]),
    );
    this.suns.clear();
    this.#clockOffset = view.Timestamp - performance.now();
    this.update(view);
  }

  update({ Planets, Planet, Suns = {}, Missions = {} }) {
    for (const planet of Object.values(Planets ?? Planet ?? {})) {
      const before = this.planets.get(planet.Name);
      this.planets.set(planet.Name, planet);
      if (before) this.#report(before, planet);
    }
    for (const [key, sun] of Object.entries(Suns)) this.suns.set(key, sun);
    for (const [key, mission] of Object.entries(Missions)) {
      this.missions.set(key, mission);
      if (mission.TravelTime) this.unitsPerMs = lengthOf(routeOf(mission)) / mission.TravelTime;
    }
  }

  /** No message ends a flight: a fleet is gone when its time is up. */
  tick() {
    const { now } = this;
    for (const [name, time] of this.landings) if (now - time > 5000) this.landings.delete(name);
    for (const [key, mission] of this.missions) {
      if (arrivalOf(mission) > now) continue;
      this.missions.delete(key);
      if (mission.Type !== "Spy") this.landings.set(mission.Target.Name, arrivalOf(mission));
    }
    this.news = this.news.filter(({ time }) => now - time < NEWS_MS);
  }

  tell(text, kind) {
    this.news = [...this.news, { text, kind, time: this.now }].slice(-MOST_NEWS);
  }

  #report(before, after) {
    if (this.owns(after) && !this.owns(before)) this.tell(`You captured ${after.Name}`, "good");
    else if (this.owns(before) && !this.owns(after)) this.tell(`${after.Owner} took ${after.Name} from you`, "bad");
    else if (after.IsSpied && !before.IsSpied) this.tell(`Spies count ${after.ShipCount} ships on ${after.Name}`);
  }
}
