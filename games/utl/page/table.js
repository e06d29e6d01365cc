// A seat at a table: the scores, and one stage for each status.

import { botButton, countdown, h, invitationBox } from "../common/rumpus.js";
import { capitalised, face, sentence } from "./cards.js";
import { HOW } from "./lobby.js";

/** The key for each place in the hand. */
const KEYS = "1234567890";
const STAGES = {
  IDLE: gathering,
  PLAYING_CARD: answering,
  JUDGING_CARD: judging,
  WAITING_GAME: verdict,
};

export function tableScreen(session, chat) {
  const { name, currentStatus, opts } = session.table;
  return h(
    ".table",
    { key: "table" },
    h(
      "section.scores",
      h(
        ".row",
        h("h3.name.grow", name),
        h("span.muted.small", `First to ${opts.playerMaxPoint}`),
        h("button.quiet.small", { onclick: () => session.leave() }, "Leave"),
      ),
      h("ul", { "aria-label": "Scores" }, session.table.players.map((entry) => seat(session, entry))),
    ),
    chat.latest(),
    h("section.stage.stack", { key: currentStatus }, STAGES[currentStatus](session)),
    chat.view(),
  );
}

export function onKey(session, { key, target, repeat, altKey, ctrlKey, metaKey }) {
  if (repeat || altKey || ctrlKey || metaKey || target.matches("input")) return;
  const mayAnswer = session.table.currentStatus === "PLAYING_CARD" && !session.entry.isGameMaster;
  if (mayAnswer && KEYS.includes(key)) session.toggle(KEYS.indexOf(key));
}

function seat(session, { id, name, score, isGameMaster, connected }) {
  return h(
    "li",
    { key: id, class: [isGameMaster && "judge", !connected && "away"] },
    face({ id, name }),
    h("span.name", { title: name }, name),
    h(
      "span.tags",
      id === session.me.id && h("span.badge", "You"),
      isGameMaster && h("span.badge.accent", "Judge"),
      !connected && h("span.badge.bad", "Away"),
    ),
    h("b.score", { key: score }, score),
  );
}

/** A player whom the news names, and who may have left. */
function named({ table }, name) {
  return table.players.find((entry) => entry.name === name) ?? { id: 0, name };
}

function headline({ clock }, text) {
  return h(".headline", h("h2", { role: "status" }, text), countdown(clock.deadline, clock.total));
}

function dealing(session, label) {
  return session.isAdmin
    ? h("button.primary.deal", { onclick: () => session.deal() }, label)
    : h("p.muted.centered", `Waiting for ${session.table.admin.name} to deal…`);
}

function gathering(session) {
  const { id, players, opts } = session.table;
  const missing = opts.minPlayersCount - players.filter(({ connected }) => connected).length;
  const winner = /^(.+) wins the game$/.exec(session.round.news.at(-1))?.[1];
  const hasPlayed = session.round.hand.length > 0 || players.some(({ score }) => score > 0);
  const fields = { channel: id };
  return [
    winner
      ? h(
          ".victory",
          h(".confetti", Array.from({ length: 14 }, (_, n) => h("i", { style: { "--n": n, color: `var(--seat-${n % 6})` } }))),
          face(named(session, winner)),
          headline(session, winner === session.me.name ? "You win the game!" : `${winner} wins the game`),
        )
      : [headline(session, hasPlayed ? "The game is over" : "Gather round"), h("p.muted", HOW)],
    missing > 0
      ? h("p.centered", `Waiting for ${missing} more ${missing > 1 ? "players" : "player"}…`)
      : dealing(session, hasPlayed ? "Play again" : "Start the game"),
    players.length < opts.maxPlayersCount &&
      h(".card.stack", h("h3", "It is funnier with more"), invitationBox(fields), botButton(fields)),
  ];
}

function answering(session) {
  const { entry, selection, blanks, table } = session;
  const chosen = selection.map((place) => entry.hand[place]);
  const question = h("p.question", sentence(table.deckQuestion.text, chosen));
  if (entry.isGameMaster) {
    return [
      h(".prompt", headline(session, "You are the judge"), question),
      h(".backs", { "aria-hidden": true }, table.players.slice(1).map((_, n) => h("i", { style: { "--n": n } }, "?"))),
      h("p.muted.centered", "The others are choosing their cards. You will pick the best answer."),
    ];
  }
  const left = blanks - selection.length;
  const wanted = blanks === 1 ? "a card" : `${left}${selection.length ? " more" : ""} card${left > 1 ? "s" : ""}`;
  return [
    h(".prompt", headline(session, left > 0 ? `Choose ${wanted}` : "Played! Or swap"), question),
    h(".hand", { role: "group", "aria-label": "Your hand" }, entry.hand.map((card, place) => handCard(session, card, place))),
  ];
}

function handCard(session, { id, text, definition }, place) {
  const order = session.selection.indexOf(place) + 1;
  return h(
    "button.paper",
    { key: id, "aria-pressed": order > 0, "aria-keyshortcuts": KEYS[place], onclick: () => session.toggle(place) },
    h("span.words", capitalised(text)),
    definition && h("small", definition),
    h("kbd", { "aria-hidden": true }, KEYS[place]),
    order > 0 && h("span.stamp", session.blanks > 1 ? `Blank ${order}` : "Played"),
  );
}

function judging(session) {
  const { entry, judge, place, round, table } = session;
  // Not in the order of the seats, which would suggest that a card is that player's.
  const carriers = table.players.filter((other) => other !== judge);
  carriers.sort((one, other) => one.hand[0].id - other.hand[0].id);
  const answer = (carrier) => {
    const key = carrier.hand[0].id;
    const stamp = round.hand.includes(key) ? "Yours" : round.places[key] && `${capitalised(round.places[key])} place`;
    const content = [h("span.words", sentence(table.deckQuestion.text, carrier.hand)), stamp && h("span.stamp", stamp)];
    return entry === judge
      ? h("button.paper", { key, disabled: Boolean(stamp), onclick: () => session.pick(carrier) }, content)
      : h("p.paper", { key }, content);
  };
  const task = place ? `Pick the answer in ${place} place` : "Pick the best answer";
  return [
    h(".prompt", headline(session, entry === judge ? task : `${judge.name} is judging…`)),
    h(".answers", { role: "group", "aria-label": "Answers" }, carriers.map(answer)),
    news(round.news),
  ];
}

function verdict(session) {
  const { judge, round, table } = session;
  const who = judge === session.entry ? "You judge" : `${judge.name} judges`;
  if (!judge.hand.length) {
    return [headline(session, "The judge has left"), h("p.muted", `That round is void. ${who} next.`), dealing(session, "Next round")];
  }
  // The judge's entry shows the cards, but is not their author if the author has since left.
  const author = round.news.at(-1)?.split(" ")[0] ?? judge.name;
  return [
    headline(session, author === session.me.name ? "You win the round!" : `${author} wins the round`),
    h(".question.winning", face(named(session, author)), h("p", sentence(table.deckQuestion.text, judge.hand))),
    news([...round.news, `${who} next`]),
    dealing(session, "Next round"),
  ];
}

function news(lines) {
  return h("p.row.centered", lines.map((line) => h("span.news", line)));
}
