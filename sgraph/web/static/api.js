// Addresses of the server and of the page, and calls whose errors a person can read.

export const UNREACHABLE = "The server does not answer. Start sgraph serve again, then try again.";

function query(values) {
  const text = new URLSearchParams(Object.entries(values).filter(([, value]) => value)).toString();
  return text && `?${text}`;
}

export const address = (parts, values = {}) =>
  `/api/${parts.map(encodeURIComponent).join("/")}${query(values)}`;
export const frameAddress = (clip, time_s, max_side) =>
  clip.path && address(["clips", clip.id, "frame"], { time_s, max_side });

/** Rounded up, so that the link still lies inside a fact that starts at this time. */
export const clipLink = (clip, time_s = 0, event = null) =>
  `#/clip/${clip.id}${query({ t: Math.ceil(time_s * 1000 - 1e-6) / 1000, event })}`;

export async function call(url, method = "GET", body = undefined) {
  const headers = body ? { "Content-Type": "application/json" } : {};
  const lost = () => Promise.reject(new Error(UNREACHABLE));
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) }).catch(lost);
  if (!response.ok) throw problem(await response.json().catch(() => null), response.status);
  return response.status === 204 ? null : response.json().catch(lost);
}

export function problem(result, status) {
  const text = result?.detail ?? `The server failed (${status}). Its terminal says why.`;
  return Object.assign(new Error(text), { status });
}

/** The server understood and said no, so asking again is of no use. */
export const isRefusal = (error) => error.status < 500;

export const settings = () => call(address(["settings"]));
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
