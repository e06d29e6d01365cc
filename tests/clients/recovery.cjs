// A client loses its transport, misses two messages, and gets them back by itself.
const assert = require("node:assert/strict");
const io = require("socket.io-client-4");
const url = process.argv[2];
const once = (socket, event) => new Promise((resolve) => socket.once(event, resolve));

(async () => {
  const [host, ann] = [1, 2].map(() => io(url, { forceNew: true, reconnection: false }));
  const { gameID } = await host.emitWithAck("newgame");
  const heard = [];
  ann.on("game-message", (message) => heard.push(message.action));
  ann.emit("joingame", { gameID, username: "Ann" });
  await once(ann, "playerConnect");
  const id = ann.id;
  const lost = once(ann, "disconnect");
  ann.io.engine.close();
  await lost;
  for (const action of ["one", "two"]) await host.emitWithAck("game-message", { action });
  ann.connect();
  await once(ann, "connect");
  assert.deepEqual([ann.recovered, ann.id], [true, id]);
  await ann.emitWithAck("game-message", { action: "three" });
  console.log(heard.join(" "));
  for (const socket of [host, ann]) socket.disconnect();
})();
