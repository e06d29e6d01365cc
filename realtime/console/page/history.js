// A game's past on a slider: all of it, or as one player saw it.

import { use } from "./api.js";
import { bytes, count, moment, shortId } from "./format.js";
import { changing, h, keep } from "./screen.js";
import { argumentsTree, tree } from "./tree.js";
import { problem, section, whenLoaded } from "./widgets.js";

/** The server replays a stretch at a time. This much of it lies before the entry that is wanted. */
const LEAD_ENTRIES = 100;

export function historyPanel(id) {
  const state = keep(`history ${id}`, () => ({ player: "", from: "", position: null, range: null }));
  const answer = use("history", { id, player: state.player, from: state.from }, false);
  const stretch = answer.data;
  state.range = stretch ?? state.range;
  if (!state.range) return whenLoaded(answer);
  const position = state.position ?? (stretch?.error ? stretch.end : state.range.latest);
  const covered = stretch && stretch.after <= position && position <= stretch.end;

  function moveTo(wanted) {
    const { oldest, latest } = state.range;
    state.position = Math.min(Math.max(wanted, oldest), latest);
    if (stretch && stretch.after <= state.position && state.position <= stretch.end) return;
    state.from = Math.max(state.position - LEAD_ENTRIES, oldest) + 1;
  }
  if (stretch && !covered && !state.dragging && !stretch.error && state.from !== position) {
    // Large events filled the stretch before it got this far.
    queueMicrotask(changing(() => Object.assign(state, { from: position, position })));
  }
  return [
    controls(state, position, stretch, moveTo, answer.load),
    stretch?.error && problem(stretch.error),
    covered
      ? (state.player ? playersView : wholeView)(stretch, position)
      : !stretch?.error && whenLoaded({ error: answer.error }),
  ];
}

function controls(state, position, stretch, moveTo, reload) {
  const { oldest, latest, players } = state.range;
  // A player's view has steps only where something reached that player.
  const sequences = stretch?.steps.map(({ sequence }) => sequence) ?? [];
  const earlier = sequences.findLast((n) => n < position) ?? Math.min(stretch?.after ?? position, position - 1);
  const later = sequences.find((n) => n > position) ?? Math.max(stretch?.end ?? position, position + 1);
  const step = (label, target, possible) =>
    h("button", { "aria-disabled": !possible, onclick: changing(() => moveTo(target)) }, label);
  const choose = changing(({ target }) => {
    Object.assign(state, { player: target.value, position, from: Math.max(position - LEAD_ENTRIES, oldest) + 1 });
  });
  const toLatest = changing(() => {
    if (state.from === "") reload();
    Object.assign(state, { from: "", position: null });
  });
  const option = ({ player, hint }) => h("option", { key: player, value: player }, `${shortId(player)} ${hint}`);
  const slider = h("input", {
    type: "range",
    min: oldest,
    max: latest,
    value: position,
    oninput: changing(({ target }) => Object.assign(state, { position: target.valueAsNumber, dragging: true })),
    onchange: changing(({ target }) => {
      state.dragging = false;
      moveTo(target.valueAsNumber);
    }),
  });
  return h(
    "section.card.stack",
    h(
      ".row.history-tools",
      h(
        "label.grow",
        "As seen by",
        h("select", { onchange: choose }, h("option", { value: "" }, "The server: everything"), players.map(option)),
      ),
      step("‹ Back", earlier, position > oldest),
      step("Forward ›", later, position < latest),
      h("button", { onclick: toLatest }, "Latest"),
    ),
    h("label", `Entry ${count(position)} of ${count(latest)}`, slider),
  );
}

function wholeView({ state, steps, left_out }, position) {
  const step = steps.find(({ sequence }) => sequence === position);
  const now = structuredClone(state) ?? {};
  for (const { sequence, changes = [] } of steps) {
    if (sequence <= position) for (const change of changes) applyChange(now, change);
  }
  const omissions = Object.entries(left_out).map(([name, rows]) =>
    h("p.muted.small", `${count(rows)} rows of ${name} do not change around here, and are left out.`),
  );
  const changed = step?.changes?.map(({ path }) => path);
  return h(
    ".pair",
    section("What happened", step ? entry(step) : h("p.muted", "The replay starts here.")),
    section("State afterwards", tree("past state", Object.entries(now), changed), omissions),
  );
}

function applyChange(data, { path, value, removed }) {
  const parent = path.slice(0, -1).reduce((part, key) => part[key], data);
  const property = { value: structuredClone(value), enumerable: true, writable: true, configurable: true };
  if (removed) delete parent[path.at(-1)];
  // Not an assignment, which would treat a player named __proto__ as something else.
  else Object.defineProperty(parent, path.at(-1), property);
}

function playersView({ seen, steps }, position) {
  const past = steps.filter(({ sequence }) => sequence <= position);
  const latest = new Map();
  for (const { sequence, outputs } of [...seen, ...past]) {
    for (const output of outputs) if (output.kind === "send") latest.set(output.name, { sequence, output });
  }
  const events = [...latest.values()].sort((a, b) => b.sequence - a.sequence);
  return h(
    ".pair",
    section(
      "Last exchange",
      past.length ? entry(past.at(-1)) : h("p.muted", "Nothing lately."),
      h("p.muted.small", "What changed no state, such as chat or relayed traffic, is not recorded."),
    ),
    section(
      "Latest of each event received",
      events.length === 0 && h("p.muted", "Nothing yet."),
      h("ul.messages", events.map(({ sequence, output }) => message(`seen ${output.name}`, output, `entry ${count(sequence)}`))),
    ),
  );
}

function entry({ sequence, time_ms, input, outputs, differs, error }) {
  return [
    h("p.muted.small", `Entry ${count(sequence)} at ${moment(time_ms)}`),
    differs && problem(error ?? "Today's code gives other output here than was sent at the time."),
    h(
      "ul.messages",
      input && message("input", input, input.player && `from ${shortId(input.player)}`, "incoming"),
      outputs.map((output, index) => message(`output ${index}`, output, audienceOf(output))),
    ),
  ];
}

function audienceOf(output) {
  const name = (key) => (key === "*" ? "everyone" : /^[cp]:/.test(key) ? shortId(key) : key);
  const parts = ["to", "skip", "within"].filter((word) => output[word]);
  return parts.map((word) => `${word} ${[output[word]].flat().map(name).join(", ")}`).join(", ");
}

/** One request, event or answer. `place` names it, to remember what is unfolded. */
export function message(place, { kind, name, values = [], cut_from_bytes }, note, style) {
  return h(
    "li",
    { key: place, class: style },
    h(
      ".row",
      h("span.badge", kind),
      h("strong", name),
      h("span.muted.small", note, cut_from_bytes && ` (the start of ${bytes(cut_from_bytes)})`),
    ),
    argumentsTree(place, [values].flat().filter((value) => kind !== "timer" || value !== "")),
  );
}
