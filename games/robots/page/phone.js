// A player. The name is the only identity, so coming back is joining again.

import { forgetInvitation, h, toast } from "../common/rumpus.js";
import { Pilot } from "./pilot.js";
import { isHost } from "./protocol.js";
import { resultsView } from "./results.js";

/** The server needs up to ten seconds to find that the name's last connection is dead. */
const NAME_ATTEMPTS = 15;
const ATTEMPT_PAUSE_MS = 1000;

export class Phone {
  #game;
  #shell;
  /** `code` and `name`, and once joined the `phase`. */
  #kept;
  #pilot;
  #results = null;

  constructor(game, shell, kept) {
    [this.#game, this.#shell, this.#kept] = [game, shell, kept];
    this.#pilot = new Pilot(game, kept.name, shell.draw);
  }

  async enter() {
    const { code, name, phase } = this.#kept;
    const join = () => this.#game.socket.askOnce("joingame", { gameID: code, username: name });
    let answer = await join();
    for (let left = NAME_ATTEMPTS; phase && left && answer.error === "Username taken"; left--) {
      await new Promise((resolve) => setTimeout(resolve, ATTEMPT_PAUSE_MS));
      answer = await join();
    }
    if (answer.error) {
      toast(answer.error === "Invalid game id" ? `There is no game ${code}` : answer.error);
      return this.#shell.quit();
    }
    forgetInvitation();
    if (!phase) this.#pilot.reset();
    this.onPhase(answer.gameState);
  }

  onPhase(phase) {
    if (phase === this.#kept.phase) {
      // One of us has been away, and the relay keeps no history.
      this.#game.emit("game-message", { action: "here" });
      this.#pilot.repeat(phase);
    } else if (phase === "build" || phase === "lobby") {
      this.#results = null;
      this.#pilot.reset();
    }
    this.#shell.keep("phone", Object.assign(this.#kept, { phase }));
    this.#shell.draw();
  }

  onMessage(message) {
    this.#pilot.hear(message);
    if (message.action !== "gameStats") return;
    this.#results = message.results;
    this.#shell.draw();
  }

  onJoin() {}

  onLeave(name) {
    if (!isHost(name)) return;
    toast("The host ended the game", "info");
    this.#shell.quit();
  }

  #leave() {
    // The relay has no request for leaving.
    this.#shell.quit();
    this.#game.socket.close();
    this.#game.socket.open();
  }

  view() {
    const { code, name } = this.#kept;
    return h(
      ".narrow.stack.phone",
      h(
        ".row",
        h("span.name.grow", name),
        h("span.badge", `Game ${code}`),
        h("button.quiet.small", { onclick: () => this.#leave() }, "Leave"),
      ),
      this.#phaseView(),
    );
  }

  #phaseView() {
    const { phase, name } = this.#kept;
    if (phase === "build") return this.#pilot.builder();
    if (phase === "battle") return this.#pilot.controls({ picture: true });
    if (phase === "results" && this.#results) {
      return resultsView(this.#results, name, (other) => (isHost(other) ? "The host" : other));
    }
    const note = h("p.muted", "When the host starts a round, you build your robot here.");
    return h(".card.stack.centered", h("h2", phase ? "You’re in!" : "Joining…"), note);
  }
}
