// Times, kinds and facts as the page writes them.

const pad = (number) => String(Math.floor(number)).padStart(2, "0");

/** Halves go to the even side, as they do in reports and in the terminal. */
const round = (number) => (number % 1 === 0.5 ? 2 * Math.round(number / 2) : Math.round(number));

export function clock(time_s, tenths = true) {
  const total = round(time_s * 10) / 10;
  const minutes = Math.floor(total / 60);
  const head = minutes >= 60 ? `${Math.floor(minutes / 60)}:${pad(minutes % 60)}` : minutes;
  return `${head}:${pad(total % 60)}${tenths ? `.${Math.round(total * 10) % 10}` : ""}`;
}

export const span = ({ start_s, end_s }) =>
  start_s === end_s ? clock(start_s) : `${clock(start_s)}–${clock(end_s)}`;
export const spaced = (text) => text.replaceAll("_", " ");
export const titled = (text) => spaced(text).replace(/^./, (first) => first.toUpperCase());
export const percent = (share) => `${round(share * 100)}%`;
export const hundredths = (number) => (round(number * 100) / 100).toFixed(2);
export const count = (n, noun) => `${n.toLocaleString()} ${noun}${n === 1 ? "" : "s"}`;
export const joined = (...parts) => parts.filter(Boolean).join(" · ");

/** How many minutes the browser's zone is ahead of UTC at a moment. */
export const utcOffset = (moment) => -Math.round(new Date(moment).getTimezoneOffset());

/** As a report writes it: 2026-03-01 22:15:04 UTC+01:00. */
export function date(iso) {
  if (!iso) return null;
  const ahead = utcOffset(iso);
  const local = new Date(Date.parse(iso) + ahead * 60_000).toISOString();
  const zone = `${ahead < 0 ? "-" : "+"}${pad(Math.abs(ahead) / 60)}:${pad(Math.abs(ahead) % 60)}`;
  return local.replace("T", " ").replace(/\.\d+Z/, ` UTC${zone}`);
}

export const deed = (fact, name) =>
  spaced(fact.predicate) + (fact.object ? ` ${name(fact.object)}` : "");
export const sentence = (fact, name = spaced) => `${name(fact.subject)} ${deed(fact, name)}`;
export const pictured = ({ entity, caption }, name = spaced) =>
  `keyframe${entity ? ` of ${name(entity)}` : ""}${caption ? `: ${caption}` : ""}`;
