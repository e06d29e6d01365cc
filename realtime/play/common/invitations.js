// Bringing in friends and bots. An invitation is a few strings, such as `{ code }`.

import { h } from "./dom.js";
import { toast } from "./notices.js";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const LOOPBACK_NOTE =
  "This address works only on this computer. For other devices, serve with --host 0.0.0.0 and " +
  "open this page by the computer’s network address.";

/** The invitation by which this page was opened: empty if there was none. */
export function invitation() {
  return Object.fromEntries(new URLSearchParams(location.search));
}

/** Takes it out of the address bar, so that a reload does not follow it again. */
export function forgetInvitation() {
  history.replaceState(null, "", location.pathname);
}

/** A secret goes in a fragment, such as "#key=…", which browsers send to no server. */
export function invitationLink(fields) {
  const end = typeof fields === "string" ? fields : `?${new URLSearchParams(fields)}`;
  return new URL(location.pathname + end, location.href).href;
}

/** The link, with a button to copy it and a way to try it as a second player. */
export function invitationBox(fields, label = "Invitation link") {
  const link = invitationLink(fields);
  const select = ({ target }) => target.select();
  return h(
    ".invitation",
    h("label", label, h("input", { readonly: true, value: link, onfocus: select })),
    h("button", { type: "button", onclick: copy }, "Copy"),
    // Without an opener, the new tab does not inherit this one's token.
    h("a.button", { href: link, target: "_blank", rel: "noopener" }, "Open in a new tab"),
    LOOPBACK.test(location.hostname) && h("p.muted.small", LOOPBACK_NOTE),
  );
}

function copy({ currentTarget: button }) {
  button.parentElement.querySelector("input").select();
  // `navigator.clipboard` does not exist over plain HTTP, as at a party on a home network.
  if (document.execCommand("copy")) toast("Link copied", "info");
}

export function hasBot() {
  return fetch("bot")
    .then(async (response) => (await response.json()).available)
    .catch(() => false);
}

/** Asks the server to send one of the game's bots, and resolves to whether it did. */
export async function addBot(fields = {}) {
  const request = { method: "POST", body: JSON.stringify(fields) };
  const { error } = await fetch("bot", request)
    .then((response) => response.json())
    .catch(() => ({ error: "The server could not add a bot" }));
  if (error) toast(error);
  return !error;
}

export function botButton(fields, label = "Add a bot") {
  return h("button", { type: "button", onclick: () => addBot(fields) }, label);
}
