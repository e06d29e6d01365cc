// Draws one frame of the map.

import * as sprites from "./sprites.js";
import { cssColor, distance, lengthOf, routeOf } from "./universe.js";

/** Below this scale, planets are dots and only systems have names. */
export const DETAIL_SCALE = 0.035;
/** Below this one, only a home has its owner's name. */
const NAME_SCALE = 0.07;
const SYSTEM_RADIUS = 3800;
const NEIGHBOURHOOD = 12_000;
const FLASH_MS = 900;
const INK = "#f5f3ff", FAINT = "#aab2d8", NIGHT = "#070a1c", ALARM = "#ff8585", CHOICE = "#ffd966";
const { disc } = sprites;

export function radiusOf(planet, scale) {
  return Math.max(2, (80 + planet.Size * 9) * scale * (scale < 0.1 ? (0.1 / scale) ** 0.4 : 1));
}

export function paint(canvas, camera, universe, order) {
  const [width, height] = [camera.width, camera.height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, camera.width, camera.height);
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  const scene = { pen, camera, universe, isDetailed: camera.scale >= DETAIL_SCALE };

  paintSky(scene);
  const planets = [...universe.planets.values()].filter(({ Position }) => camera.shows(camera.toScreen(Position), 80));
  const suns = new Map([...universe.suns.values()].map((sun) => [sun.Name, sun]));
  const sunOf = (planet) => suns.get(planet.Name.slice(0, -1))?.Position ?? planet.Position;
  if (scene.isDetailed) for (const planet of universe.planets.values()) paintOrbit(scene, planet, sunOf(planet));
  for (const sun of suns.values()) paintSun(scene, sun);
  if (order.target) paintOrder(scene, order);
  for (const planet of planets) paintPlanet(scene, planet, sunOf(planet));
  for (const mission of universe.missions.values()) paintFleet(scene, mission);
  if (scene.isDetailed) for (const planet of planets) paintLabels(scene, planet);
}

function stroke(pen, color, width, dashes = []) {
  Object.assign(pen, { strokeStyle: color, lineWidth: width });
  pen.setLineDash(dashes);
  pen.stroke();
}

function write(pen, text, x, y, color, font) {
  Object.assign(pen, { font: `${font} system-ui, sans-serif`, fillStyle: color, strokeStyle: NIGHT, lineWidth: 3 });
  pen.setLineDash([]);
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}

function trace(pen, points) {
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
}

/** The stars drift more slowly than the map, which gives it depth. */
function paintSky({ pen, camera }) {
  const side = sprites.sky.width;
  const [left, top] = [-camera.X, camera.Y].map((place) => Math.round((place * 0.01) % side) - side);
  for (let x = left; x < camera.width; x += side) {
    for (let y = top; y < camera.height; y += side) pen.drawImage(sprites.sky, x, y);
  }
}

function paintOrbit({ pen, camera }, planet, sun) {
  const centre = camera.toScreen(sun);
  if (!camera.shows(centre, SYSTEM_RADIUS * camera.scale)) return;
  disc(pen, ...centre, distance(sun, planet.Position) * camera.scale);
  stroke(pen, planet.Owner ? cssColor(planet.Color, 0.16) : "#9fb4ff12", 1);
}

function paintSun({ pen, camera }, sun) {
  const [x, y] = camera.toScreen(sun.Position);
  const radius = Math.max(14, 1000 * camera.scale);
  if (!camera.shows([x, y])) paintSignpost({ pen, camera }, sun, x, y);
  if (!camera.shows([x, y], radius)) return;
  pen.drawImage(sprites.suns[sun.SunTextureId], x - radius, y - radius, 2 * radius, 2 * radius);
  if (camera.scale < DETAIL_SCALE) write(pen, sun.Username, x, y - SYSTEM_RADIUS * camera.scale, INK, "600 12px");
}

/** At the screen's edge, for a neighbour beyond it. */
function paintSignpost({ pen, camera }, sun, x, y) {
  if (camera.scale < DETAIL_SCALE || distance(camera, sun.Position) > NEIGHBOURHOOD) return;
  const [halfWidth, halfHeight] = [camera.width / 2, camera.height / 2];
  const [across, down] = [x - halfWidth, y - halfHeight];
  const share = Math.min((halfWidth - camera.width / 22) / Math.abs(across), (halfHeight - 30) / Math.abs(down));
  const arrow = "→↘↓↙←↖↑↗".at(Math.round(Math.atan2(down, across) / (Math.PI / 4)));
  const [left, top] = [halfWidth + across * share, halfHeight + down * share];
  write(pen, arrow, left, top - 8, FAINT, "16px");
  // On a phone, the name would lie among the planets.
  if (camera.width > 600) write(pen, sun.Username.slice(0, 12), left, top + 8, FAINT, "11px");
}

