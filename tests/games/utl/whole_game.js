// One whole game between both real clients, in both dialects. Prints what each player saw.
const assert = require("node:assert");
const io2 = require("socket.io-client-2");
const io4 = require("socket.io-client-4").io;

const url = process.argv[2];
const api = { path: "/api/socket.io", forceNew: true, reconnection: false };

function watch(socket) {
  const player = { socket, view: {}, successes: [], waiters: [] };
  const update = ({ channel }) => {
    Object.assign(player.view, channel);
    player.waiters = player.waiters.filter((isDone) => !isDone());
  };
  socket.on("updateChannel", update).on("channel/update", update);
  socket.on("success", (text) => player.successes.push(text));
  player.ask = (event, value, answer) =>
    new Promise((resolve) => socket.once(answer, resolve).emit(event, value));
  player.until = (holds) =>
    new Promise((resolve) => {
      const isDone = () => holds(player.view) && (resolve(), true);
      if (!isDone()) player.waiters.push(isDone);
    });
  return player;
}

const status = (name) => (view) => view.currentStatus === name;
const entryOf = (player) => player.view.players.find((entry) => entry.id === player.id);

// Node's clients keep no cookies, so this does what a browser would.
function withCookieJar() {
  const socket = io2(url, api);
  const player = watch(socket);
  socket.io.engine.transport.pollXhr.on("data", function () {
    player.setCookie = this.xhr.getResponseHeader("set-cookie")[0];
  });
  return player;
}

async function main() {
  const ann = watch(io4(url + "/utl", { forceNew: true }));
  let bob = withCookieJar();
  const cyd = watch(io4(url, { ...api, transports: ["websocket"] }));
  ann.id = (await ann.ask("init/createPlayer", { player: "Ann" }, "init/playerCreated")).player.id;
  const { player, token } = await bob.ask("createPlayer", "Bob", "playerCreated");
  cyd.id = (await cyd.ask("createPlayer", "Cyd", "playerCreated")).player.id;
  assert.match(bob.setCookie, /HttpOnly/);
  const cookie = bob.setCookie.split(";")[0];
  assert.equal(cookie, "utl_token=" + token);

  const options = { channelName: "Den", maxPoints: 1 };
  const { channel } = await ann.ask("channel/create", { channel: options }, "channel/created");
  await bob.ask("gotoChannel", String(channel.id), "updateChannel");
  await cyd.ask("gotoChannel", channel.id, "updateChannel");
  ann.socket.emit("utl/nextRound");
  await Promise.all([ann, bob, cyd].map((p) => p.until(status("PLAYING_CARD"))));

  // Bob reloads the page: only his cookie gets the seat back.
  bob.id = player.id;
  const hand = entryOf(bob).hand;
  bob.socket.close();
  await ann.until((view) => !view.players[1].connected);
  const impostor = watch(io2(url, api));
  assert.equal(await impostor.ask("createPlayer", "Bob", "err"), "Name already in use");
  bob = watch(io2(url, { ...api, extraHeaders: { Cookie: cookie } }));
  bob.id = (await bob.ask("createPlayer", "bob", "playerCreated")).player.id;
  await bob.ask("gotoChannel", channel.id, "updateChannel");
  assert.deepEqual(entryOf(bob).hand, hand);

  const players = [ann, bob, cyd];
  const judge = players.find((p) => entryOf(p).isGameMaster);
  const [winner, loser] = players.filter((p) => p !== judge);
  const places = ann.view.deckQuestion.match(/______/g).map((_, place) => place);
  const best = entryOf(winner).hand[0];
  winner.socket.emit("selectedAnswers", places);
  loser.socket.emit("utl/selectedAnswers", { answers: places });
  await Promise.all(players.map((p) => p.until(status("JUDGING_CARD"))));
  const carrier = judge.view.players.find((entry) => entry.hand[0].id === best.id);
  judge.socket.emit("selectedJudgment", carrier.id);
  await Promise.all(players.map((p) => p.until(status("IDLE"))));

  console.log(JSON.stringify([entryOf(winner).name, players.map((p) => p.successes)]));
  process.exit(0);
}

main();
