// What the server has said so far, and what can be asked of it. It speaks the classic dialect.

import { addBot, deadlineIn, forgetInvitation, openGame, playerName } from "../common/rumpus.js";
import { BLANK } from "./cards.js";

const SOLO_BOTS = 3;
const SOLO_OPTIONS = { channelName: "Bot party", maxPoints: 3, isPrivate: true };
const PROMPT = /^Pick the answer in (\w+) place$/;

export class Session {
  me = null;
  lobby = null;
  table = null;
  /** Whether it is on its way to the lobby or to a seat. */
  busy = false;
  /** Places in the hand. They run ahead of the server, so that quick clicks all count. */
  selection = [];
  clock = { deadline: null, total: 0 };
  /** The place that the judge is to award next, in a game with several. */
  place = null;
  #unanswered = 0;
  #awaitsBots = false;

  constructor(draw) {
    this.draw = draw;
    const game = (this.game = openGame({ resume: () => this.#resume() }));
    this.busy = Boolean(game.recall("name"));
    game.on("playerCreated", ({ player }) => (this.me = player));
    game.on("updateLobby", ({ lobby }) => {
      this.lobby = lobby;
      draw();
    });
    game.on("updateChannel", ({ channel }) => this.#onTable(channel));
    game.on("success", (text) => this.#note({ news: [...this.round.news, text] }));
    game.on("chat/message", ({ isSystem, message }) => {
      if (isSystem) this.place = PROMPT.exec(decodeURI(message))?.[1] ?? this.place;
    });
  }

  get isInLobby() {
    return Boolean(this.me && this.lobby) && !this.busy;
  }

  get entry() {
    return this.table.players.find(({ id }) => id === this.me.id);
  }

  get judge() {
    return this.table.players.find(({ isGameMaster }) => isGameMaster);
  }

  get isAdmin() {
    return this.table.admin.id === this.me.id;
  }

  get blanks() {
    return this.table.deckQuestion.text.split(BLANK).length - 1;
  }

  /** What no view repeats, kept over a reload: awards, the ids of my cards, the places I gave. */
  get round() {
    return { news: [], hand: [], places: {}, ...this.game.recall("round") };
  }

  #note(changes) {
    this.game.remember("round", { ...this.round, ...changes });
  }

  #onTable(update) {
    const before = this.table;
    if (!before && !update.players) return;
    const { id, currentStatus: status, timer, players } = (this.table = { ...before, ...update });
    if (id !== this.game.recall("channel")) this.game.remember("round", undefined);
    this.game.remember("channel", id);
    const isNewPhase = status !== before?.currentStatus;
    const total = Math.max(timer, isNewPhase ? 0 : this.clock.total);
    this.clock = { deadline: deadlineIn(timer || null), total };
    if (isNewPhase || !this.#unanswered) this.selection = this.entry.answers;
    if (status !== "JUDGING_CARD") this.place = null;
    if (status === "PLAYING_CARD") {
      this.game.remember("round", { hand: this.entry.hand.map((card) => card.id) });
    }
    if (this.#awaitsBots && players.length > SOLO_BOTS) this.deal();
    this.draw();
    // On a phone, the hand may have taken the reader far from the question.
    if (isNewPhase && !document.activeElement.matches("input")) scrollTo(0, 0);
  }

  // --- Coming and going ---

  async #resume() {
    const [name, channel] = [this.game.recall("name"), this.game.recall("channel")];
    if (!name) return;
    const isNamed = await this.game.request("createPlayer", name);
    if (!(isNamed && channel && (await this.game.request("gotoChannel", channel)))) {
      this.#forgetTable();
    }
    if (!isNamed) {
      this.me = null;
      this.game.remember("name", undefined);
    }
    this.busy = false;
    this.draw();
  }

  #forgetTable() {
    this.table = null;
    this.#awaitsBots = false;
    this.game.remember("channel", undefined);
  }

  /** Takes a name if it has none, and then does `next`. */
  async enter(next = () => {}) {
    if (this.busy) return;
    this.busy = !this.me;
    this.draw();
    try {
      const name = playerName().replace(/\s+/g, "_");
      if (this.me || (await this.game.requestOnce("createPlayer", name))) {
        this.game.remember("name", this.me.name);
        await next();
      }
    } finally {
      this.busy = false;
      this.draw();
    }
  }

  create(opts) {
    return this.game.requestOnce("createChannel", { opts });
  }

  join(channel) {
    forgetInvitation();
    return this.game.requestOnce("gotoChannel", channel);
  }

  async playBots() {
    if (!(await this.create(SOLO_OPTIONS))) return;
    this.#awaitsBots = true;
    const invitation = { channel: this.game.recall("channel") };
    for (let count = 0; count < SOLO_BOTS && this.#awaitsBots; count++) {
      if (!(await addBot(invitation))) this.#awaitsBots = false;
    }
  }

  /** The protocol has no request for this: a player leaves by hanging up. */
  leave() {
    this.#forgetTable();
    this.busy = true;
    this.game.socket.close();
    this.game.socket.open();
    this.draw();
  }

  // --- Playing ---

  deal() {
    this.#awaitsBots = false;
    this.game.requestOnce("nextRound");
  }

  /** Adds a card to the selection or takes it out. With no blank left, it replaces the last. */
  async toggle(place) {
    const others = this.selection.filter((chosen) => chosen !== place);
    const wasChosen = others.length < this.selection.length;
    this.selection = wasChosen ? others : [...others.slice(0, this.blanks - 1), place];
    this.#unanswered++;
    this.draw();
    try {
      await this.game.requestOnce("selectedAnswers", this.selection);
    } finally {
      if (--this.#unanswered === 0 && this.table) this.selection = this.entry.answers;
      this.draw();
    }
  }

  async pick(carrier) {
    const { place } = this;
    if ((await this.game.requestOnce("selectedJudgment", carrier.id)) && place) {
      this.#note({ places: { ...this.round.places, [carrier.hand[0].id]: place } });
      this.draw();
    }
  }
}
