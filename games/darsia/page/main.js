// Keeps the page's picture of the match. After each event it asks the server, and predicts nothing.

import {
  addBot,
  deadlineIn,
  forgetInvitation,
  openGame,
  playerName,
  render,
  toast,
} from "../common/rumpus.js";
import { isOwnTurn } from "./choices.js";
import { matchScreen, startScreen } from "./screens.js";
import { tellStory } from "./story.js";

const game = openGame({ auth: () => ({ wait: true }), resume });
const page = {
  item: game.recall("item") ?? 1,
  /** `match_info` and the answer to `request_arena_info`, as one object. */
  match: null,
  /** Each character of this match as it was last seen, since `match_info` omits the dead. */
  met: new Map(),
  /** A skill that waits for a cell, and the cells. */
  offer: null,
  log: [],
  popups: [],
  act,
  enter,
  leave,
  pickItem,
  useSkill,
};
let info;
let looking = null;
let isStale = false;

tellStory(game, page, draw);
game.on("match_info", (latest) => (info = latest));
game.on("use_dash_info", ({ dashRange }) => setOffer({ skill: "dash", cells: dashRange }));
game.on("use_spin_attack_info", ({ spinRange }) => setOffer({ skill: "spinAttack", cells: spinRange }));
game.socket.onAny((event) => {
  if (event.endsWith("_info")) return;
  page.offer = null;
  look();
});
addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey, repeat }) => {
  if (ctrlKey || metaKey || altKey || repeat || !page.match) return;
  if (key === "Escape") setOffer(null);
  else if (/^\w$/.test(key)) document.querySelector(`[aria-keyshortcuts="${key}" i]`)?.click();
});

async function resume() {
  page.offer = null;
  await look();
  // The server holds no seat for a player who is waiting for strangers.
  if (!page.match && game.recall("finding")) await enter("find");
}

/** Events come in bursts, so one question is under way at a time, and one more if it is outdated. */
function look() {
  isStale = true;
  return (looking ??= askUntilFresh().finally(() => (looking = null)));
}

async function askUntilFresh() {
  while (isStale) {
    isStale = false;
    game.emit("request_match_info");
    const arena = await game.socket.askOnce("request_arena_info");
    if (arena.error) noteAbsence();
    else if (!isStale || arena.winnerId !== null) adopt({ ...info, ...arena });
  }
  draw();
}

function noteAbsence() {
  // A result stays on show until the player has had enough of it.
  if (!page.match || page.match.state === "finished") return;
  if (!game.recall("finding")) toast("You are no longer in the match", "info");
  page.match = null;
}

function adopt(match) {
  if (match.code !== page.match?.code) Object.assign(page, { met: new Map(), log: [] });
  else if (page.match.state === "finished") return;
  if (match.turn.turnNumber === 0) page.met.clear();
  for (const who of match.characters) page.met.set(who.id, who);
  if (match.state !== "lobby") game.remember("finding", undefined);
  if (match.secondsToConfirm !== null && game.recall("solo")) game.emit("match_ready_confirm");
  const seconds = match.state === "started" ? match.turn.remainingSeconds : match.secondsToConfirm;
  Object.assign(page, { match, deadline: deadlineIn(seconds) });
}

/** `way` is "bots", "host", "find", or "join" with a `code`. */
async function enter(way, code) {
  const { item } = page;
  game.remember("finding", way === "find");
  game.remember("solo", way === "bots");
  const entry = { name: playerName(), item, code, private: way === "bots" || way === "host" };
  const seat = await game.requestOnce("enter_match", entry);
  if (seat) forgetInvitation();
  await look();
  if (!seat || way !== "bots") return;
  const { numberOfPlayers } = page.match;
  for (let seated = 1; seated < numberOfPlayers; seated++) {
    if (!(await addBot({ code: seat.code, item }))) break;
  }
}

async function leave() {
  game.remember("finding", undefined);
  page.match = null;
  // It is refused if the match has closed already, which is as good.
  await game.socket.askOnce("try_leave");
  page.match = null;
  draw();
}

async function act(event, payload = {}) {
  await game.requestOnce(event, payload);
  // Confirming brings no event.
  if (event === "match_ready_confirm") await look();
}

function useSkill(skillName) {
  if (page.offer?.skill === skillName) setOffer(null);
  else act("try_use_skill", { skillName });
}

function setOffer(offer) {
  page.offer = offer;
  draw();
}

function pickItem(item) {
  game.remember("item", (page.item = item));
  draw();
}

function draw() {
  const { match } = page;
  const call = match && (isOwnTurn(match) ? "Your turn" : match.secondsToConfirm !== null && "Ready?");
  // For a player who is in another tab.
  document.title = call ? `${call} · Darsia` : "Darsia";
  render(document.querySelector("main"), (match ? matchScreen : startScreen)(page));
}
