// Times, kinds and facts as the page writes them.

export function clock(time_s, tenths = true) {
  const total = Math.round(time_s * 10) / 10;
  const pad = (number) => String(Math.floor(number)).padStart(2, "0");
  const minutes = Math.floor(total / 60);
  const head = minutes >= 60 ? `${Math.floor(minutes / 60)}:${pad(minutes % 60)}` : minutes;
  return `${head}:${pad(total % 60)}${tenths ? `.${Math.round(total * 10) % 10}` : ""}`;
}

export const span = ({ start_s, end_s }) =>
  start_s === end_s ? clock(start_s) : `${clock(start_s)}–${clock(end_s)}`;
export const spaced = (text) => text.replaceAll("_", " ");
export const titled = (text) => spaced(text).replace(/^./, (first) => first.toUpperCase());
export const percent = (share) => `${Math.round(share * 100)}%`;
export const count = (n, noun) => `${n.toLocaleString()} ${noun}${n === 1 ? "" : "s"}`;
export const joined = (...parts) => parts.filter(Boolean).join(" · ");
export const date = (iso) =>
  iso && new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export const deed = (fact, name) =>
  spaced(fact.predicate) + (fact.object ? ` ${name(fact.object)}` : "");
export const sentence = (fact, name = spaced) => `${name(fact.subject)} ${deed(fact, name)}`;
