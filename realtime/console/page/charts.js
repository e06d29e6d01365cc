// Lines over time. Each has a dash pattern of its own as well as a colour.

import { duration, rounded } from "./format.js";
import { h } from "./screen.js";

const WIDTH = 600;
const HEIGHT = 120;
const SHORTEST_SPAN_MS = 60_000;

/** `series` are `[label, value of a sample]`. A sample without a value leaves a gap. */
export function chart(title, unit, samples, series) {
  const end = samples.at(-1)?.time_ms ?? 0;
  const span = Math.max(SHORTEST_SPAN_MS, end - (samples[0]?.time_ms ?? 0));
  const lines = series.map(([label, valueOf]) => ({ label, values: samples.map(valueOf) }));
  const known = lines.flatMap(({ values }) => values).filter((value) => value != null);
  const peak = Math.max(0, ...known);
  const top = roundUp(peak);

  function path(values) {
    const commands = values.map((value, index) => {
      if (value == null) return "";
      const x = WIDTH * (1 - (end - samples[index].time_ms) / span);
      const point = `${x.toFixed(1)} ${(HEIGHT * (1 - value / top)).toFixed(1)}`;
      // A stroke of almost no length still shows a lone sample as a dot.
      return values[index - 1] == null ? `M${point}h0.1` : `L${point}`;
    });
    return commands.join("");
  }
  function legend({ label, values }, index) {
    const latest = values.findLast((value) => value != null);
    const swatch = h("svg", { viewBox: "0 0 24 8" }, h("path", { class: `line-${index}`, d: "M2 4H22" }));
    return h("li", swatch, label, h("strong", latest == null ? "–" : rounded(latest)));
  }
  const label = `${title}: at most ${rounded(peak)} ${unit} in the last ${duration(span)}`;
  return h(
    "figure.card.chart",
    h("figcaption", h("h3", title), h("span.muted.small", unit)),
    h(".y-axis", [top, top / 2, 0].map((value) => h("span", rounded(value)))),
    h(
      ".plot",
      h(
        "svg",
        { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", role: "img", "aria-label": label },
        h("path.grid", { d: [0, HEIGHT / 2, HEIGHT].map((y) => `M0 ${y}H${WIDTH}`).join("") }),
        lines.map(({ values }, index) => h("path", { class: `line-${index}`, d: path(values) })),
      ),
      known.length === 0 && h("span.muted.small", "Nothing to measure yet"),
    ),
    h(".x-axis", h("span", `${duration(span)} ago`), h("span", "now")),
    h("ul.legend", lines.map(legend)),
  );
}

function roundUp(value) {
  if (value === 0) return 2;
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 4, 6, 8, 10].find((step) => step * power >= value * 0.999);
}
