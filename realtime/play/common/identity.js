// Who this tab is in one game: a token, and notes that survive a reload with it.

import { randomId } from "./socket.js";

const STAMP_MS = 20_000;
/** A tab in the background may get a timer only once a minute. */
const ABANDONED_MS = 150_000;

/**
 * Each tab is a player of its own. A `lasting` one also outlives its tab: a new tab becomes the
 * player whose tab was closed last, and a new player only if all are in use.
 */
export function openIdentity(game, lasting) {
  const prefix = `rumpus/${game}/`;
  const storage = lasting ? localStorage : sessionStorage;
  const key = sessionStorage.getItem(prefix) ?? unusedKey(storage, prefix) ?? prefix + randomId();
  sessionStorage.setItem(prefix, key);

  const read = () => JSON.parse(storage.getItem(key)) ?? { token: randomId(), notes: {} };
  const write = (changes) => storage.setItem(key, JSON.stringify({ ...read(), ...changes }));
  const stamp = (inUse) => write({ inUse, seen: Date.now() });
  stamp(true);
  if (lasting) {
    setInterval(stamp, STAMP_MS, true);
    addEventListener("pageshow", () => stamp(true));
    addEventListener("pagehide", () => stamp(false));
  }
  return {
    token: read().token,
    recall: (name) => read().notes[name],
    remember: (name, value) => write({ notes: { ...read().notes, [name]: value } }),
  };
}

function unusedKey(storage, prefix) {
  return Object.keys(storage)
    .filter((key) => key.startsWith(prefix))
    .map((key) => ({ key, ...JSON.parse(storage.getItem(key)) }))
    .filter(({ inUse, seen }) => !inUse || Date.now() - seen > ABANDONED_MS)
    .sort((a, b) => b.seen - a.seen)[0]?.key;
}
