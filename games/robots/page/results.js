import { h } from "../common/rumpus.js";

const SHOWN_PLACES = 8;

/** `results` as in the action `gameStats`. The row of `own` is always shown. */
export function resultsView({ topPlacements, topKills, topDamage }, own, labelOf) {
  const row = (name, before, after) =>
    h(
      "li",
      { class: name === own && "own" },
      before && h("b", before),
      h("span.name.grow", labelOf(name)),
      after != null && h("b", after),
    );
  const card = (title, rows) =>
    rows.length > 0 && h("section.card.stack", h("h3", title), h("ol.list", rows));
  const winner = topPlacements[0]?.name ?? "Nobody";
  const places = topPlacements.filter(({ name }, index) => index < SHOWN_PLACES || name === own);
  return [
    h("h2.verdict", winner === own ? "You win!" : [h("bdi", labelOf(winner)), " wins!"]),
    h(
      ".columns",
      card("Last robots standing", places.map(({ name, place }) => row(name, `${place}.`))),
      card("Most kills", topKills.map(({ name, kills }) => row(name, null, kills))),
      card("Most damage", topDamage.map(({ name, damage }) => row(name, null, damage))),
    ),
  ];
}
