// The chat. The server keeps none of it, so it starts empty after a reload.

import { h, messageForm } from "../common/rumpus.js";

const MOST_LINES = 100;

export class Chat {
  #game;
  /** The latest first. The style turns them round, which keeps the list scrolled to its end. */
  #lines = [];
  #count = 0;

  constructor(game, draw) {
    this.#game = game;
    game.on("chat/message", (line) => {
      const decoded = { ...line, message: decodeURI(line.message), key: this.#count++ };
      this.#lines = [decoded, ...this.#lines].slice(0, MOST_LINES);
      draw();
    });
  }

  /** What somebody else said last, for screens on which the chat is out of sight. */
  latest() {
    const line = this.#lines.find(({ player, isPlayer }) => player && !isPlayer);
    const onclick = () => document.querySelector(".chat input").focus();
    return h("button.quiet.latest", { onclick }, h("span", line ? words(line) : "Say something…"));
  }

  view() {
    return h(
      "section.card.chat",
      h(".row.spread", h("h3", "Chat"), h("span.muted.small", "To whisper: /mp name …")),
      h(
        ".lines",
        { role: "log", tabindex: 0, "aria-label": "Chat" },
        this.#lines.map((line) => h("p", { key: line.key, class: line.isSystem && "muted" }, words(line))),
      ),
      messageForm(500, (text) => this.#game.request("chat/message", text)),
    );
  }
}

function words({ player, isPrivate, isPlayer, message }) {
  const whisper = isPrivate && h("i", isPlayer ? ` whispers to ${isPrivate.name}` : " whispers");
  return [player && [h("b.speaker", player), whisper, ": "], h("bdi", message)];
}
