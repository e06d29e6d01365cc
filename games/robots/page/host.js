// The host runs the game: the server only relays. So all of it is kept here, over a reload too.

import { toast } from "../common/rumpus.js";
import { Arena } from "./arena.js";
import { hues, spreadHues } from "./art.js";
import { STEP_SECONDS, boost, newBattle, results, step, survivors } from "./battle.js";
import { hostView } from "./host-view.js";
import { randomRobot } from "./parts.js";
import { Pilot } from "./pilot.js";
import { hostName } from "./protocol.js";

const FEWEST_ROBOTS = 4;
const HOUSE_ROBOTS = ["Rusty", "Piston", "Dynamo", "Clank"].map((name) => `${name} (CPU)`);
const FAST_FORWARD = 8;
/** A tab in the background gets a timer about once a second. */
const LONGEST_TICK_SECONDS = 1.5;
const REPORT_MS = 300;
/** Each report goes to every phone, so in a crowd robots take turns. */
const REPORTS_AT_ONCE = 12;
const VICTORY_LAP_SECONDS = 2;

export class Host {
  /**
   * `code`, `phase`, `battle`, `plays` if the host has a robot, `solo` if nobody is waited for,
   * and `players`: each one's `name`, `parts` once built, and `unheard` since the host came back.
   */
  kept;
  arena = new Arena();
  pilot = null;
  fast = false;
  #game;
  #shell;
  #unreported = new Set();
  #timer;

  constructor(game, shell, kept) {
    [this.#game, this.#shell] = [game, shell];
    this.kept = { phase: kept.solo ? "build" : "lobby", players: [], ...kept };
  }

  get name() {
    return hostName(this.kept.code);
  }

  labelOf = (name) => (name === this.name ? "You" : name);

  async enter() {
    clearInterval(this.#timer);
    const answer = await this.#game.requestOnce("newgame");
    if (!answer) return this.#shell.quit();
    const isNew = answer.gameID !== this.kept.code;
    if (isNew && this.kept.code) {
      toast("The game closed while you were away. This is a new one", "info");
      Object.assign(this.kept, { phase: "lobby", players: [], battle: null });
    }
    this.kept.code = answer.gameID;
    this.pilot = new Pilot(this.#game, this.name, this.#shell.draw);
    if (isNew) this.pilot.reset();
    for (const player of this.kept.players) player.unheard = true;
    // Hearing the phase again, phones repeat what the host may have missed.
    this.#announce();
    this.pilot.repeat(this.kept.phase);
  }

  // --- The host's buttons ---

  change(changes = {}) {
    this.#shell.keep("host", Object.assign(this.kept, changes));
    this.#shell.draw();
  }

  openLobby() {
    this.#begin("lobby", { solo: false });
  }

  startBuilding() {
    this.pilot.reset();
    this.#begin("build", { players: this.kept.players.map((player) => ({ ...player, parts: null })) });
  }

  startBattle() {
    const players = this.kept.players.filter(({ parts, unheard }) => parts || !unheard);
    const entrants = players.map(({ name, parts }) => ({ name, parts: parts ?? randomRobot() }));
    if (this.kept.plays) entrants.push({ name: this.name, parts: this.pilot.design });
    for (const name of HOUSE_ROBOTS) {
      if (entrants.length >= FEWEST_ROBOTS || entrants.some((other) => other.name === name)) continue;
      entrants.push({ name, parts: randomRobot(), automatic: true });
    }
    this.fast = false;
    this.#begin("battle", { players, battle: newBattle(entrants) });
  }

  toggleFast() {
    this.fast = !this.fast;
    this.#shell.draw();
  }

  end() {
    clearInterval(this.#timer);
    // The relay has no request for ending a game, but starting another does it.
    this.#game.emit("newgame");
    this.#shell.quit();
  }

  #begin(phase, changes) {
    Object.assign(this.kept, { phase, ...changes });
    this.#announce();
  }

  #announce() {
    const { phase, battle } = this.kept;
    clearInterval(this.#timer);
    this.#game.emit("updateGameState", { gameState: phase });
    if (phase === "battle") this.#runBattle();
    if (phase === "results") this.#send("gameStats", { results: results(battle) });
    this.change();
  }

  // --- What the relay says ---

  onPhase() {}

  onJoin(name) {
    const { phase, battle } = this.kept;
    this.#heardFrom(name);
    const robot = this.#robotOf(name);
    if (robot) this.#unreported.add(robot);
    if (phase === "results") this.#send("gameStats", { results: results(battle) });
  }

  onLeave(name) {
    // A robot that is built stays, since its phone may only have gone to sleep.
    const player = this.#heardFrom(name);
    player.unheard = true;
    const stays = player.parts && this.kept.phase === "build";
    this.change({ players: this.kept.players.filter((other) => other !== player || stays) });
  }

  onMessage(message) {
    const { action, username, parts, behaviour } = message;
    const robot = this.#robotOf(username);
    if (robot && action === "useBoost") boost(this.kept.battle, robot);
    if (robot && action === "changeBehaviour") robot.behaviour = behaviour;
    const submits = action === "submitrobot" && this.kept.phase === "build";
    if (username === this.name) {
      this.pilot?.hear(message);
      if (submits && this.kept.solo) this.startBattle();
      return;
    }
    const player = this.#heardFrom(username);
    if (!submits) return;
    // Only the fields that the server has checked.
    const plain = ({ type, x, y, direction }) => ({ type, x, y, direction, health: 1 });
    player.parts = parts.map(plain);
    this.change();
  }

  #heardFrom(name) {
    const { players } = this.kept;
    if (!players.some((player) => player.name === name)) players.push({ name, unheard: true });
    const player = players.find((player) => player.name === name);
    if (player.unheard) {
      player.unheard = false;
      this.change();
    }
    return player;
  }

  #robotOf(name) {
    const { phase, battle } = this.kept;
    return phase === "battle" && battle.robots.find((robot) => robot.name === name);
  }

  #send(action, fields) {
    this.#game.emit("game-message", { action, ...fields });
  }

