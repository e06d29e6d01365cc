import { shortId } from "./format.js";
import { gameLink } from "./games.js";
import { h } from "./screen.js";
import { dangerButton, pagedList, table } from "./widgets.js";

export function playersScreen() {
  return [h("h2", "Players"), h("section.card", playerList({}))];
}

/** Everyone, or with an `id` in `fields` those of one game. */
export function playerList(fields) {
  const options = { search: "Id, address or game", empty: "Nobody is here." };
  return pagedList("players", fields, options, (rows, reload) => {
    const columns = [
      ["Player", name, "title"],
      ["Status", ({ connected }) => (connected ? "connected" : "awaited back")],
      ["Address", ({ address }) => address ?? "–"],
      ["Games", ({ games }) => h("span.links", games.map(gameLink)), "wide"],
      ["", (row) => row.address != null && dropButton(row, reload), "numeric action"],
    ];
    return table(columns, rows, ({ client }) => client);
  });
}

function name({ player, client, account, guest }) {
  return [
    h("code", { title: `${player} on ${client}` }, shortId(player)),
    " ",
    guest && h("span.badge", "guest"),
    account != null && h("bdi", account),
  ];
}

function dropButton({ client, player }, reload) {
  return dangerButton("Drop", {
    question: `Drop ${shortId(player)}?`,
    consequence: "Its games treat this as a lost connection. The player is free to connect again.",
    action: "drop",
    fields: { client },
    done: `Dropped ${shortId(player)}`,
    then: reload,
  });
}
