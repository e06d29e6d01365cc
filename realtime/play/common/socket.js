// A small Socket.IO client (protocol 5 on Engine.IO 4) over one WebSocket. It touches no DOM.

const CONNECT = 0, DISCONNECT = 1, EVENT = 2, ACK = 3, CONNECT_ERROR = 4, BINARY_OFFSET = 3;
const PACKET = /^4(\d)(?:(\d+)-)?(?:\/[^,]*,?)?(\d+)?(.*)$/s;
const OPENING_MS = 10_000;
const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 3000;

/** A request that will not be repeated lost its connection. It may or may not have acted. */
export class Disconnected extends Error {}

/** 128 random bits in hexadecimal. Unlike `randomUUID`, this also works over plain HTTP. */
export function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * Joins `namespace`, and joins it again whenever the connection is lost.
 *
 * `auth` is an object, or a function that gives one for each attempt. `resume` is awaited after
 * each join, before unanswered requests are repeated.
 */
export function connect(namespace, options = {}) {
  return new Socket(namespace, options);
}

class Socket {
  connected = false;
  #namespace;
  #options;
  #listeners = new Map();
  #anyListeners = new Set();
  /** Unanswered requests by acknowledgement id, oldest first. */
  #requests = new Map();
  #nextId = 0;
  #webSocket = null;
  #handshake = null;
  #hasToken = false;
  #resuming = false;
  #failures = 0;
  /** The deadline of a connection, or the pause before the next one. */
  #timer;
  #incomplete = null;

  constructor(namespace, options) {
    this.#namespace = namespace;
    this.#options = options;
    this.open();
  }

  /** Besides the server's events: `connect`, `disconnect(reason, willRetry)`, `connect_error`. */
  on(event, listener) {
    if (!this.#listeners.has(event)) this.#listeners.set(event, new Set());
    this.#listeners.get(event).add(listener);
    return this;
  }

  off(event, listener) {
    this.#listeners.get(event)?.delete(listener);
    return this;
  }

  /** Hears each of the server's events as `(event, ...args)`. */
  onAny(listener) {
    this.#anyListeners.add(listener);
    return this;
  }

  /** Sends an event if connected, and says whether it did. */
  emit(event, ...args) {
    return this.connected && this.#send(EVENT, "", [event, ...args]);
  }

  /**
   * Resolves to the acknowledgement. With a token, the request is repeated under one `$rid` until
   * it is answered, and acts once. Without one, or from `resume`, this is `askOnce`.
   */
  ask(event, ...args) {
    if (this.#resuming || !(this.#hasToken ||= Boolean(this.#auth().token))) {
      return this.askOnce(event, ...args);
    }
    return this.#request([event, ...args, { $rid: randomId() }], true);
  }

  /** Resolves to the acknowledgement, or rejects with `Disconnected`. */
  askOnce(event, ...args) {
    return this.#request([event, ...args], false);
  }

  /** Connects now, unless a connection is open or on its way. */
  open() {
    if (this.#webSocket) return;
    const url = new URL(this.#options.path ?? "../../socket.io/", import.meta.url);
    url.protocol = url.protocol.replace("http", "ws");
    url.search = new URLSearchParams({ ...this.#options.query, EIO: 4, transport: "websocket" });
    this.#webSocket = Object.assign(new WebSocket(url), {
      binaryType: "arraybuffer",
      onmessage: ({ data }) => this.#receive(data),
      onclose: () => this.#lose("transport close", true),
    });
    this.#expectWithin(OPENING_MS);
  }

  /** Disconnects until `open` is called. */
  close() {
    if (this.connected) this.#send(DISCONNECT);
    this.#lose("io client disconnect", false);
  }

  #auth() {
    const { auth = {} } = this.#options;
    return typeof auth === "function" ? auth() : auth;
  }

  #request(data, repeats) {
    return new Promise((resolve, reject) => {
      const request = { id: this.#nextId++, data, repeats, resolve, reject };
      if (!repeats && !this.#webSocket) return reject(new Disconnected("Not connected"));
      this.#requests.set(request.id, request);
      if (this.connected) this.#sendRequest(request);
    });
  }

  #sendRequest(request) {
    if (!this.#send(EVENT, request.id, request.data)) {
      this.#answer(request.id, { error: "That is too large to send" });
    }
  }

  #answer(id, value) {
    this.#requests.get(id)?.resolve(value);
    this.#requests.delete(id);
  }

  #send(type, id = "", data = undefined) {
    const attachments = [];
    const json = JSON.stringify(data, (_, value) =>
      value instanceof ArrayBuffer || ArrayBuffer.isView(value)
        ? { _placeholder: true, num: attachments.push(value) - 1 }
        : value,
    );
    const head = attachments.length ? `${type + BINARY_OFFSET}${attachments.length}-` : type;
    const namespace = this.#namespace === "/" ? "" : `${this.#namespace},`;
    const frames = [`4${head}${namespace}${id}${json ?? ""}`, ...attachments];
    // The server would hang up on it, and again on each repeat.
    const bytesOf = (frame) => frame.byteLength ?? new TextEncoder().encode(frame).length;
    if (frames.some((frame) => bytesOf(frame) > this.#handshake.maxPayload)) return false;
    // A closing socket complains in the console. Its `close` event is on the way.
    if (this.#webSocket.readyState === WebSocket.OPEN) {
      for (const frame of frames) this.#webSocket.send(frame);
    }
    return true;
  }

  #receive(frame) {
    if (frame[0] === "0") this.#handshake = JSON.parse(frame.slice(1));
    this.#expectWithin(this.#handshake.pingInterval + this.#handshake.pingTimeout);
    if (typeof frame !== "string") this.#assemble(frame);
    else if (frame[0] === "0") this.#send(CONNECT, "", this.#auth());
    else if (frame[0] === "1") this.#lose("transport close", true);
    else if (frame[0] === "2") this.#webSocket.send("3");
    else if (frame[0] === "4") {
      const [, type, count, id, json] = PACKET.exec(frame);
      if (count) this.#incomplete = { type: type - BINARY_OFFSET, count, id, json, buffers: [] };
      else this.#take(Number(type), id, json && JSON.parse(json));
    }
  }

  #assemble(buffer) {
    const { type, count, id, json, buffers } = this.#incomplete;
    if (buffers.push(buffer) < count) return;
    const attach = (_, value) => (value?._placeholder === true ? buffers[value.num] : value);
    this.#take(type, id, JSON.parse(json, attach));
  }

