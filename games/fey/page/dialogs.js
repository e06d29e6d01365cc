// The questions that lie over the map: which attack, which advancement, and whether to resign.

import { h } from "../common/rumpus.js";
import { portrait } from "./figures.js";
import { attackText, percent } from "./words.js";

export function dialog(match, orders) {
  if (match.winner) return null;
  const advancing = match.position.units.get(match.view.player?.advancingUnit);
  if (orders.isResigning) return resignation(match, orders);
  if (advancing && match.isMyTurn && !match.isBusy) return advancement(match, advancing);
  return orders.attack && weapons(match, orders);
}

function frame(title, ...children) {
  return h(".dialog.card.stack.tight", { key: title, role: "dialog", "aria-label": title }, h("h3", title), children);
}

function cancel(orders, label) {
  return h("button.quiet", { onclick: () => orders.dismiss() }, label);
}

function blows({ name, damage, number, chance, properties }) {
  return [h("b", `${damage}×${number} ${name}`), h("span.small.muted", [`${percent(chance)} to hit`, ...properties].join(", "))];
}

function weapons({ position }, orders) {
  const path = orders.attack;
  const [unit, enemy] = [path[0], path.at(-1)].map((hex) => position.units.get(hex));
  if (!unit || !enemy) return null;
  const side = (who) => h(".row", portrait(who.type), `${who.hp} HP`);
  return frame(
    `Attack ${position.kind(enemy).name}`,
    h(".versus", side(unit), h("span.muted", "against"), side(enemy)),
    position.forecast(unit, path.at(-2), enemy).map(({ own, answer }, index) =>
      h(
        "button.versus",
        { onclick: () => orders.strike(index) },
        h("span.own", blows(own)),
        h("span.badge", own.type),
        h("span", answer ? blows(answer) : h("span.muted", "No answer")),
      ),
    ),
    cancel(orders, "Cancel"),
  );
}

function advancement(match, unit) {
  const { types } = match.position;
  return frame(
    `${types[unit.type].name} advances`,
    types[unit.type].advancesTo.map((type, choiceNum) => {
      const { name, maxHp, move, attacks, fixedAttributes } = types[type];
      const lines = [[`${maxHp} HP`, `${move} moves`, ...fixedAttributes].join(", "), ...attacks.map(attackText)];
      return h(
        "button.advancement",
        { onclick: () => match.order("levelup", { choiceNum }) },
        portrait(type),
        h("span", h("b", name), lines.map((line) => h("span.small.muted", line))),
      );
    }),
  );
}

function resignation(match, orders) {
  function resign() {
    orders.dismiss();
    match.order("resign");
  }
  return frame("Give up this game?", cancel(orders, "Play on"), h("button", { onclick: resign }, "Give up"));
}