function paintOrder({ pen, camera }, { target, sources }) {
  const [x, y] = camera.toScreen(target.Position);
  for (const source of sources) {
    trace(pen, [camera.toScreen(source.Position), [x, y]]);
    stroke(pen, CHOICE, 1.5, [2, 6]);
  }
  const reach = radiusOf(target, camera.scale) + 11;
  for (let corner = 0; corner < 4; corner++) {
    pen.beginPath();
    pen.arc(x, y, reach, (corner * Math.PI) / 2 + 0.35, ((corner + 1) * Math.PI) / 2 - 0.35);
    stroke(pen, CHOICE, 2.5);
  }
}

function paintPlanet({ pen, camera, universe, isDetailed }, planet, sun) {
  const [x, y] = camera.toScreen(planet.Position);
  const radius = radiusOf(planet, camera.scale);
  const isOwn = universe.owns(planet);
  if (!isDetailed) {
    disc(pen, x, y, radius * (planet.Owner ? 1 : 0.6));
    pen.fillStyle = cssColor(planet.Color, planet.Owner ? 1 : 0.5);
    pen.fill();
    if (isOwn) stroke(pen, INK, 1.5);
    return;
  }
  if (planet.Owner) {
    // A known garrison shows as a halo, which grows with it.
    disc(pen, x, y, radius + 4 + Math.min(24, Math.sqrt(Math.max(0, planet.ShipCount)) * 0.6));
    pen.fillStyle = cssColor(planet.Color, 0.2);
    pen.fill();
    disc(pen, x, y, radius + 3);
    stroke(pen, cssColor(planet.Color), 2.5, isOwn ? [] : [5, 3]);
  }
  pen.save();
  pen.translate(x, y);
  pen.rotate(Math.atan2(planet.Position.Y - sun.Y, sun.X - planet.Position.X));
  pen.drawImage(sprites.planets[planet.Texture], -radius, -radius, 2 * radius, 2 * radius);
  pen.restore();
  const flash = (universe.now - universe.landings.get(planet.Name)) / FLASH_MS;
  if (flash < 1) {
    disc(pen, x, y, radius + Math.max(0, flash) * 36);
    stroke(pen, `rgb(255 255 255 / ${1 - flash})`, 3);
  }
}

function paintLabels({ pen, camera, universe }, planet) {
  const [x, y] = camera.toScreen(planet.Position);
  const below = y + radiusOf(planet, camera.scale) + 14;
  if (planet.IsHome) write(pen, "★", x, y, INK, "14px");
  if (universe.owns(planet)) write(pen, planet.ShipCount, x, below, INK, "700 14px");
  else if (planet.IsSpied) write(pen, `spied: ${planet.ShipCount}`, x, below, CHOICE, "700 12px");
  else if (planet.IsHome || camera.scale >= NAME_SCALE) write(pen, planet.Owner, x, below, FAINT, "11px");
}

/** Where a fleet is now, and the rest of its route. */
function routeAhead(mission, now) {
  const route = routeOf(mission);
  const progress = Math.max(0, now - mission.StartTime) / (mission.TravelTime || 1);
  let flown = lengthOf(route) * Math.min(1, progress);
  while (route.length > 2 && flown >= distance(route[0], route[1])) flown -= distance(route.shift(), route[0]);
  const [from, to] = route;
  const share = flown / (distance(from, to) || 1);
  return [{ X: from.X + (to.X - from.X) * share, Y: from.Y + (to.Y - from.Y) * share }, ...route.slice(1)];
}

function paintFleet({ pen, camera, universe, isDetailed }, mission) {
  const ahead = routeAhead(mission, universe.now).map((point) => camera.toScreen(point));
  const [[x, y], [nextX, nextY]] = ahead;
  const isThreat = universe.threatens(mission);
  if (isThreat || mission.Player === universe.me.Username) {
    trace(pen, ahead.toReversed());
    stroke(pen, isThreat ? ALARM : cssColor(mission.Color, 0.55), 1.5, [6, 6]);
  }
  if (!camera.shows([x, y], 40)) return;
  const size = (isDetailed ? 1 : 0.5) * Math.min(15, 6 + 1.6 * Math.log(mission.ShipCount));
  pen.save();
  pen.translate(x, y);
  pen.rotate(Math.atan2(nextY - y, nextX - x));
  pen.scale(size, size);
  trace(pen, [[-0.4, 0.3], [-3, 0], [-0.4, -0.3]]);
  pen.fillStyle = cssColor(mission.Color, 0.35);
  pen.fill();
  trace(pen, SHAPES[mission.Type]);
  pen.closePath();
  pen.fillStyle = cssColor(mission.Color);
  pen.fill();
  stroke(pen, INK, 1 / size);
  pen.restore();
  const text = isThreat ? `! ${mission.ShipCount}` : mission.ShipCount;
  if (isDetailed) write(pen, text, x, y - size - 9, isThreat ? ALARM : INK, "600 12px");
}

const SHAPES = {
  Attack: [[1, 0], [-0.7, 0.7], [-0.3, 0], [-0.7, -0.7]],
  Supply: [[0.9, 0], [0.4, 0.5], [-0.7, 0.5], [-0.7, -0.5], [0.4, -0.5]],
  Spy: [[0.9, 0], [0, 0.45], [-0.9, 0], [0, -0.45]],
};
