// One match. Its events are played one after another, and then `initdata` sets every figure right.

import { addBot, deadlineIn } from "../common/rumpus.js";
import { Position, hexOf } from "./position.js";
import { nameOf } from "./words.js";

const STEP_MS = 110;
const SWING_MS = 330;
const BOT_CHECK_MS = 10_000;
/** `victory` follows the `initdata` of a finished match, which needs no bot. */
const BOT_DELAY_MS = 200;
const MOST_LINES = 40;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

export class Match {
  position = null;
  winner = null;
  isMissing = false;
  deadline = null;
  /** The latest first. */
  log = [];
  /** The blow that is being shown. */
  swing = null;
  #game;
  #token;
  #draw;
  #queue = Promise.resolve();
  #unfinished = 0;
  #count = 0;
  #isLooking = false;
  /** From a new connection until its first `initdata`, events may not fit the position. */
  #isStale = true;
  #calledBots = new Set();

  constructor(game, id, token, draw) {
    this.id = id;
    this.#game = game;
    this.#token = token;
    this.#draw = draw;
    game.on("no game", () => ((this.isMissing = true), draw()));
    game.on("gamedata", (data) => (this.position ??= new Position(data)));
    game.on("victory", ({ alliance }) => this.#play(() => (this.winner = alliance)));
    game.on("initdata", (view) => {
      this.#isLooking = this.#isStale = false;
      this.deadline = deadlineIn(view.clock?.secondsLeft);
      this.#play(() => this.position.load(view));
      setTimeout(() => this.#callBots(view), BOT_DELAY_MS);
    });
    const shows = {
      moved: this.#showMove,
      created: this.#showRecruit,
      newTurn: this.#showTurn,
      leveledup: () => {},
      resigned: ({ team }) => this.#note(team, `${nameOf(this.player(team))} resigns.`),
    };
    for (const [event, show] of Object.entries(shows)) {
      game.on(event, (data) => {
        if (this.#isStale) return;
        this.#play(() => show.call(this, data));
        this.#look();
      });
    }
    setInterval(() => {
      this.#calledBots.clear();
      if (!this.winner && this.view && this.player(this.view.activeTeam).bot) this.#look();
    }, BOT_CHECK_MS);
  }

  get view() {
    return this.position?.view;
  }

  get team() {
    return this.view.player?.team;
  }

  get isMyTurn() {
    return !this.winner && this.view.activeTeam === this.team;
  }

  get isBusy() {
    return this.#unfinished > 0;
  }

  player(team) {
    return this.view.players.find((player) => player.team === team);
  }

  async resume() {
    const gameId = this.id;
    this.#isLooking = this.#isStale = true;
    if (this.#token) await this.#game.request("anon auth", { gameId, anonToken: this.#token });
    if (!this.position && !(await this.#game.request("gamedata", { gameId }))) return;
    await this.#game.request("alldata", { gameId });
  }

  async order(event, fields) {
    this.#unfinished++;
    this.#draw();
    try {
      await this.#game.request(event, { gameId: this.id, ...fields });
    } finally {
      this.#unfinished--;
      this.#draw();
    }
  }

  #look() {
    this.#isLooking ||= this.#game.emit("alldata", { gameId: this.id });
  }

  /** A bot goes home when nobody is there, so the host's page sends for one whenever it is gone. */
  #callBots({ players }) {
    for (const { bot, anonToken: token, resigned } of players) {
      if (!bot || !token || resigned || this.winner || this.#calledBots.has(token)) continue;
      this.#calledBots.add(token);
      addBot({ game: this.id, token });
    }
  }

  #play(show) {
    this.#unfinished++;
    this.#queue = this.#queue
      .then(show)
      .catch(reportError)
      .then(() => {
        this.#unfinished--;
        this.#draw();
      });
  }

  /** It hurries when it has fallen behind. */
  async #pause(milliseconds) {
    if (stillness.matches || document.hidden) return;
    this.#draw();
    await new Promise((resolve) => setTimeout(resolve, milliseconds / Math.max(1, this.#unfinished / 5)));
  }

  #note(team, text) {
    this.log = [{ key: this.#count++, team, text }, ...this.log].slice(0, MOST_LINES);
  }

  #title(unit) {
    return this.position.kind(unit).name;
  }

  #showTurn({ activeTeam, timeOfDay }) {
    Object.assign(this.view, { activeTeam, timeOfDay });
  }

  #showRecruit(unit) {
    if (unit.type) this.#note(unit.team, `${this.#title(this.position.put(unit))} is recruited.`);
  }

  async #showMove({ path = [], unit: appearing, revealedUnits = [], capture, combat, moveCost }) {
    const { position } = this;
    const steps = path.filter((step) => "x" in step);
    if (!steps.length) return;
    const start = hexOf(steps[0]);
    const unit = appearing ? position.identify({ ...appearing, ...steps[0] }) : position.units.get(start);
    if (!unit) return;
    // On its way it holds no hex, since it may pass through a friend.
    if (!appearing) position.units.delete(start);
    position.units.set("walking", unit);
    for (const { x, y } of steps.slice(1)) {
      Object.assign(unit, { x, y });
      await this.#pause(STEP_MS);
    }
    position.units.delete("walking");
    if (path.at(-1).hidden) return this.#note(unit.team, `${this.#title(unit)} slips into the forest.`);
    position.units.set(hexOf(unit), unit);
    unit.moveLeft = capture || combat ? 0 : unit.moveLeft - (moveCost ?? 0);
    for (const lurker of revealedUnits) {
      position.put(lurker, position.units.get(hexOf(lurker))?.id);
      this.#note(lurker.team, `Ambush! ${this.#title(lurker)} steps out of hiding.`);
    }
    if (capture) {
      this.view.villages[hexOf(unit)] = unit.team;
      this.#note(unit.team, `${this.#title(unit)} takes a village.`);
    }
    if (combat) await this.#showFight(unit, position.units.get(hexOf(combat.defender)), combat);
  }

  async #showFight(attacker, defender, { record, xp }) {
    const before = [attacker.hp, defender.hp];
    attacker.hasAttacked = true;
    for (const { offense, damage } of record) {
      const [from, to] = offense ? [attacker, defender] : [defender, attacker];
      to.hp = Math.max(0, to.hp - (damage ?? 0));
      this.swing = { key: this.#count++, from, to, damage };
      await this.#pause(SWING_MS);
    }
    this.swing = null;
    const tally = `deals ${before[1] - defender.hp}, takes ${before[0] - attacker.hp}`;
    this.#note(attacker.team, `${this.#title(attacker)} attacks ${this.#title(defender)}: ${tally}.`);
    for (const [unit, total] of [[attacker, xp.offense], [defender, xp.defense]]) {
      if (!unit.hp) {
        this.position.units.delete(hexOf(unit));
        this.#note(unit.team, `${this.#title(unit)} falls.`);
      } else if (total >= this.position.figure(unit, "maxXp")) {
        this.#note(unit.team, `${this.#title(unit)} gains a level!`);
      }
    }
  }
}
