// Plays over TLS by each transport, and prints the answers.
const { readFileSync } = require("node:fs");
const { io } = require("socket.io-client-4");

const [url, certificate, token] = process.argv.slice(2);

async function play(transports) {
  const socket = io(url, {
    transports,
    ca: readFileSync(certificate),
    query: { token },
    forceNew: true,
    reconnection: false,
  });
  socket.on("connect_error", (error) => {
    throw error;
  });
  if (transports.length > 1) await new Promise((done) => socket.io.engine.once("upgrade", done));
  await socket.emitWithAck("sit", "a", transports.join());
  const { length } = await socket.emitWithAck("order", { drink: "a".repeat(900_000), glasses: 1 });
  console.log(socket.io.engine.transport.name, await socket.emitWithAck("round"), length > 900_000);
  socket.close();
}

(async () => {
  for (const transports of [["polling"], ["websocket"], ["polling", "websocket"]]) await play(transports);
})();
