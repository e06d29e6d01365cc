// Toasts, and the banner about the connection.

import { create, h, render } from "./dom.js";

const TOAST_MS = 4500;
const MOST_TOASTS = 3;

const bannerArea = create(h(".banner-area", { role: "status" }));
const toastArea = create(h(".toast-area", { "aria-live": "polite" }));
document.body.append(bannerArea, toastArea);

/** The timer of each text that is showing, and its kind. */
const toasts = new Map();

/** Shows `text` for a moment. `kind` is "error" or "info". A repeat prolongs the first. */
export function toast(text, kind = "error") {
  clearTimeout(toasts.get(text)?.timer);
  const dismiss = () => {
    toasts.delete(text);
    drawToasts();
  };
  toasts.set(text, { kind, timer: setTimeout(dismiss, TOAST_MS) });
  drawToasts();
}

function drawToasts() {
  const latest = [...toasts].slice(-MOST_TOASTS);
  render(toastArea, latest.map(([text, { kind }]) => h("p.toast", { key: text, class: kind }, text)));
}

/** Shows `children` at the top until the next call. With none, the banner goes. */
export function banner(...children) {
  render(bannerArea, children.length > 0 && h(".banner", ...children));
}
