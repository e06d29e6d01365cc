// Pictures that are drawn once and used on every frame: stars, suns and planets.

const SIDE = 128;
const SKY_SIDE = 768;
/** For each texture: a hue, a saturation, and whether it has bands or else craters. */
const SURFACES = [
  [28, 45, true], [205, 40, false], [150, 25, false], [45, 40, true], [265, 25, true],
  [12, 45, false], [185, 35, true], [220, 8, false], [330, 22, false], [85, 25, true],
];
const SUN_HUES = [45, 25, 5, 200, 55, 285];

/** The same numbers from 0 to 1 for the same seed. */
function dice(seed) {
  let state = seed * 7919 + 104_729;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

function picture(side, draw) {
  const canvas = Object.assign(document.createElement("canvas"), { width: side, height: side });
  draw(canvas.getContext("2d"), side / 2);
  return canvas;
}

export function disc(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

function fillWith(pen, gradient, ...stops) {
  for (const stop of stops) gradient.addColorStop(...stop);
  pen.fillStyle = gradient;
  pen.fillRect(0, 0, SIDE, SIDE);
}

export const sky = picture(SKY_SIDE, (pen) => {
  const roll = dice(3);
  for (let star = 0; star < 190; star++) {
    pen.fillStyle = `hsl(${190 + roll() * 90} 70% 88% / ${0.15 + roll() * 0.55})`;
    disc(pen, roll() * SKY_SIDE, roll() * SKY_SIDE, 0.5 + roll() ** 5);
    pen.fill();
  }
});

export const suns = SUN_HUES.map((hue) =>
  picture(SIDE, (pen, middle) =>
    fillWith(
      pen,
      pen.createRadialGradient(middle, middle, 0, middle, middle, middle),
      [0.12, "#fff"],
      [0.24, `hsl(${hue} 100% 72%)`],
      [0.32, `hsl(${hue} 100% 58% / 0.4)`],
      [0.6, `hsl(${hue} 100% 55% / 0.1)`],
      [1, `hsl(${hue} 100% 55% / 0)`],
    ),
  ),
);

/** Each is lit from the right, and is turned to face its sun. */
export const planets = SURFACES.map(([hue, saturation, banded], texture) =>
  picture(SIDE, (pen, middle) => {
    const roll = dice(texture);
    disc(pen, middle, middle, middle - 1);
    pen.fillStyle = `hsl(${hue} ${saturation}% 60%)`;
    pen.fill();
    pen.globalCompositeOperation = "source-atop";
    for (let mark = 0; mark < 14; mark++) {
      pen.fillStyle = `hsl(${hue + roll() * 40 - 20} ${saturation}% ${35 + roll() * 48}% / 0.7)`;
      pen.beginPath();
      const size = 4 + roll() * 14;
      pen.ellipse(roll() * SIDE, roll() * SIDE, banded ? SIDE : size, banded ? size / 2 : size, 0, 0, 7);
      pen.fill();
    }
    const light = pen.createRadialGradient(SIDE * 0.8, middle, 0, SIDE * 0.7, middle, SIDE * 0.72);
    fillWith(pen, light, [0, "#ffffff40"], [0.5, "#05081800"], [1, "#050818d8"]);
  }),
);
