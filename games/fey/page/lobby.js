// The lobby as the server has told of it, and the room in which this player sits.

import { forgetInvitation, invitation, playerName, toast } from "../common/rumpus.js";

const FIRST_MAP = "2p_Thistle_Ford.map";
const MOST_LINES = 100;
const NEWS_MS = 1000;

export class Lobby {
  you = null;
  maps = [];
  matches = [];
  rooms = [];
  room = null;
  /** The latest first. */
  chat = [];
  invitedTo = invitation().room;
  wishes = { map: FIRST_MAP, faction: "Elves", turnSeconds: "" };
  #game;
  #draw;
  #refresh = null;
  /** A connection hears either one room or the lobby. */
  #isWatching = false;

  constructor(game, account, draw) {
    this.account = account;
    this.#game = game;
    this.#draw = draw;
    const on = (event, listener) => game.on(event, (data) => (listener(data), draw()));
    on("map list", (maps) => (this.maps = maps));
    on("game list", (matches) => (this.matches = matches));
    on("lobby data", ({ you, rooms }) => Object.assign(this, { you, rooms: Object.values(rooms) }));
    on("room data", ({ room }) => this.#show(room));
    on("chatmsg", (line) => (this.chat = [line, ...this.chat].slice(0, MOST_LINES)));
    on("launched room", (id) => this.#launched(id));
    on("kicked", (id) => {
      if (id !== this.room?.id) return;
      if (!this.isOwner) toast("The room closed, or its owner gave your seat away");
      this.#show(null);
    });
    for (const event of ["joined room", "left room", "player update"]) {
      on(event, ({ players }) => players && this.room && (this.room.players = players));
    }
    for (const event of ["created room", "joined room", "left room", "room destroyed"]) {
      game.on(event, () => (this.#refresh ??= setTimeout(() => this.#look(), NEWS_MS)));
    }
    addEventListener("focus", () => this.#look());
  }

  get isOwner() {
    return this.room?.owner === this.you;
  }

  get seat() {
    return this.room.players.findIndex(({ username }) => username === this.you);
  }

  async resume() {
    this.#game.emit("list maps");
    this.#isWatching = false;
    this.#look();
    const room = this.#game.recall("room");
    if (room && !this.invitedTo) await this.#settle(room);
  }

  #watch(id) {
    this.#isWatching = true;
    return this.#game.requestOnce("watch room", id);
  }

  #look() {
    this.#refresh = null;
    if (this.#isWatching) return;
    this.#game.emit("list games");
    this.#game.emit("join lobby");
  }

  #show(room) {
    const isSeated = room?.players.some(({ username }) => username === this.you);
    if (!isSeated || room.id !== this.room?.id) this.chat = [];
    this.room = isSeated ? room : null;
    this.#game.remember("room", this.room?.id);
    this.#isWatching = Boolean(isSeated);
    this.#look();
  }

  #launched(id) {
    this.#game.remember("room", undefined);
    location.hash = `game=${id}`;
  }

  get #nickname() {
    return this.account ? undefined : playerName();
  }

  wish(name, value) {
    this.wishes[name] = value;
    this.#draw();
  }

  /** Resolves to whether the room was opened. */
  async open() {
    const { map, turnSeconds } = this.wishes;
    const name = `${this.account ?? playerName()}’s game`;
    const order = { name, map, nickname: this.#nickname, turnSeconds: Number(turnSeconds) || null };
    if (!(await this.#game.request("create room", order))) return false;
    await this.#game.request("join lobby");
    return this.#settle(this.rooms.findLast(({ owner }) => owner === this.you).id);
  }

  async join(id) {
    const room = this.rooms.find((room) => String(room.id) === String(id));
    const hasSeat = room?.players.some(({ username }) => username === this.you);
    if (hasSeat || (await this.#game.request("join room", { id, nickname: this.#nickname }))) {
      await this.#settle(id);
    }
    this.decline();
  }

  decline() {
    this.invitedTo = undefined;
    forgetInvitation();
    this.#draw();
  }

  /** To sit down is to be ready. A reload may have cut that short, so `resume` comes here too. */
  async #settle(id) {
    this.#game.remember("room", id);
    await this.#watch(id);
    if (!this.room) return false;
    const { ready, faction = this.wishes.faction } = this.room.players[this.seat];
    if (ready) return true;
    await this.ask("set faction", { slot: this.seat, faction });
    return Boolean(await this.ask("ready", { ready: true }));
  }

  async playBots() {
    if (!(await this.open())) return;
    const faction = this.wishes.faction === "Elves" ? "Orcs" : "Elves";
    for (let seats = this.room.totalSlots - 1; seats > 0; seats--) {
      await this.ask("add anon to room", { bot: true });
    }
    await this.ask("set faction", { slot: 1, faction });
    await this.launch();
  }

  ask(event, fields) {
    return this.#game.request(event, { id: this.room?.id, ...fields });
  }

  launch() {
    return this.#game.request("launch room", this.room.id);
  }

  async leave() {
    await this.ask("leave room");
    this.#show(null);
    this.#draw();
  }

  say(msg) {
    return this.ask("chat", { id: this.room?.id ?? "lobby", msg, nickname: this.#nickname });
  }
}
