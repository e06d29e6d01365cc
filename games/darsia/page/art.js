// Figures, weapons, chests and skills. A figure's origin is the middle of its cell.

import { h } from "../common/rumpus.js";

const path = (kind, d) => h(`path.${kind}`, { d });

const WEAPON_ART = {
  sword: [path("steel", "M15 0v-24l3.5-6 3.5 6v24z"), path("gold", "M11 0h15v4h-5.5v7h-4v-7h-5.5z")],
  bow: [path("string", "M15-27v38"), path("stave", "M15-27q19 19 0 38")],
};

const HEADGEAR = {
  sword: [
    path("cloth", "M-2-30q2-10 12-7-6 2-6 8z"),
    path("steel", "M-11-19a11 12 0 0 1 22 0v7h-3.5v-8h-15v8h-3.5z"),
  ],
  bow: [path("cloth", "M-12-11q-3-17 14-25 12 10 10 25l-4-1q0-9-8-11-8 2-8 11z")],
};

export function fighter(weapon) {
  return [
    h("ellipse.shadow", { cy: 15, rx: 18, ry: 6 }),
    path("cloth", "M-7-10h14q6 8 7 24-14 5-28 0 1-16 7-24z"),
    h("circle.skin", { cy: -17, r: 9 }),
    path("eyes", "M-3-17v2M4-17v2"),
    HEADGEAR[weapon],
    WEAPON_ART[weapon],
  ];
}

export function chest() {
  return [
    h("ellipse.shadow", { cy: 15, rx: 21, ry: 6 }),
    path("wood", "M-18-2h36v17h-36z"),
    path("wood", "M-18-2v-5q0-9 9-9h18q9 0 9 9v5z"),
    path("gold", "M-13-15h4v30h-4zM9-15h4v30h-4zM-3.5-6h7v10h-7z"),
  ];
}

export function portrait(weapon) {
  return h("svg.portrait", { viewBox: "-24 -40 56 64", "aria-hidden": true }, fighter(weapon));
}

export const SKILLS = {
  dash: { title: "Dash", hint: "Leap up to 4 cells in a line", d: "M4 6l6 6-6 6M13 6l6 6-6 6" },
  dodge: {
    title: "Dodge",
    hint: "The next strike on you misses",
    d: "M12 3l8 3v6q0 6-8 9-8-3-8-9v-6z",
  },
  augmentedAttack: {
    title: "Power",
    hint: "Your next attack does double damage",
    d: "M14 2l-9 12h6l-1 8 9-12h-6z",
  },
  spinAttack: {
    title: "Spin",
    hint: "Strike everyone around you",
    d: "M20 12a8 8 0 1 1-3-6.2M18 2v5h-5",
  },
};

export function skillIcon(name, size = 22) {
  const props = { viewBox: "0 0 24 24", width: size, height: size, "aria-hidden": true };
  return h("svg.skill-icon", props, h("path", { d: SKILLS[name].d }));
}
