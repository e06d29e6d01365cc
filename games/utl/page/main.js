// Picks the screen: the start, the lobby, or a table.

import { render } from "../common/rumpus.js";
import { Chat } from "./chat.js";
import { lobbyScreen, startScreen } from "./lobby.js";
import { Session } from "./session.js";
import { onKey, tableScreen } from "./table.js";

const session = new Session(draw);
const chat = new Chat(session.game, draw);

function screen() {
  if (session.table) return tableScreen(session, chat);
  return session.isInLobby ? lobbyScreen(session, chat) : startScreen(session);
}

function draw() {
  render(document.querySelector("main"), screen());
}

addEventListener("keydown", (event) => session.table && onKey(session, event));
draw();
