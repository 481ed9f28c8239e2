// Chooses the view from the address, so that every view can be linked to.

import { clipView } from "./clip.js";
import { corpusView } from "./corpus.js";
import { el, failure, fill, retry, waiting } from "./dom.js";
import { watchUploads } from "./uploads.js";

const main = document.querySelector("main");
const search = document.querySelector("#search");
let leaving = new AbortController();

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [path, query] = location.hash.split("?");
  const params = new URLSearchParams(query);
  const clipId = path.match(/^#\/clip\/(.+)/)?.[1];
  const text = (search.elements.text.value = params.get("q") ?? "");
  document.title = "sgraph";
  fill(main, waiting(text ? "Searching…" : "Loading…"));
  const show = (...nodes) => signal.aborted || fill(main, nodes);
  try {
    await (clipId ? clipView(clipId, params, show, signal) : corpusView(params, show));
  } catch (error) {
    const back = el("a", { href: "#/" }, "Back to all clips");
    show(el("div.empty", {}, failure(error), retry(route), back));
  }
}

/** The browser reports no change when the address is the one that it has already. */
function go(hash) {
  if (hash === location.hash) route();
  else location.hash = hash;
}

search.onsubmit = (event) => {
  event.preventDefault();
  const q = search.elements.text.value.trim();
  go(q ? `#/?${new URLSearchParams({ q })}` : "#/");
};
addEventListener("click", ({ target }) => {
  if (target.closest("a")?.getAttribute("href") === location.hash) route();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  search.elements.text.focus();
});
addEventListener("hashchange", route);
watchUploads(() => location.hash.length <= 2 && route());
route();
