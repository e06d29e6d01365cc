// What `playMatch` shows around the board.

import {
  botButton,
  countdown,
  form,
  h,
  hero,
  invitation,
  invitationBox,
  nameField,
  playerName,
} from "./rumpus.js";

const REASONS = { timeout: "Time ran out.", forfeit: "The other side left." };

export function startScreen({ enter, playBots, bots, matches }) {
  const { code } = invitation();
  const submit = ({ event }) => {
    const fields = { ...(code && { code }), ...(event !== "match:watch" && { name: playerName() }) };
    return event === "bots" ? playBots(fields) : enter(event, fields);
  };
  const choice = (selector, value, label) => h(selector, { name: "event", value }, label);
  const choices = code
    ? [
        choice("button.primary", "match:join", "Join the match"),
        choice("button", "match:watch", "Watch"),
        h("a.button.quiet", { href: "." }, "Play another match"),
      ]
    : [
        choice("button.primary", "match:find", "Play"),
        bots && choice("button", "bots", "Play against a bot"),
        choice("button", "match:host", "Play with a friend"),
      ];
  const watchable = ({ code, players }) =>
    h(
      "li",
      { key: code },
      h("span.name.grow", players.map((name) => name || "Someone").join(" against ")),
      h("button.small", { onclick: () => enter("match:watch", { code }) }, "Watch"),
    );
  return h(
    ".narrow.stack",
    { key: "start" },
    hero(),
    form(".card.stack", submit, code && h("h3", "You are invited"), nameField(), choices),
    !code &&
      matches?.playing?.length > 0 &&
      h("section.card.stack", h("h3", "Being played"), h("ul.list", matches.playing.map(watchable))),
  );
}

export function replacedScreen({ takeBack }) {
  return h(
    ".narrow.card.stack.centered",
    h("p", "Your seat is now in another tab."),
    h("button.primary", { onclick: takeBack }, "Play here"),
  );
}

export function matchScreen(page) {
  const { state, leave } = page;
  const resigns = state.phase === "playing" && state.you !== null;
  return h(
    ".narrow.stack",
    { key: "match" },
    h("ul.seats", Array.from({ length: state.seats }, (_, seat) => seatCard(page, seat))),
    h(
      ".row.centered",
      h("h2", { role: "status" }, headline(state)),
      countdown(page.deadline, page.turnSeconds),
    ),
    state.phase === "waiting" ? waitingCard(page) : page.board(state, page.request),
    state.result && state.you !== null && playAgain(page),
    h(
      ".row.centered",
      state.spectators > 0 && h("span.badge", `${state.spectators} watching`),
      h("button.quiet", { onclick: leave }, resigns ? "Resign" : "Leave"),
    ),
  );
}

function seatCard({ state, sign }, seat) {
  const player = state.players.find((player) => player.seat === seat);
  const isAwaited = seat !== state.you && player?.connected === false && !state.result;
  return h(
    "li",
    { "aria-current": state.turn === seat, style: { "--seat": `var(--seat-${seat % 6})` } },
    h("b", sign(seat)),
    player ? h("span.name", player.name) : h("span.muted", "Empty"),
    seat === state.you && h("span.badge", "you"),
    isAwaited && h("span.badge.bad", "away"),
  );
}

function headline({ phase, players, result, turn, you }) {
  const nameOf = (seat) => players.find((player) => player.seat === seat)?.name ?? `Seat ${seat + 1}`;
  if (phase === "waiting") return "Waiting for players…";
  if (!result) {
    if (turn === null) return "In play";
    return turn === you ? "Your turn" : [h("bdi", nameOf(turn)), "’s turn"];
  }
  const { winner, reason } = result;
  const why = REASONS[reason] ? `${REASONS[reason]} ` : "";
  if (winner === null) return `${why}It’s a draw.`;
  return [why, winner === you ? "You win!" : [h("bdi", nameOf(winner)), " wins."]];
}

function waitingCard({ state: { code }, bots }) {
  return h(
    ".card.stack",
    h("p", "Send a friend this link, or take the next seat yourself in a new tab."),
    invitationBox({ code }),
    bots && botButton({ code }),
  );
}

function playAgain({ enter, playBots, bots }) {
  const again = (event) => () => enter(event, { name: playerName() });
  return [
    h("button.primary", { onclick: again("match:find") }, "Play again"),
    h(
      ".row",
      bots && h("button.grow", { onclick: () => playBots({ name: playerName() }) }, "Against a bot"),
      h("button.grow", { onclick: again("match:host") }, "Invite a friend"),
    ),
  ];
}
