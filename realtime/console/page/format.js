// Numbers, times and ids for people.

const number = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export const count = (value) => value.toLocaleString("en");
export const rounded = (value) => number.format(value);
export const shortId = (id) => id.slice(0, 10);

export function duration(milliseconds) {
  const seconds = milliseconds / 1000;
  if (seconds < 100) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  if (seconds < 6000) return `${Math.round(seconds / 60)} min`;
  if (seconds < 172_800) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86_400)} days`;
}

export function bytes(size) {
  const power = size < 1024 ? 0 : size < 2 ** 20 ? 1 : 2;
  return `${rounded(size / 1024 ** power)} ${["B", "KiB", "MiB"][power]}`;
}

/** Local time, with the date unless it is today's. */
export function moment(milliseconds) {
  const date = new Date(milliseconds);
  const today = date.toDateString() === new Date().toDateString();
  return today ? date.toLocaleTimeString("sv") : date.toLocaleString("sv");
}
