// A clip's events: the evidence, the chains that led up to each, and the user's verdict.

import { address, call } from "./api.js";
import { el, failure, fill, hint, retry, verdictTag, waiting } from "./dom.js";
import { clock, hundredths, joined, percent, spaced, span, titled, utcOffset } from "./words.js";

const CONFLICT = 409;
let newestRequest = null;

export function eventsPanel(scene) {
  const items = scene.events.map((event) => eventItem(scene, event));
  return el(
    "section.panel.events",
    {},
    el("div.heading", {}, el("h2", {}, "Events ", el("small", {}, String(items.length)))),
    items.length ? items : hint("No falls, collisions or other events were found in this clip."),
  );
}

function eventItem(scene, event) {
  const [tag, body] = [el("span"), el("div.detail")];
  const who = event.participants.map(scene.name).join(", ");
  const summary = el(
    "button.summary",
    { onclick: () => scene.select(scene.eventId === event.id ? null : event) },
    el("b", {}, titled(event.kind)),
    el("small", {}, joined(span(event), who, percent(event.confidence))),
    fill(tag, verdictTag(event)),
  );
  function update() {
    body.hidden = scene.eventId !== event.id;
    summary.ariaExpanded = String(!body.hidden);
    if (body.hidden || body.firstChild) return;
    fill(
      body,
      verdictButtons(scene, event, () => fill(tag, verdictTag(event))),
      reasons(scene, event),
    );
  }
  scene.on("select", () => {
    update();
    if (!body.hidden) summary.scrollIntoView({ block: "nearest" });
  });
  update();
  return el("div.event", {}, summary, body);
}

function verdictButtons(scene, event, onChange) {
  const problems = el("div");
  const buttons = Object.entries({ confirmed: "Confirm", dismissed: "Dismiss" }).map(
    // The second click of a double click would take the verdict back.
    ([value, text]) =>
      el(`button.${value}`, { value, onclick: ({ detail }) => detail > 1 || judge(value) }, text),
  );
  const press = () => buttons.forEach((b) => (b.ariaPressed = String(b.value === event.verdict)));
  async function catchUp() {
    const stored = await call(address(["events"], { clip: scene.clip.id }));
    event.verdict = stored.find(({ id }) => id === event.id).verdict;
    const text = `Its verdict was changed elsewhere, to ${event.verdict ?? "none"}, so yours was not saved.`;
    fill(problems, failure(new Error(text)));
  }
  async function judge(value) {
    const verdict = value === event.verdict ? null : value;
    const body = { verdict, expected: event.verdict };
    try {
      event.verdict = (await call(address(["events", event.id, "verdict"]), "PUT", body)).verdict;
      fill(problems);
    } catch (error) {
      fill(problems, failure(error));
      if (error.status === CONFLICT) await catchUp().catch(console.warn);
    }
    press();
    onChange();
    scene.emit("verdict");
    // Only the newest of several requests may change the facts on show.
    const asked = (newestRequest = call(address(["clips", scene.clip.id, "dismissed"])));
    asked.then((positions) => asked === newestRequest && scene.dismiss(positions), console.warn);
  }
  press();
  const { recorded_at } = scene.clip;
  // As text, so that an offset of 0 is sent too.
  const utc_offset_min =
    recorded_at && String(utcOffset(Date.parse(recorded_at) + event.start_s * 1000));
  const report = el(
    "a.button",
    { href: address(["events", event.id, "report"], { utc_offset_min }), download: "" },
    "Save report",
  );
  return [el("div.actions", {}, buttons, report), problems];
}

function reasons(scene, event) {
  const chip = (id) =>
    id && el("span.chip", { style: { "--colour": scene.colour(id) } }, scene.name(id));
  const step = (start_s, ...content) =>
    el(
      "li",
      {},
      el("button", { onclick: () => scene.seek(start_s) }, el("time", {}, clock(start_s)), content),
    );
  const link = (fact) =>
    step(
      fact.start_s,
      chip(fact.subject),
      el(fact.object ? "span.arrow" : "span", {}, spaced(fact.predicate)),
      chip(fact.object),
    );
  const path = ({ facts, score }) =>
    el(
      "ol.path",
      {},
      facts.map(link),
      step(
        event.start_s,
        el("b", {}, titled(event.kind)),
        el("small", {}, `score ${hundredths(score)}`),
      ),
    );

  const [account, chains] = [el("div.account"), el("div")];
  async function explain() {
    fill(chains, waiting("Looking…"));
    try {
      const why = await call(address(["clips", scene.clip.id, "why"], { event: event.id }));
      const caveat = why.chains.length
        ? "These came before it, which does not show that they caused it."
        : "Nothing in the graph came before it.";
      if (why.account) fill(account, el("h3", {}, "Details"), el("p", {}, why.account));
      fill(chains, why.chains.map(path), hint(caveat));
    } catch (error) {
      fill(chains, failure(error), retry(explain));
    }
  }
  explain();
  return [
    account,
    el("h3", {}, "Evidence"),
    el("ol", {}, event.evidence.map(link)),
    el("h3", {}, "What led up to it"),
    chains,
  ];
}
