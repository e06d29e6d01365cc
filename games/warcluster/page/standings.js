// The leaderboard, which comes over HTTP.

import { h } from "../common/rumpus.js";
import { cssColor } from "./universe.js";

const PAGE_SIZE = 10;

/** Resolves to null while the server is away. */
export async function fetchJson(path) {
  const response = await fetch(new URL(`../../${path}`, location.href)).catch(() => null);
  return response?.ok ? response.json().catch(() => null) : null;
}

async function fetchPage(page) {
  const rows = await fetchJson(`leaderboard/players/?page=${page}`);
  return rows?.map((row, index) => ({ ...row, rank: (page - 1) * PAGE_SIZE + index + 1 }));
}

/** The ten leaders, and then the player if they are not among them. */
export async function fetchStandings(name) {
  const leaders = await fetchPage(1);
  const isPlayer = (row) => row.Username === name;
  if (!leaders || leaders.some(isPlayer)) return leaders;
  const found = (await fetchJson(`search/?player=${name}`))?.find(isPlayer);
  const around = found && (await fetchPage(found.Page));
  return [...leaders, ...(around?.filter(isPlayer) ?? [])];
}

export function standingsTable(rows, races, name) {
  const row = ({ rank, Username, RaceId, Planets }) =>
    h(
      "tr",
      { key: Username, "aria-current": Username === name },
      h("td", rank),
      h(
        "td.name",
        h("span.swatch", { title: races[RaceId].Name, style: { "--race": cssColor(races[RaceId].Color) } }),
        Username,
        Username === name && h("span.muted", " (you)"),
      ),
      h("td", Planets),
    );
  return h(
    "table",
    { "aria-label": "Leaderboard" },
    h("thead", h("tr", h("th", "#"), h("th", "Commander"), h("th", "Planets"))),
    h("tbody", rows.map(row)),
  );
}
