// All clips and their events, or the moments that a search found.

import { address, call, clipLink, frameAddress } from "./api.js";
import { el, fill, hint, paged, thumbnail, verdictTag } from "./dom.js";
import { chooseFiles } from "./uploads.js";
import { clock, count, date, joined, percent, pictured, sentence, span, titled } from "./words.js";

const PAGE = 24;
const NO_MATCH = "Nothing like that was seen. Try fewer or plainer words, such as “person sitting”.";

export async function corpusView(params, show) {
  const [text, like, time_s] = ["q", "like", "t"].map((name) => params.get(name));
  const searched =
    (like && address(["clips", like, "similar"], { time_s, limit: PAGE })) ||
    (text && address(["search"], { text, limit: PAGE }));
  const [clips, found] = await Promise.all([
    call(address(["clips"])),
    call(searched || address(["events"])),
  ]);
  const byName = new Map(clips.map((clip) => [clip.clip, clip]));
  const placed = found
    .map((item) => ({ ...item, clip: byName.get(item.clip) }))
    .filter((item) => item.clip);
  if (!clips.length) show(welcome());
  else if (like) show(moments("like that one", placed, "Nothing else looks like it."));
  else if (text) show(moments(`for “${text}”`, placed, NO_MATCH));
  else show(el("div.corpus", {}, clipGrid(clips, placed), eventList(placed)));
}

function welcome() {
  return el(
    "div.empty.welcome",
    {},
    el("img", { src: "/static/icon.svg", alt: "" }),
    el("h1", {}, "Drop a video here"),
    hint(
      "sgraph watches it once and notes who did what, and when. Then you can search it, ",
      "ask about it and jump to the evidence.",
    ),
    el("button.primary", { onclick: chooseFiles }, "Choose a video"),
    hint("For a whole folder, run ", el("code", {}, "sgraph ingest FOLDER"), " and reload."),
  );
}

function card(href, picture, title, detail) {
  return el("a.card", { href }, picture, el("b", {}, title), el("small", {}, detail));
}

function clipGrid(clips, events) {
  const open = Map.groupBy(
    events.filter((e) => e.verdict !== "dismissed"),
    (e) => e.clip,
  );
  const draw = (clip) => {
    const picture = thumbnail(
      clip.path && address(["clips", clip.id, "poster"]),
      el("span.stamp", {}, clip.duration_s ? clock(clip.duration_s, false) : "picture"),
      open.has(clip) && el("span.flag", {}, count(open.get(clip).length, "event")),
    );
    const size = clip.path ? clip.width && `${clip.width}×${clip.height}` : "graph only";
    return card(
      clipLink(clip),
      picture,
      clip.clip,
      joined(clip.camera, date(clip.recorded_at)) || size,
    );
  };
  const heading = el("h1", {}, "Clips ", el("small", {}, String(clips.length)));
  return el(
    "section",
    {},
    el("div.heading", {}, heading),
    paged(el("div.cards"), clips, draw, PAGE),
  );
}

function eventList(events) {
  const body = el("div");
  const draw = (event) =>
    el(
      "a.event-row",
      { href: clipLink(event.clip, event.start_s, event.id) },
      thumbnail(frameAddress(event.clip, event.end_s)),
      el(
        "span",
        {},
        el("b", {}, titled(event.kind), " ", verdictTag(event)),
        el("small", {}, joined(event.clip.clip, percent(event.confidence))),
        el("small", {}, date(event.at) ?? clock(event.start_s)),
      ),
    );
  const filters = new Map([
    ["All", () => true],
    ["Not reviewed", (event) => !event.verdict],
    ["Confirmed", (event) => event.verdict === "confirmed"],
    ...events.map(({ kind }) => [titled(kind), (event) => event.kind === kind]),
  ]);
  const filter = el(
    "select",
    { ariaLabel: "Which events", onchange: list, hidden: !events.length },
    [...filters.keys()].map((name) => el("option", { value: name }, name)),
  );
  function list() {
    const shown = events.filter(filters.get(filter.value));
    const none = events.length ? "None of those." : "No falls, collisions or other events so far.";
    fill(body, shown.length ? paged(el("div.panel"), shown, draw, PAGE) : hint(none));
  }
  list();
  const heading = el("h1", {}, "Events ", el("small", {}, String(events.length)));
  return el("section", {}, el("div.heading", {}, heading, filter), body);
}

const shownAt = ({ keyframes, start_s, end_s }) => keyframes[0]?.start_s ?? (start_s + end_s) / 2;

function moments(about, found, none) {
  const draw = (moment) =>
    card(
      clipLink(moment.clip, moment.start_s),
      thumbnail(
        frameAddress(moment.clip, shownAt(moment), 480),
        el("span.stamp", {}, span(moment)),
      ),
      [
        ...moment.evidence.slice(0, 2).map((fact) => sentence(fact)),
        ...moment.keyframes.map((keyframe) => pictured(keyframe)),
      ].join(", "),
      joined(moment.clip.clip, `match ${percent(moment.score)}`),
    );
  return el(
    "section",
    {},
    el(
      "div.heading",
      {},
      el("h1", {}, `${count(found.length, "moment")} ${about}`),
      el("a", { href: "#/" }, "All clips"),
    ),
    found.length ? el("div.cards", {}, found.map(draw)) : hint(none),
  );
}
