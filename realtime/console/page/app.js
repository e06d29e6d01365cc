// The frame of the console: signing in, and the screen that the address names.

import { access, setToken } from "./api.js";
import { gameScreen } from "./game.js";
import { gamesScreen } from "./games.js";
import { overviewScreen } from "./overview.js";
import { playersScreen } from "./players.js";
import { disconnectAll, playgroundScreen } from "./playground.js";
import { h, linkTo, redraw, show } from "./screen.js";
import { problem, tabs } from "./widgets.js";

const SCREENS = new Map([
  ["overview", overviewScreen],
  ["games", gamesScreen],
  ["game", gameScreen],
  ["players", playersScreen],
  ["playground", playgroundScreen],
]);
const MENU = { overview: "Overview", games: "Games", players: "Players", playground: "Playground" };

const addressFields = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** The token of a link leaves the address at once, so that it is not shared or bookmarked. */
function followAddress() {
  const { token } = addressFields();
  if (token) {
    history.replaceState(null, "", location.pathname);
    setToken(token);
  }
  redraw();
}

function frame() {
  const fields = addressFields();
  const view = SCREENS.has(fields.view) ? fields.view : "overview";
  const current = view === "game" ? "games" : view;
  const signOut = () => {
    disconnectAll();
    setToken(null);
  };
  return [
    h(
      "header.top",
      h("h1", h("img", { src: "../play/common/icon.svg", alt: "" }), "Rumpus console"),
      tabs("Screens", Object.entries(MENU).map(([key, label]) => [label, linkTo(key), key === current])),
      h("button.small.quiet", { onclick: signOut }, "Sign out"),
    ),
    h("main.page.stack", { key: `${view} ${fields.id}` }, SCREENS.get(view)(fields)),
  ];
}

function signIn() {
  function onsubmit(event) {
    event.preventDefault();
    setToken(event.target.elements.token.value.trim());
  }
  const input = h("input", { name: "token", type: "password", required: true, autofocus: true, autocomplete: "current-password" });
  return h(
    "main.page.narrow",
    h("header.hero", h("img", { src: "../play/common/icon.svg", alt: "" }), h("h1", "Rumpus console")),
    h(
      "form.card.stack",
      { onsubmit },
      h("p", "Enter the server's ", h("code", "RUMPUS_ADMIN_TOKEN"), ". If it has none, open the link that it printed at its last start."),
      access.refused && problem("That is not this server's token."),
      h("label", "Operator's token", input),
      h("button.primary", "Sign in"),
    ),
  );
}

show(() => (access.token ? frame() : signIn()));
followAddress();
addEventListener("hashchange", followAddress);
