import { use } from "./api.js";
import { chart } from "./charts.js";
import { bytes, count, duration } from "./format.js";
import { h, linkTo } from "./screen.js";
import { figures, section, table, whenLoaded } from "./widgets.js";

const DELAYS = {
  timer_lateness: "Timer lateness",
  commit: "Commit time",
  rule: "Rule time",
  loop_lag: "Event-loop lag",
};

export function overviewScreen() {
  return whenLoaded(use("overview"), (data) => [
    h("h2.unseen", "Overview"),
    totals(data),
    h(".charts", charts(data.samples)),
    h(".pair", section("Served games", services(data.services)), section("Lost clients", drops(data.drops))),
  ]);
}

function totals(data) {
  const sum = (field) => data.services.reduce((total, service) => total + service[field], 0);
  return figures([
    ["Connections", count(data.connections)],
    ["Live games", count(sum("games"))],
    ["In memory", count(data.in_memory)],
    ["Set aside", count(sum("set_aside")), sum("set_aside") > 0],
    ["Faults", count(data.faults), data.faults > 0],
    ["Unsent output", bytes(data.outbox_bytes)],
    ["Store", data.nodes > 1 ? `${data.nodes} nodes` : data.on_disk ? "disk" : "memory"],
    ["Up for", duration(data.now_ms - data.started_ms)],
  ]);
}

function charts(samples) {
  return [
    chart("Traffic", "a second", samples, [
      ["Requests", (sample) => sample.requests],
      ["Events", (sample) => sample.events],
      ["Refusals", (sample) => sample.refusals],
    ]),
    chart("Connections", "", samples, [["Open", (sample) => sample.connections]]),
    Object.entries(DELAYS).map(([name, title]) =>
      chart(title, "ms", samples, [
        ["Mean", (sample) => sample[name]?.mean],
        ["99% under", (sample) => sample[name]?.p99],
      ]),
    ),
  ];
}

function services(rows) {
  const aside = ({ set_aside }) =>
    set_aside ? h("a", { href: linkTo("games", { status: "aside" }) }, count(set_aside)) : "0";
  const columns = [
    ["Game", ({ name }) => h("a", { href: linkTo("game", { id: `${name}/lobby` }) }, name)],
    ["Live, with lobby", ({ games }) => count(games), "numeric"],
    ["Set aside", aside, "numeric"],
  ];
  return table(columns, rows, ({ name }) => name);
}

function drops(counts) {
  const rows = Object.entries(counts);
  if (rows.length === 0) return h("p.muted", "None since the start.");
  const columns = [["Reason", ([reason]) => reason], ["Clients", ([, total]) => count(total), "numeric"]];
  return table(columns, rows, ([reason]) => reason);
}
