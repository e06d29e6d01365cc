// What the player can do now, worked out from what the server last said.

const HAND_SIZE = 3;

export const keyOf = ({ x, y }) => `${x},${y}`;
export const ownCharacter = (match) => match.characters.find(({ id }) => id === match.clientCharacterId);
export const isOwnTurn = (match) => match.turn.characterInTurn === match.clientCharacterId;

export function activeSkills(match, id) {
  return match.activeSkills.find(({ characterId }) => characterId === id)?.skillNames ?? [];
}

/** The cells that the player's weapon reaches, while its attack is unspent. */
export function reach({ match, offer }) {
  if (!isOwnTurn(match) || !match.turn.canAttack || offer) return [];
  const { x, y } = ownCharacter(match).pawn.location;
  return match.attackRange.map((offset) => keyOf({ x: x + offset.x, y: y + offset.y }));
}

/** By cell: the `kind` and `label` of what a click does, and its `request`. */
export function choices(page) {
  const { match, offer } = page;
  const found = new Map();
  if (!isOwnTurn(match)) return found;
  const { location, carriedSkills } = ownCharacter(match).pawn;
  const add = (cell, kind, label, ...request) => found.set(keyOf(cell), { kind, label, request });

  if (offer?.skill === "dash") {
    for (const cell of offer.cells) {
      add(cell, "dash", `Dash to ${keyOf(cell)}`, "confirm_use_dash", { targetLocation: cell });
    }
  } else if (offer) {
    for (const cell of offer.cells) {
      add(cell, "attack", `Spin through ${keyOf(cell)}`, "confirm_use_spin_attack");
    }
  } else {
    for (const cell of match.movementRange) {
      add(cell, "move", `Move to ${keyOf(cell)}`, "try_move", { targetLocation: cell });
    }
    found.delete(keyOf(location));
    const cells = reach(page);
    for (const { id, name, pawn } of match.characters) {
      if (cells.includes(keyOf(pawn.location))) {
        add(pawn.location, "attack", `Attack ${name}`, "try_attack", { targetId: id });
      }
    }
    for (const { location: cell, turnsToOpen } of match.chests) {
      const isBeside = Math.abs(cell.x - location.x) + Math.abs(cell.y - location.y) === 1;
      if (isBeside && !turnsToOpen && carriedSkills.length < HAND_SIZE) {
        add(cell, "open", `Open the chest at ${keyOf(cell)}`, "try_open_chest", { chestLocation: cell });
      }
    }
  }
  return found;
}
