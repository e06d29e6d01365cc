// Names, for both the lobby and a match.

import { h } from "../common/rumpus.js";

export function nameOf({ username, nickname, bot }) {
  return nickname ?? (bot ? "Bot" : username.replace(/^guest#(.{4}).*/, "Guest $1").replace(/^anon\d+$/, "Friend"));
}

/** "2p_Thistle_Ford.map" is "Thistle Ford (2 players)". */
export function mapTitle(file) {
  return file.replace(/\.map$/, "").replace(/^(\d)p_(.*)/, "$2 ($1 players)").replaceAll("_", " ");
}

export function teamColour(team) {
  return { "--team": `var(--team-${team})` };
}

export function teamBadge(team) {
  return h("b.team", { style: teamColour(team), title: `Team ${team}` }, team);
}

export function percent(fraction) {
  return `${Math.round(fraction * 100)}%`;
}

export function attackText({ name, damage, number, type, damageType, properties }) {
  return `${damage}×${number} ${name} (${[type, damageType, ...properties].join(", ")})`;
}
