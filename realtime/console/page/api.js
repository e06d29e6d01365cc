// The server's answers, and the operator's token that they need.

import { keep, redraw } from "./screen.js";

const TOKEN_KEY = "rumpus-console";
const REFRESH_MS = 2000;

export const access = { token: sessionStorage.getItem(TOKEN_KEY), refused: false };

/** The token lasts as long as the tab. Null signs out. */
export function setToken(token, refused = false) {
  if (token && /[^ -~]/.test(token)) return setToken(null, true);
  Object.assign(access, { token, refused });
  if (token) sessionStorage.setItem(TOKEN_KEY, token);
  else sessionStorage.removeItem(TOKEN_KEY);
  redraw();
}

export async function ask(name, fields = {}, method = "GET") {
  const { token } = access;
  const headers = { Authorization: `Bearer ${token}` };
  let response, answer;
  try {
    response = await fetch(`api/${name}?${new URLSearchParams(fields)}`, { method, headers });
    answer = await response.json();
  } catch {
    throw new Error(response ? `The server answered ${response.status}` : "No answer from the server");
  }
  if (response.status === 401 && token === access.token) setToken(null, true);
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** `{data, error, load}` of one question, which is asked again while it is on show, if `live`. */
export function use(name, fields = {}, live = true) {
  return keep(`${access.token} ${name} ${live} ${JSON.stringify(fields)}`, () => {
    let timer;
    const answer = { data: null, error: null, load, forget: () => (live = false) };
    async function load() {
      const began = performance.now();
      try {
        Object.assign(answer, { data: await ask(name, fields), error: null });
      } catch (error) {
        answer.error = error.message;
      }
      redraw();
      // A question that is slow to answer is asked less often, to spare the server.
      wait(Math.max(REFRESH_MS, 10 * (performance.now() - began)));
    }
    function wait(milliseconds) {
      clearTimeout(timer);
      timer = setTimeout(() => live && (document.hidden ? wait(REFRESH_MS) : load()), milliseconds);
    }
    load();
    return answer;
  });
}
