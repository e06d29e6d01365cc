// With `#game=ID` this is one match, and without it the lobby.

import { openGame, render } from "../common/rumpus.js";
import { Lobby } from "./lobby.js";
import { lobbyScreen } from "./lobby-screens.js";
import { Match } from "./match.js";
import { matchScreen } from "./match-screen.js";
import { Orders } from "./orders.js";

// A connection hears every match that it has named, so each gets a connection of its own.
addEventListener("hashchange", () => location.reload());

const main = document.querySelector("main");
const address = new URLSearchParams(location.hash.slice(1));
const { name: account } = await fetch("../../whoami")
  .then((response) => response.json())
  .catch(() => ({}));
const game = openGame({ lasting: true, byCookie: Boolean(account), resume: () => place.resume() });
const place = address.has("game") ? openMatch() : openLobby();

function openLobby() {
  const lobby = new Lobby(game, account, () => render(main, lobbyScreen(lobby)));
  return lobby;
}

function openMatch() {
  const draw = () => render(main, matchScreen(match, orders));
  const match = new Match(game, address.get("game"), address.get("token"), draw);
  const orders = new Orders(match, draw);
  main.classList.add("wide");
  return match;
}
