// A page's connection to its game: the token, the banner while away, and refusals as toasts.

import { h } from "./dom.js";
import { openIdentity } from "./identity.js";
import { banner, toast } from "./notices.js";
import { Disconnected, connect } from "./socket.js";

// A request that is cut off ends its caller quietly: the banner has said why.
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Disconnected) event.preventDefault();
});

/** Connects to the game whose page this is. docs/pages.md lists the options. */
export function openGame({
  name = new URL(".", location.href).pathname.split("/").at(-2),
  lasting = false,
  byCookie = false,
  auth = () => ({}),
  resume = () => {},
  refusalIn = (answer) => answer?.error,
} = {}) {
  const { token, recall, remember } = openIdentity(name, lasting);
  const socket = connect(`/${name}`, {
    auth: () => ({ ...auth({ recall }), ...(!byCookie && { token }) }),
    resume: () => resume(game),
  });
  showConnection(socket);

  function unlessRefused(answer) {
    const reason = refusalIn(answer);
    if (reason) toast(reason);
    return reason ? null : (answer ?? {});
  }

  const game = {
    socket,
    recall,
    remember,
    on: (event, listener) => socket.on(event, listener),
    emit: (event, ...args) => socket.emit(event, ...args),
    request: (event, ...args) => socket.ask(event, ...args).then(unlessRefused),
    requestOnce: (event, ...args) => socket.askOnce(event, ...args).then(unlessRefused),
  };
  return game;
}

function showConnection(socket) {
  const again = h("button.small", { onclick: () => socket.open() }, "Connect again");
  let retrying = false;
  socket.on("connect", () => {
    retrying = false;
    banner();
  });
  socket.on("disconnect", (reason, willRetry) => {
    retrying = willRetry;
    if (willRetry) banner(h("span.spinner"), "Connection lost. Reconnecting…");
    else if (reason === "io server disconnect") banner("The server closed this connection.", again);
    else banner();
  });
  socket.on("connect_error", ({ message }) => banner(message, again));
  const hurry = () => retrying && socket.open();
  addEventListener("online", hurry);
  document.addEventListener("visibilitychange", hurry);
}
