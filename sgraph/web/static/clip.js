// One clip: the video, the scene graph and the timeline in step, with questions and events.

import { address, call, clipLink, settings } from "./api.js";
import { askPanel } from "./ask.js";
import { el, failure, fill } from "./dom.js";
import { eventsPanel } from "./events.js";
import { graphPanel } from "./graph.js";
import { playerPanel } from "./player.js";
import { Scene } from "./scene.js";
import { timelinePanel } from "./timeline.js";
import { clock, count, date, joined } from "./words.js";

const FORMATS = {
  json: "Graph file (JSON)",
  csv: "Spreadsheet (CSV)",
  graphml: "GraphML",
  vtt: "Subtitles (WebVTT)",
};
// Browsers limit how often the address may change.
const LINK_EVERY_MS = 400;

export async function clipView(id, params, show, signal) {
  const clip = ["clips", decodeURIComponent(id)];
  const [graph, names, dismissed, { min_confidence }] = await Promise.all([
    call(address(clip)),
    call(address([...clip, "names"])),
    call(address([...clip, "dismissed"])),
    settings(),
  ]);
  if (signal.aborted) return;
  const scene = new Scene(graph, names, dismissed, min_confidence);
  scene.eventId = params.get("event");
  document.title = `${scene.clip.name} · sgraph`;
  const side = el("div.side", {}, askPanel(scene), eventsPanel(scene));
  show(
    heading(scene),
    scene.clip.notes.map((note) => el("p.note", {}, `Note: ${note}`)),
    el(
      "div.clip",
      {},
      playerPanel(scene, signal),
      graphPanel(scene, signal),
      timelinePanel(scene),
      side,
    ),
  );
  scene.seek(Number(params.get("t")) || 0);
  keepLink(scene, signal);
}

function keepLink(scene, signal) {
  let timer = null;
  scene.on("time select", () => {
    timer ??= setTimeout(() => {
      timer = null;
      const link = clipLink(scene.clip, scene.time_s, scene.eventId);
      if (!signal.aborted) history.replaceState(null, "", link);
    }, LINK_EVERY_MS);
  });
}

function heading(scene) {
  const { clip } = scene;
  const problems = el("div");
  const about = joined(
    clip.duration_s && clock(clip.duration_s),
    count(scene.allFacts.length, "fact"),
    clip.camera,
    date(clip.recorded_at),
  );
  async function copyLink({ target }) {
    const link = new URL(clipLink(clip, scene.time_s, scene.eventId), location).href;
    try {
      await navigator.clipboard.writeText(link);
      target.textContent = "Copied";
      setTimeout(() => (target.textContent = "Copy link"), 1500);
    } catch {
      prompt("The link to this moment:", link);
    }
  }
  function findSimilar() {
    location.hash = `/?${new URLSearchParams({ like: clip.id, t: scene.time_s })}`;
  }
  function remove() {
    const kept =
      "A video added on this page is erased too, unless another store needs it. " +
      "One ingested from a folder stays.";
    if (!confirm(`Remove ${clip.name} and its graph? ${kept}`)) return;
    call(address(["clips", clip.id]), "DELETE").then(
      () => (location.hash = "/"),
      (error) => fill(problems, failure(error)),
    );
  }
  const formats = Object.entries(FORMATS).map(([format, text]) =>
    el("a", { href: address(["clips", clip.id, "export"], { format }), download: "" }, text),
  );
  const menu = el(
    "details.menu",
    {},
    el("summary.button", {}, "Export"),
    el("div.panel", {}, formats),
  );
  // An onclick that returned false would cancel the link.
  menu.lastChild.addEventListener("click", () => (menu.open = false));
  menu.addEventListener("keydown", ({ key }) => key === "Escape" && (menu.open = false));
  return [
    el(
      "div.heading",
      {},
      el(
        "h1",
        {},
        el("a.quiet", { href: "#/" }, "Clips / "),
        clip.name,
        " ",
        el("small", {}, about),
      ),
      el(
        "div.actions",
        {},
        el("button", { onclick: findSimilar, title: "Moments that look like this one" }, "Similar"),
        el("button", { onclick: copyLink }, "Copy link"),
        menu,
        el("button", { onclick: remove }, "Remove"),
      ),
    ),
    problems,
  ];
}
