// The first screen: a name and a race.

import { form, h, hero, invitation, playerName } from "../common/rumpus.js";
import { cssColor } from "./universe.js";

const NAME_RULE = "3 to 32 letters, digits or underscores";
const suggestedRace = 2 + Math.floor(Math.random() * 4);
const suggestedName = playerName().replace(/\W/g, "").slice(0, 29) + (10 + Math.floor(Math.random() * 90));

/** `begin` gets `name`, `race`, and `rivals` if bots are wanted. */
export function startScreen(races, problem, begin) {
  const { from } = invitation();
  const race = ({ ID, Name, Color }) =>
    h(
      "label",
      { style: { "--race": cssColor(Color) } },
      h("input", { type: "radio", name: "race", value: String(ID), checked: ID === suggestedRace }),
      Name,
    );
  // The search for a player's rank needs three characters.
  const nameProps = { name: "name", value: suggestedName, required: true, pattern: "\\w{3,32}", title: NAME_RULE };
  return h(
    ".page",
    hero(),
    form(
      ".card.stack.narrow",
      begin,
      from && h("p.centered", h("b.name", from.slice(0, 32)), " invites you to this universe."),
      h("label", "Your name", h("input", { ...nameProps, maxlength: 32, autocomplete: "nickname" })),
      h("fieldset.races", h("legend", "Your race, which is only a colour"), races.map(race)),
      problem && h("p.problem", { role: "alert" }, problem),
      !from && h("button.primary", { name: "rivals", value: "yes" }, "Play against bots"),
      h("button", { class: from && "primary" }, from ? "Join the universe" : "Play without bots"),
      h("p.muted.small.centered", "Your empire stays when you leave, and this browser holds the key to it."),
    ),
  );
}
