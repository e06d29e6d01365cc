// A face for each unit type, within 22 of its centre. An operator's own types get the server's badge.

import { h } from "../common/rumpus.js";

const shape = (d, fill) => h("path", { d, fill });
const line = (d, stroke = "#1a1633", width = 1.4) => h("path", { d, fill: "none", stroke, "stroke-width": width });
const eyes = (y = 0, colour = "#1a1633") => line(`M-4.5 ${y}v.6M4.5 ${y}v.6`, colour, 3);
const FACE = "M-10-4a10 10 0 0 1 20 0q0 13-10 18Q-10 9-10-4z";
const SKIN = "#f6d7b4";
const smile = () => line("M-3 7q3 2 6 0");
const ears = (skin, reach) => shape(`M-8 5-${reach}-8l${reach - 8} 5h16l${reach - 8}-5L8 5z`, skin);
const tusks = () => [line("M-6 9H6"), shape("M-7 9l1-6 3 6zM7 9 6 3 3 9z", "#fffbe8")];
const elf = (hair) => [shape("M-12 14V-5a12 12 0 0 1 24 0v19z", hair), ears(SKIN, 19), shape(FACE, SKIN), shape("M-11-2a11 13 0 0 1 22 0Q3-4 0-10-3-4-11-2z", hair), eyes(1), smile()];
const hooded = (cloth, skin) => [shape("M0-20Q17-8 15 15h-30Q-17-8 0-20z", cloth), shape("M0-9q10 4 8 12Q5 13 0 13T-8 3Q-10-5 0-9z", skin), eyes(1)];
const orc = (skin) => [ears(skin, 18), shape("M-11-4a11 11 0 0 1 22 0l1 12q-2 7-12 7T-12 8z", skin), eyes(0, "#7a1010"), line("M-8-4l6 2M8-4 2-2"), tusks()];

/** The first pattern that fits a type's id draws it. */
const FACES = [
  [/wose$/, () => [shape("M-10-6h20l2 23-7-3-5 4-5-4-7 3z", "#8a6238"), shape("M-13-2a7 7 0 0 1-1-12 9 8 0 0 1 14-4 9 8 0 0 1 14 4A7 7 0 0 1 13-2Q0-8-13-2z", "#3f9a48"), eyes(2, "#ffe9a0"), line("M-4 10l4-2 4 2")]],
  [/wolf_rider$|^goblin_(knight|pillager)$/, () => [shape("M-14-18-5-10H5l9-8 1 17 3 5-12 7-6 6-6-6-12-7 3-5z", "#8d8f9e"), shape("M0 0l6 11-6 6-6-6z", "#e4e4ec"), eyes(-1, "#ffd23f"), shape("M-3 9h6l-3 4z", "#1a1633")]],
  [/^elvish_(scout|rider|outrider)$/, () => [line("M-4-7-12-19M-9-14l-7-1M-7-12l1-8M4-7l8-12M9-14l7-1M7-12l-1-8", "#fff3d6", 2.4), ears("#b57d45", 18), shape("M-9-4q9-9 18 0L5 15q-5 4-10 0z", "#c9925a"), eyes(1), shape("M-3 12h6l-3 4z", "#1a1633")]],
  [/^troll/, () => [shape("M-8-14H7l7 9 2 15-7 7H-9l-7-7 2-15z", "#98a0a0"), eyes(-3), line("M-9-7H9", "#5d6666", 2.5), shape("M-3-2h6l1 6h-8z", "#7c8585"), tusks()]],
  [/^naga_/, () => [shape("M0-18Q20-16 16 0 12 10 6 18H-6Q-12 10-16 0-20-16 0-18z", "#2f8f7a"), shape("M-8-6a8 7 0 0 1 16 0Q7 7 0 8-7 7-8-6z", "#8fdcae"), eyes(-4, "#8a1515"), line("M0 7v6l-2 3M0 13l2 3", "#e03a4a")]],
  [/^merman_/, () => [shape("M-8 7-20 4l4-4-3-7 10 3 3-12 4 3 2-7 2 7 4-3 3 12 10-3-3 7 4 4L8 7z", "#2b7fc0"), shape(FACE, "#a5e3e0"), eyes(), smile()]],
  [/^elvish_shaman$|^white_mage$|^mage_of_light$/, () => [elf("#f4f4f4"), line("M-10-8q10-7 20 0", "#3f9a48", 3), line("M-6-10h.1M0-12h.1M6-10h.1", "#ff7fb0", 4.5)]],
  [/(^|_)mage$/, () => [shape(FACE, SKIN), shape("M-9 5q9 3 18 0L0 20z", "#eee"), shape("M-18-3-8-7 3-22 8-7l10 4z", "#c23c48"), eyes(1)]],
  [/^elvish_(archer|ranger|avenger|marksman|sharpshooter)$/, () => [hooded("#2f8a4a", SKIN), smile()]],
  [/^elvish_/, () => [elf("#f2c744"), line("M-10-6Q0-10 10-6", "#dfe8f2", 2.5)]],
  [/^orcish_(assassin|slayer)$/, () => [hooded("#4a3a66", "#9bb35a"), shape("M-9 4H9L5 14H-5z", "#2a2140")]],
  [/^orcish_(archer|crossbowman|slurbow)$/, () => [orc("#a3b04e"), shape("M-11-6a11 10 0 0 1 22 0z", "#b8452e")]],
  [/^orcish_/, () => [shape("M-9-7Q-19-9-17-19l10 7zM9-7Q19-9 17-19L7-12z", "#fffbe8"), orc("#7fa845"), shape("M-12-5a12 11 0 0 1 24 0z", "#676b7c")]],
  [/^goblin_/, () => [ears("#b9c95a", 21), shape("M-9-1a9 9 0 0 1 18 0q0 10-9 13Q-9 9-9-1z", "#b9c95a"), eyes(0, "#7a1010"), line("M-5 5q5 5 10 0")]],
];

export function face(type) {
  const [, draw] = FACES.find(([pattern]) => pattern.test(type)) ?? [];
  const href = `../../data/img/units/${encodeURIComponent(type)}.svg`;
  return h("g.face", draw ? draw() : h("image", { href, x: -24, y: -24, width: 48, height: 48 }));
}

export function portrait(type) {
  return h("svg.portrait", { viewBox: "-23 -23 46 46", "aria-hidden": true }, face(type));
}
