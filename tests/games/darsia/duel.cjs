// Two swords walk up to each other and fight to the end. Prints what each player saw.
const [url, version] = process.argv.slice(2);
const io = require(`socket.io-client-${version}`);

const distance = (a, b) => Math.abs(a.x - b.x) + Math.abs(a.y - b.y);

function play(name, transports, encode) {
  const socket = io(url, { forceNew: true, transports, query: { name } });
  const ask = (event, payload) => new Promise((answer) => socket.emit(event, encode(payload), answer));
  const seen = { name, damage: 0 };
  const places = {};

  const introduced = new Promise((resolve) => {
    socket.on("match_info", (match) => {
      seen.id = match.clientCharacterId;
      for (const { id, pawn } of match.characters) places[id] = pawn.location;
      resolve();
    });
  });
  socket.on("match_ready", async () => {
    socket.emit("request_match_info");
    await introduced;
    socket.emit("match_ready_confirm", "");
  });
  socket.on("move", ({ characterId, path }) => (places[characterId] = path.at(-1)));
  socket.on("attack", ({ targetId, damage }) => (seen.damage += targetId === seen.id ? damage : 0));
  socket.on("kill", ({ killedCharacterId }) => (seen.killed = killedCharacterId));
  socket.on("start_turn", async ({ turn, inTurnMovementRange }) => {
    if (turn.characterInTurn !== seen.id) return;
    const enemy = 3 - seen.id;
    const away = (cell) => distance(cell, places[enemy]);
    const [targetLocation] = inTurnMovementRange.sort((a, b) => away(a) - away(b));
    await ask("try_move", { targetLocation });
    await ask("try_attack", { targetId: enemy });
    await ask("try_pass", {});
  });
  socket.on("end_match", ({ winnerId }) => {
    seen.winner = winnerId;
    socket.emit("try_leave");
  });
  socket.on("goto", ({ where }) => {
    if (where !== "menu") return;
    console.log(JSON.stringify(seen));
    socket.close();
  });
}

play("objects", ["polling", "websocket"], (payload) => payload);
play("text", ["websocket"], JSON.stringify);
