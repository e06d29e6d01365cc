// One player's robot: building it, and steering it. Phones have one, and so may the host.

import { h, toast } from "../common/rumpus.js";
import { colourOf, hues, partPicture, robotPicture } from "./art.js";
import { BUDGET, CELLS, CORE, attached, mountAt, partAt, randomRobot, withPart } from "./parts.js";

const TOOLS = {
  block: "Blocks carry other parts.",
  spike: "Spikes do the damage. Put them at the front.",
  shield: "Shields shrug off most of a hit.",
};
const BEHAVIOURS = {
  attack: ["Attack", "Chases the nearest robot."],
  defend: ["Evade", "Runs from the nearest robot."],
  stand: ["Brace", "Stands still, and takes less damage."],
};

export class Pilot {
  #game;
  #draw;
  #tool = "spike";
  /** `parts` and `boosts` are what the host last reported. */
  #kept;

  constructor(game, name, draw) {
    [this.#game, this.name, this.#draw] = [game, name, draw];
    this.#kept = game.recall("pilot") ?? { design: randomRobot() };
  }

  get design() {
    return this.#kept.design;
  }

  /** A new round. The design stays. */
  reset() {
    this.#change({ ready: false, parts: null, boosts: 0, behaviour: "attack" });
  }

  /** Tells the host again what it may have missed. */
  repeat(phase) {
    const { ready, design, behaviour } = this.#kept;
    if (phase === "build" && ready) this.#send("submitrobot", { parts: design });
    if (phase === "battle") this.#send("changeBehaviour", { behaviour });
  }

  hear({ action, name, parts, boosts, hue }) {
    if (name !== this.name) return;
    if (action === "currentParts" && Number.isFinite(hue)) hues.set(name, hue);
    if (action === "currentParts") this.#change({ parts });
    if (action === "currentBoosts") this.#change({ boosts });
  }

  #change(changes) {
    this.#game.remember("pilot", Object.assign(this.#kept, changes));
    this.#draw();
  }

  #send(action, fields) {
    this.#game.emit("game-message", { action, ...fields });
  }

  #tap(x, y) {
    const { design } = this.#kept;
    const part = partAt(design, x, y);
    if (part?.type === "center") toast("The core stays. Lose it in battle, and you are out", "info");
    else if (part) this.#change({ design: attached(design.filter((other) => other !== part)) });
    else if (!mountAt(design, x, y)) toast("A part must touch a block or the core");
    else if (design.length > BUDGET) toast("No parts left: tap one to take it off");
    else this.#change({ design: withPart(design, this.#tool, x, y) });
  }

  builder() {
    const { design, ready } = this.#kept;
    if (ready) {
      const note = h("p.muted", "The battle starts when the host says so.");
      return h(".card.stack.centered", h("h2", "Your robot is ready"), robotPicture(design, this.name), note);
    }
    const submit = () => {
      this.#change({ ready: true });
      this.repeat("build");
    };
    const left = BUDGET + 1 - design.length;
    const how = left ? "Tap a + to add one." : "Tap a part to take it off.";
    return h(
      ".stack.builder",
      { style: { "--robot": colourOf(this.name) } },
      h(".row.spread", h("h2", "Build your robot"), h("span.badge", `Parts left: ${left}`)),
      h(".choices", Object.keys(TOOLS).map((type) => this.#toolButton(type))),
      h("p.muted.small.hint", `${TOOLS[this.#tool]} ${how}`),
      h(".workbench", CELLS.map(({ x, y }) => this.#cell(x, y))),
      h(
        ".row",
        h("button", { onclick: () => this.#change({ design: randomRobot() }) }, "Shuffle"),
        h("button", { onclick: () => this.#change({ design: [CORE] }) }, "Clear"),
        h("button.primary.grow", { onclick: submit }, "Ready"),
      ),
    );
  }

  #toolButton(type) {
    const onclick = () => {
      this.#tool = type;
      this.#draw();
    };
    return h("button.tool", { onclick, "aria-pressed": this.#tool === type }, partPicture(type), type);
  }

  #cell(x, y) {
    const { design } = this.#kept;
    const part = partAt(design, x, y);
    const isOpen = !part && design.length <= BUDGET && mountAt(design, x, y);
    const label = `Row ${y + 1}, column ${x + 1}: ${part?.type.replace("center", "core") ?? "empty"}`;
    const props = { "aria-label": label, onclick: () => this.#tap(x, y) };
    return h("button", props, part ? partPicture(part.type, part.direction) : isOpen && "+");
  }

  /** With `picture`, it also shows what is left of the robot. */
  controls({ picture }) {
    const { parts, boosts, behaviour } = this.#kept;
    if (!parts?.length) {
      const [title, note] = parts
        ? ["Scrapped!", "You can rebuild for the next round."]
        : ["A battle is on", "You can build a robot for the next round."];
      return h(".card.stack.centered", h("h2", title), h("p.muted", note));
    }
    const choice = ([value, [label]]) => {
      const onclick = () => {
        this.#change({ behaviour: value });
        this.repeat("battle");
      };
      return h("button", { onclick, "aria-pressed": behaviour === value }, label);
    };
    const core = parts.find((part) => part.type === "center");
    const boost = { onclick: () => this.#send("useBoost"), "aria-disabled": !boosts };
    return h(
      ".card.stack",
      h(".row.spread", h("h2", "Fight!"), core && h("span.badge", `Core ${Math.ceil(core.health * 100)}%`)),
      picture && robotPicture(parts, this.name),
      h(".choices", Object.entries(BEHAVIOURS).map(choice)),
      h("p.muted.small", BEHAVIOURS[behaviour][1], " A boost doubles your hits for a moment."),
      h("button.primary.boost", boost, `Boost (${boosts})`),
    );
  }
}
