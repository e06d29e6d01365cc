// Real clients of the public protocol, which send any event from a form made from its schema.

import { toast } from "../play/common/notices.js";
import { connect, Disconnected, randomId } from "../play/common/socket.js";
import { use } from "./api.js";
import { argumentFields, jsonField } from "./fields.js";
import { moment } from "./format.js";
import { message } from "./history.js";
import { changing, h, redraw } from "./screen.js";
import { whenLoaded } from "./widgets.js";

const LOG_LENGTH = 100;
/** In the list of events, where no game's event can have this name. */
const OTHER = "disconnect";

/** They stay connected while the operator looks at other screens. */
const clients = new Set();
const draft = { game: null, token: randomId(), query: "" };
let clientsMade = 0;

export function disconnectAll() {
  for (const client of clients) client.remove();
}

export function playgroundScreen() {
  return [
    h("h2", "Playground"),
    whenLoaded(use("overview", {}, false), ({ services }) => newClientForm(services.map(({ name }) => name))),
    [...clients].reverse().map((client) => client.draw()),
  ];
}

function newClientForm(names) {
  draft.game ??= names[0];
  const edit = (field) => changing(({ target }) => (draft[field] = target.value));
  const input = (field, placeholder) => h("input", { value: draft[field], placeholder, oninput: edit(field) });
  const onsubmit = changing((event) => {
    event.preventDefault();
    clients.add(new Client(draft));
    draft.token = randomId();
  });
  const options = names.map((name) => h("option", { selected: name === draft.game }, name));
  return h(
    "form.card.stack",
    { onsubmit },
    h("p.muted.small", "Each client is a real player on this server. Connect several to play them against each other."),
    h(
      ".new-client",
      h("label", "Game", h("select", { onchange: edit("game") }, options)),
      h("label", "Player's token", input("token", "none: a guest")),
      h("label", "Query", input("query", "name=value&other=value")),
      h("button.primary", "Connect a client"),
    ),
  );
}

class Client {
  #name = `Client ${++clientsMade}`;
  #log = [];
  #logged = 0;
  #event = null;
  #otherEvent = "";
  /** By event, so that what was typed stays. */
  #forms = new Map([[OTHER, jsonField("Arguments", "[]")]]);
  #game;
  #socket;

  constructor({ game, token, query }) {
    this.#game = game;
    const options = { auth: token ? { token } : {}, query: Object.fromEntries(new URLSearchParams(query)) };
    this.#socket = connect(`/${game}`, options)
      .on("connect", () => this.#note("socket", "connected"))
      .on("disconnect", (reason) => this.#note("socket", `disconnected: ${reason}`))
      .on("connect_error", (error) => this.#note("socket", `refused: ${error.message}`))
      .onAny((event, ...values) => this.#note("event", event, values.filter((value) => typeof value !== "function")));
  }

  remove() {
    this.#socket.close();
    clients.delete(this);
  }

  draw() {
    const socket = this.#socket;
    const toggle = () => (socket.connected ? socket.close() : socket.open());
    const line = (item) => message(`${this.#name} ${item.number}`, item, moment(item.time), item.kind === "request" && "incoming");
    return h(
      "section.card.stack",
      { key: this.#name, "aria-label": this.#name },
      h(
        ".row",
        h("h3", `${this.#name} · ${this.#game}`),
        h("span.badge", { class: socket.connected ? "good" : "bad" }, socket.connected ? "connected" : "offline"),
        h("span.grow"),
        h("button.small", { onclick: toggle }, socket.connected ? "Disconnect" : "Reconnect"),
        h("button.small", { onclick: changing(() => this.remove()) }, "Remove"),
      ),
      h(
        ".pair",
        h("div", whenLoaded(use("schema", { game: this.#game }, false), (schema) => this.#form(schema))),
        h("ul.messages.log", { "aria-label": "Messages, the latest first", tabindex: 0 }, this.#log.map(line)),
      ),
    );
  }

  #form(schema) {
    const requests = schema.properties.clientToServer.properties;
    const event = (this.#event ??= Object.keys(requests)[0] ?? OTHER);
    if (!this.#forms.has(event)) this.#forms.set(event, argumentFields(requests[event], schema.$defs));
    const fields = this.#forms.get(event);
    const option = (value, text = value) => h("option", { value, selected: value === event }, text);
    const onchange = changing(({ target }) => (this.#event = target.value));
    const onsubmit = (submission) => {
      submission.preventDefault();
      this.#send(event === OTHER ? this.#otherEvent : event, fields);
    };
    const oninput = ({ target }) => (this.#otherEvent = target.value);
    return h(
      "form.stack",
      { onsubmit },
      h(
        "label",
        "Event",
        h("select", { onchange }, Object.keys(requests).map((name) => option(name)), option(OTHER, "Another event…")),
      ),
      event === OTHER
        ? h("label", "Name", h("input", { value: this.#otherEvent, oninput }))
        : h("p.muted.small", withCode(requests[event].description ?? "")),
      h(".fields", { key: event }, fields.draw()),
      h("button.primary", { disabled: !this.#socket.connected }, "Send"),
    );
  }

  async #send(event, fields) {
    try {
      const values = fields.read();
      if (!Array.isArray(values)) throw new Error("The arguments must be a JSON array");
      const asked = this.#socket.askOnce(event, ...values);
      this.#note("request", event, values);
      const answer = await asked;
      this.#note("answer", event, answer === undefined ? [] : [answer]);
    } catch (error) {
      if (!(error instanceof Disconnected)) toast(error.message);
    }
  }

  #note(kind, name, values = []) {
    this.#log.unshift({ kind, name, values, number: this.#logged++, time: Date.now() });
    this.#log.length = Math.min(this.#log.length, LOG_LENGTH);
    if (location.hash.includes("playground")) redraw();
  }
}

/** A docstring, with what it has in backquotes as code. */
function withCode(text) {
  return text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));
}