  // --- The battle ---

  #runBattle() {
    const { battle } = this.kept;
    const toldBoosts = new Map();
    spreadHues(battle.robots.map(({ name }) => name));
    let [lastTick, lastReport, owed] = [performance.now(), -Infinity, 0];
    this.#unreported = new Set(battle.robots);
    this.#timer = setInterval(() => {
      const now = performance.now();
      const elapsed = Math.min((now - lastTick) / 1000, LONGEST_TICK_SECONDS);
      lastTick = now;
      // Nobody can steer while the server is away, so the battle waits for it.
      if (!this.#game.socket.connected) return;
      owed += elapsed * (this.fast ? FAST_FORWARD : 1);
      for (; owed >= STEP_SECONDS; owed -= STEP_SECONDS) this.#step(battle);
      this.arena.paint(battle, this.labelOf);
      if (battle.time >= (battle.endsAt ?? Infinity)) this.#begin("results");
      else if (now - lastReport >= REPORT_MS) {
        lastReport = now;
        this.#report(battle, toldBoosts);
      }
    }, STEP_SECONDS * 1000);
  }

  #step(battle) {
    step(battle, (robot, place, lost) => {
      this.#unreported.add(robot);
      this.arena.showHarm(robot, place, lost);
    });
    if (survivors(battle).length <= 1) battle.endsAt ??= battle.time + VICTORY_LAP_SECONDS;
  }

  #report(battle, toldBoosts) {
    for (const robot of battle.robots) {
      if (toldBoosts.get(robot) !== robot.boosts) this.#unreported.add(robot);
    }
    for (const robot of [...this.#unreported].slice(0, REPORTS_AT_ONCE)) {
      const { name, parts, boosts } = robot;
      this.#unreported.delete(robot);
      toldBoosts.set(robot, boosts);
      this.#send("currentParts", { name, parts, hue: hues.get(name) });
      this.#send("currentBoosts", { name, boosts });
    }
    this.change();
  }

  view() {
    return hostView(this);
  }
}
