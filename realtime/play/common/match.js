// The whole page of a `Match`, but for its board: finding, inviting, watching, clock and result.

import { addBot, hasBot } from "./invitations.js";
import { deadlineIn, forgetInvitation, invitation, openGame, render, toast } from "./rumpus.js";
import { matchScreen, replacedScreen, startScreen } from "./match-screens.js";

const LIST_EVERY_MS = 4000;

/**
 * `board(state, request)` describes the board for a `match:state`. `sign(seat)` marks a seat's
 * player. Other options are those of `openGame`.
 */
export function playMatch({ board, sign = (seat) => seat + 1, ...options }) {
  const game = openGame({ ...options, resume });
  const page = { board, sign, request: game.request, enter, playBots, leave, takeBack };
  let ready = false;
  let heard = false;

  game.on("connect", () => (heard = false));
  game.on("match:state", (state) => {
    heard = true;
    const sameTurn = state.code === page.state?.code && state.turnNumber === page.state.turnNumber;
    page.turnSeconds = Math.max(state.secondsLeft, sameTurn ? page.turnSeconds : 0);
    Object.assign(page, { state, deadline: deadlineIn(state.secondsLeft), replaced: false });
    if (state.phase === "finished" || (state.phase === "playing" && state.you !== null)) {
      game.remember("wish", undefined);
    }
    draw();
  });
  game.on("match:left", ({ code, reason }) => {
    // A result stays on show until the player has had enough of it.
    if (code !== page.state?.code || (reason === "closed" && page.state.result)) return;
    game.remember("wish", undefined);
    Object.assign(page, { state: null, replaced: reason === "replaced" });
    draw();
  });
  setInterval(() => game.socket.connected && !page.state && list(), LIST_EVERY_MS);

  async function list() {
    page.matches = await game.socket.askOnce("match:list");
    draw();
  }

  /** The server returns a player to a held seat unasked, before it answers anything else. */
  async function resume() {
    [page.bots] = await Promise.all([hasBot(), list()]);
    // It holds no place for a spectator, or for a player who is waiting for strangers.
    const wish = game.recall("wish");
    if (wish && (!heard || wish.event === "match:watch")) await enter(wish.event, wish.fields);
    if (!heard && page.state && !page.state.result) {
      toast("The match ended while you were away", "info");
      page.state = null;
    }
    if (page.state?.result && invitation().code) page.state = null;
    ready = true;
    draw();
  }

  async function enter(event, fields) {
    game.remember("wish", { event, fields });
    const place = await game.requestOnce(event, fields);
    if (place) forgetInvitation();
    else game.remember("wish", undefined);
    draw();
    return place;
  }

  async function playBots(fields) {
    const place = await enter("match:host", fields);
    if (!place) return;
    // The answer may come ahead of the first state, which says how many seats there are.
    if (page.state?.code !== place.code) await list();
    for (let seat = 1; seat < page.state.seats; seat++) await addBot({ code: place.code });
  }

  async function leave() {
    game.remember("wish", undefined);
    // It is refused if the match has closed already, which is as good.
    await game.socket.ask("match:leave");
    page.state = null;
    await list();
  }

  function takeBack() {
    page.replaced = false;
    game.socket.close();
    game.socket.open();
  }

  function draw() {
    const screen = page.replaced ? replacedScreen : page.state ? matchScreen : startScreen;
    if (ready) render(document.querySelector("main"), screen(page));
  }

  return game;
}
