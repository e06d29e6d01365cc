// What the screens share: tabs, tables, pages of a long list, and asking before an action.

import { create, render } from "../play/common/dom.js";
import { toast } from "../play/common/notices.js";
import { ask, use } from "./api.js";
import { count } from "./format.js";
import { changing, h, keep } from "./screen.js";

const SEARCH_PAUSE_MS = 250;

/** `links` are `[label, href, isCurrent]`. */
export function tabs(label, links) {
  const tab = ([text, href, current]) => h("a", { href, "aria-current": current ? "page" : null }, text);
  return h("nav.tabs", { "aria-label": label }, links.map(tab));
}

export function section(title, ...children) {
  return h("section.card.stack", { "aria-label": title }, h("h3", title), ...children);
}

/** `entries` are `[label, value, isAlarming]`. */
export function figures(entries) {
  const figure = ([label, value, alarming]) =>
    h("div", { class: alarming && "alarming" }, h("dt", label), h("dd", value, alarming && " ⚠"));
  return h("dl.figures", entries.map(figure));
}

export function problem(text) {
  return h("p.problem", { role: "alert" }, text);
}

/** What `draw` makes of an answer from `use`, once there is one. */
export function whenLoaded({ data, error }, draw) {
  return [
    error && problem(error),
    data ? draw(data) : !error && h("p.muted.row", h("span.spinner"), "Loading…"),
  ];
}

/** `columns` are `[heading, cell of a row, class]`. On a phone each row becomes a block. */
export function table(columns, rows, keyOf) {
  const cell = (row, [heading, draw, kind]) => h("td", { class: kind, "data-heading": heading }, draw(row));
  return h(
    "table.rows",
    h("thead", h("tr", columns.map(([heading, , kind]) => h("th", { class: kind, scope: "col" }, heading)))),
    h("tbody", rows.map((row) => h("tr", { key: keyOf(row) }, columns.map((column) => cell(row, column))))),
  );
}

/** One page at a time of what the server lists as `name`. `draw` gets the rows and a reload. */
export function pagedList(name, fields, { search, empty, live = true }, draw) {
  const state = keep(`list ${name} ${JSON.stringify(fields)}`, () => ({ text: "", cursors: [""] }));
  const answer = use(name, { ...fields, search: state.text, after: state.cursors.at(-1) }, live);
  const { total = 0, next } = answer.data ?? {};
  const first = state.cursors.length === 1;
  function oninput({ target }) {
    clearTimeout(state.timer);
    const apply = changing(() => Object.assign(state, { text: target.value.trim(), cursors: [""] }));
    state.timer = setTimeout(apply, SEARCH_PAUSE_MS);
  }
  const turn = (label, possible, move) =>
    h("button.small", { "aria-disabled": !possible, onclick: changing(() => possible && move()) }, label);
  return h(
    ".stack",
    { key: JSON.stringify([name, fields]) },
    h(
      ".row.list-tools",
      h("input", { type: "search", placeholder: search, "aria-label": search, oninput }),
      h("span.muted.small.grow", answer.data && `${count(total)} in all`),
      !live && h("button.small", { onclick: answer.load }, "Refresh"),
      (next || !first) && [
        turn("Previous", !first, () => state.cursors.pop()),
        h("span.small", `Page ${state.cursors.length}`),
        turn("Next", Boolean(next), () => state.cursors.push(next)),
      ],
    ),
    whenLoaded(answer, ({ rows }) =>
      rows.length ? draw(rows, answer.load) : h("p.muted", state.text ? "Nothing matches." : empty),
    ),
  );
}

const dialog = create(h("dialog.card", { "aria-labelledby": "question" }));
document.body.append(dialog);

/** A button that asks first, and then posts `action`. */
export function dangerButton(label, { question, consequence, action, fields, done, then }) {
  async function proceed() {
    dialog.close();
    try {
      await ask(action, fields, "POST");
      toast(done, "info");
    } catch (error) {
      toast(error.message);
    }
    then();
  }
  function onclick() {
    const choices = h(
      ".row",
      h("button", { autofocus: true, onclick: () => dialog.close() }, "Cancel"),
      h("button.danger", { onclick: proceed }, label),
    );
    render(dialog, h(".stack", h("h2", { id: "question" }, question), h("p", consequence), choices));
    dialog.showModal();
  }
  return h("button.small.danger", { onclick }, label);
}
