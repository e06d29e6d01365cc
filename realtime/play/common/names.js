// The player's name. One is suggested, so that nobody has to type before playing.

import { h } from "./dom.js";

const KEY = "rumpus-name";
const MOODS = "Bold Brisk Calm Dizzy Eager Fuzzy Jolly Keen Lucky Merry Nifty Sly Spry Witty Zesty";
const BEASTS = "Badger Crab Finch Gecko Heron Koala Lynx Moose Newt Otter Panda Quail Tapir Yak";

function anyOf(words) {
  const list = words.split(" ");
  return list[Math.floor(Math.random() * list.length)];
}

/** What was typed in this tab, or else a suggestion of at most 11 letters. */
export function playerName() {
  const name = sessionStorage.getItem(KEY)?.trim() || anyOf(MOODS) + anyOf(BEASTS);
  sessionStorage.setItem(KEY, name);
  return name;
}

export function nameField(maxlength = 32) {
  const oninput = ({ target }) => sessionStorage.setItem(KEY, target.value);
  const value = sessionStorage.getItem(KEY) ?? playerName();
  const props = { name: "name", value, maxlength, required: true, autocomplete: "nickname" };
  return h("label", "Your name", h("input", { ...props, oninput }));
}
