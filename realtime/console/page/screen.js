// The whole page is one function of what is known. It is drawn again whenever that changes.

import { render } from "../play/common/dom.js";

export { h } from "../play/common/dom.js";

let describe;
let scheduled = false;
let kept = new Map();
let keptBefore = kept;

export function show(description) {
  describe = description;
  redraw();
}

export function redraw() {
  if (scheduled) return;
  scheduled = true;
  queueMicrotask(() => {
    scheduled = false;
    [keptBefore, kept] = [kept, new Map()];
    render(document.getElementById("console"), describe());
    for (const [key, value] of keptBefore) if (!kept.has(key)) value.forget?.();
  });
}

/** What `make` gave, for as long as each drawing asks for `key`. Then its `forget` is called. */
export function keep(key, make) {
  if (!kept.has(key)) kept.set(key, keptBefore.get(key) ?? make());
  return kept.get(key);
}

/** An event handler that changes something on show. */
export function changing(change) {
  return (event) => {
    change(event);
    redraw();
  };
}

/** The address of a screen, such as `#view=game&id=utl/3`. */
export function linkTo(view, fields = {}) {
  return `#${new URLSearchParams({ view, ...fields })}`.replaceAll("%2F", "/");
}
