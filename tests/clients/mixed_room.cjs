// Six clients join one robot game: both major versions, each by every way of connecting.
// Each sends numbered messages while the others connect and upgrade, and checks what it hears.
const assert = require("node:assert/strict");
const [url, gameID, others, count] = process.argv.slice(2);

const WAYS = { polling: ["polling"], websocket: ["websocket"], upgrade: ["polling", "websocket"] };
const TEXT = "é🎉\u001e:";
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function play(version, way) {
  const username = `${version}-${way}`;
  const socket = require(`socket.io-client-${version}`)(url, {
    transports: WAYS[way],
    forceNew: true,
    reconnection: false,
  });
  const ask = (event, data) => new Promise((resolve) => socket.emit(event, data, resolve));
  const next = {};
  const everyoneDone = new Promise((resolve) => {
    let done = 0;
    socket.on("game-message", (message) => {
      if (message.action === "done" && ++done === 6 + Number(others)) resolve();
      if (message.action !== "count") return;
      assert.equal(message.n, next[message.username] ?? message.n, "lost, doubled or reordered");
      assert.equal(message.text, TEXT);
      if (message.bytes) assert.deepEqual([...new Uint8Array(message.bytes)], [0, 255]);
      next[message.username] = message.n + 1;
    });
  });
  const finish = new Promise((resolve) => socket.on("gameStateChanged", resolve));
  socket.on("disconnect", (reason) => assert.equal(reason, "io client disconnect"));

  assert.deepEqual(await ask("joingame", { gameID, username }), { gameState: "initial" });
  for (let n = 0; n < count; n++) {
    const bytes = n % 10 ? undefined : Buffer.from([0, 255]);
    socket.emit("game-message", { action: "count", n, text: TEXT, bytes });
    if (n % 3 === 0) await sleep(1);
  }
  await finish;
  assert.deepEqual(await ask("game-message", { action: "done" }), { message: "ok" });
  await everyoneDone;
  assert.equal(next[username], Number(count));
  while (socket.io.engine.transport.name !== WAYS[way].at(-1)) await sleep(10);
  socket.disconnect();
  return username;
}

const players = [4, 2].flatMap((version) => Object.keys(WAYS).map((way) => play(version, way)));
Promise.all(players).then((names) => console.log(names.join(" ")));
