// Plays up to `turns` turns of a duel, as a 4.x client with a login and a 2.x client with a link.
// Prints what it needs to go on, with the last `initdata` of each player.
const [url, turns, saved] = process.argv.slice(2);
const state = JSON.parse(saved);
const json = async (path) => (await fetch(url + path)).json();
const next = (socket, event) => new Promise((resolve) => socket.once(event, resolve));

async function ask(socket, event, payload) {
  const answer = await new Promise((resolve) => socket.emit(event, payload, resolve));
  if (answer.error) throw new Error(`${event} ${JSON.stringify(payload)}: ${answer.error}`);
}

async function answerTo(socket, event, payload, reply) {
  const answer = next(socket, reply);
  await ask(socket, event, payload);
  return answer;
}

const look = (socket) => answerTo(socket, "alldata", { gameId: state.gameId }, "initdata");

async function signUp() {
  const password = "a long password";
  const body = new URLSearchParams({ username: "Ann", password, passconfirm: password });
  const response = await fetch(`${url}/signup`, { method: "POST", body, redirect: "manual" });
  return response.headers.get("set-cookie").split(";")[0];
}

async function launch(ann) {
  const order = { name: "Duel", map: "2p_Thistle_Ford.map" };
  const { id } = await answerTo(ann, "create room", order, "created room");
  await ask(ann, "enter room", id);
  await ask(ann, "add anon to room", { id });
  await ask(ann, "set faction", { id, slot: 0, faction: "Orcs" });
  await ask(ann, "set faction", { id, slot: 1, faction: "Elves" });
  await ask(ann, "ready", { id, ready: true });
  state.gameId = await answerTo(ann, "launch room", id, "launched room");
  state.anonToken = (await look(ann)).players[1].anonToken;
}

function distance(a, b) {
  const across = a.x - b.x;
  const down = a.y - Math.ceil(a.x / 2) - (b.y - Math.ceil(b.x / 2));
  return Math.max(Math.abs(across), Math.abs(down), Math.abs(across + down));
}

// Tries one step at a time, and lets the server say which are allowed.
async function charge(socket, unit, enemy) {
  const hexes = [-1, 0, 1].flatMap((i) => [-1, 0, 1].map((j) => ({ x: unit.x + i, y: unit.y + j })));
  const steps = hexes.filter((hex) => distance(hex, unit) === 1);
  steps.sort((a, b) => distance(a, enemy) - distance(b, enemy));
  for (const step of steps.filter((hex) => distance(hex, enemy) <= distance(unit, enemy))) {
    const answer = next(socket, "moved");
    const path = [{ x: unit.x, y: unit.y }, step];
    socket.emit("move", { gameId: state.gameId, path, attackIndex: 0 });
    const moved = await answer;
    if (moved.combat) return void state.fights++;
    if (moved.path) return charge(socket, step, enemy);
  }
}

// Ann's orcs recruit and charge. The elf stays on its keep.
async function playOrcs(ann) {
  const { gameId } = state;
  let view = await look(ann);
  const free = [[1, 2], [2, 2], [2, 3], [0, 3], [1, 4]].filter(
    ([x, y]) => !view.units.some((unit) => unit.x === x && unit.y === y),
  );
  const { cost } = await json("/data/units/orcish_grunt.json");
  for (const [x, y] of free.slice(0, Math.max(0, Math.floor(view.player.gold / cost)))) {
    await ask(ann, "create", { gameId, x, y, type: "orcish_grunt" });
  }
  const enemy = view.units.find((unit) => unit.team === 2);
  const army = view.units.filter((unit) => unit.team === 1 && !unit.isCommander);
  for (const unit of army.sort((a, b) => distance(a, enemy) - distance(b, enemy))) {
    await charge(ann, unit, enemy);
  }
  await look(ann);
}

async function main() {
  state.cookie ??= await signUp();
  state.fights ??= 0;
  const ann = require("socket.io-client-4")(url, { extraHeaders: { Cookie: state.cookie } });
  const elf = require("socket.io-client-2")(url);
  const victories = [];
  if (!state.gameId) await launch(ann);
  const { gameId, anonToken } = state;
  await answerTo(elf, "anon auth", { gameId, anonToken }, "anon auth done");
  for (const socket of [ann, elf]) {
    await ask(socket, "join game", gameId);
    socket.once("victory", (victory) => victories.push(victory));
  }
  const before = [await look(ann), await look(elf)];
  for (let turn = 0; turn < Number(turns); turn++) {
    await playOrcs(ann);
    if (victories.length) break;
    await ask(ann, "endTurn", { gameId });
    await ask(elf, "endTurn", { gameId });
  }
  const after = [await look(ann), await look(elf)];
  process.stdout.write(JSON.stringify({ state, before, after, victories }), () => process.exit(0));
}

main();