  #take(type, id, data) {
    if (type === CONNECT) this.#join();
    else if (type === DISCONNECT) this.#lose("io server disconnect", false);
    else if (type === ACK) this.#answer(Number(id), data[0]);
    else if (type === CONNECT_ERROR) {
      this.#lose("refused", false);
      this.#fire("connect_error", new Error(data.message));
    } else if (type === EVENT) {
      const asker = this.#webSocket;
      const reply = (...values) => asker === this.#webSocket && this.#send(ACK, id, values);
      const [event, ...args] = id ? [...data, reply] : data;
      for (const listener of this.#anyListeners) listener(event, ...args);
      this.#fire(event, ...args);
    }
  }

  async #join() {
    const webSocket = this.#webSocket;
    const waiting = [...this.#requests.values()];
    this.connected = this.#resuming = true;
    this.#failures = 0;
    try {
      this.#fire("connect");
      if (this.#options.resume) await this.#options.resume(this);
    } catch (error) {
      if (!(error instanceof Disconnected)) reportError(error);
    }
    if (webSocket !== this.#webSocket) return;
    this.#resuming = false;
    for (const request of waiting) this.#sendRequest(request);
  }

  #expectWithin(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#lose("ping timeout", true), milliseconds);
  }

  #lose(reason, willRetry) {
    clearTimeout(this.#timer);
    if (this.#webSocket) Object.assign(this.#webSocket, { onmessage: null, onclose: null }).close();
    this.#webSocket = null;
    this.connected = this.#resuming = false;
    for (const { id, repeats, reject } of this.#requests.values()) {
      if (repeats && willRetry) continue;
      this.#requests.delete(id);
      reject(new Disconnected(reason));
    }
    if (willRetry) {
      // Chance spreads out the crowd that returns after a restart.
      const pause = Math.min(FIRST_PAUSE_MS * 1.5 ** this.#failures++, LONGEST_PAUSE_MS);
      this.#timer = setTimeout(() => this.open(), pause * (0.5 + Math.random() / 2));
    }
    this.#fire("disconnect", reason, willRetry);
  }

  #fire(event, ...args) {
    for (const listener of [...(this.#listeners.get(event) ?? [])]) listener(...args);
  }
}
