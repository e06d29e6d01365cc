// Turns the match's events into lines for the log, and numbers that rise from the board.

import { h } from "../common/rumpus.js";
import { SKILLS } from "./art.js";

const LOG_LINES = 5;
const POPUP_MS = 1400;

export function tellStory(game, page, draw) {
  let count = 0;
  const name = (id) => h("bdi", page.met.get(id)?.name ?? "Someone");
  const say = (...words) => (page.log = [{ key: ++count, words }, ...page.log].slice(0, LOG_LINES));

  function popUp(id, text, kind, strikerId) {
    const [cell, from] = [id, strikerId].map((who) => page.met.get(who)?.pawn.location);
    if (!cell) return;
    page.popups.push({ key: ++count, cell, from, text, kind });
    setTimeout(() => {
      page.popups.shift();
      draw();
    }, POPUP_MS);
  }

  game.on("attack", ({ aggressorId, targetId, type, damage }) => {
    const verb = { miss: " misses ", regular: " hits ", critical: " critically hits " }[type];
    say(name(aggressorId), verb, name(targetId), damage ? ` for ${damage}.` : ".");
    popUp(targetId, damage ? `−${damage}${type === "critical" ? "!" : ""}` : "Miss", type, aggressorId);
  });
  game.on("kill", ({ killedCharacterId }) => say(name(killedCharacterId), " falls."));
  game.on("leave", ({ characterId }) => say(name(characterId), " has left."));
  game.on("open_chest", ({ receiverId }) => say(name(receiverId), " opens a chest."));
  game.on("private_open_chest", ({ receiverId, skillName }) => {
    say(`You find ${SKILLS[skillName].title}.`);
    popUp(receiverId, `+${SKILLS[skillName].title}`, "skill");
  });
  game.on("use_skill", ({ casterId, skillName }) => {
    say(name(casterId), ` uses ${SKILLS[skillName].title}.`);
    popUp(casterId, SKILLS[skillName].title, "skill");
  });
}
