// Facts as bars along the clip, by entity. A long clip is shown a stretch at a time.

import { checkbox, el, fill, hint } from "./dom.js";
import { clock, count, deed, percent, sentence, span, titled } from "./words.js";

const STRETCHES_S = [10, 30, 120, 600, 3600];
const TICKS_S = [0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200];
// The first stretch is the longest that holds about this many facts.
const READABLE_BARS = 400;
const MOST_BARS = 3000;
const RULER_PX = 24;

export function timelinePanel(scene) {
  const whole_s = scene.length_s || 1;
  const stretches = [...STRETCHES_S.filter((s) => s < whole_s), whole_s];
  const readable = stretches.findLast((s) => (scene.facts.length * s) / whole_s <= READABLE_BARS);
  const zoom = el(
    "select",
    { ariaLabel: "Length shown", hidden: stretches.length < 2, onchange: draw },
    stretches.map((s) =>
      el(
        "option",
        { value: s },
        s === whole_s ? "Whole clip" : s < 60 ? `${s} s` : `${s / 60} min`,
      ),
    ),
  );
  zoom.value = readable ?? stretches[0];
  const filter = el("input", {
    type: "search",
    placeholder: "Filter",
    ariaLabel: "Filter facts",
    oninput: draw,
  });
  const unsure = checkbox("Unsure", {
    onchange: (event) => scene.showUnsure(event.target.checked),
  });
  unsure.title = `Also show facts below ${percent(scene.minConfidence)} confidence, and those of dismissed events`;
  const sheet = el("div.sheet", { onkeydown: step });
  const playhead = el("div.playhead");
  let from_s, width_s, bars;

  const share = (time_s) => Math.min(Math.max((time_s - from_s) / width_s, 0), 1);
  const inView = (item) => item.end_s >= from_s && item.start_s <= from_s + width_s;

  function bar(spec, item, title, onclick) {
    const [left, right] = [share(item.start_s), scene.length_s ? share(item.end_s) : 1];
    const style = {
      left: `${left * 100}%`,
      width: `${(right - left) * 100}%`,
      "--sure": item.confidence,
    };
    title = `${title}, ${span(item)}, ${percent(item.confidence)}`;
    const node = el(spec, {
      style,
      title,
      ariaLabel: title,
      tabIndex: bars.length ? -1 : 0,
      onclick,
    });
    bars.push({ node, item });
    return node;
  }

  const row = (spec, text, content) =>
    el(spec, {}, el("span.name", { title: text }, text), el("div.lane", {}, content));
  const factBars = (facts) =>
    facts.map((f) => bar("button.bar", f, sentence(f, scene.name), () => scene.seek(f.start_s)));

  function entityRows([id, facts]) {
    const deeds = Map.groupBy(facts, (fact) => deed(fact, scene.name));
    const details = Object.values(scene.entities.get(id).attributes).join(", ");
    const head = row("div.row.head", scene.name(id), factBars(deeds.get("present") ?? []));
    if (details) head.firstChild.append(" ", el("small", {}, details));
    head.firstChild.title = head.firstChild.textContent;
    deeds.delete("present");
    const rows = [...deeds]
      .sort(
        ([, [a]], [, [b]]) =>
          Boolean(a.object) - Boolean(b.object) || scene.interest(b) - scene.interest(a),
      )
      .map(([text, some]) => row("div.row", text, factBars(some)));
    return el("div.entity", { style: { "--colour": scene.colour(id) } }, head, rows);
  }

  function eventRow([kind, events]) {
    const draw = (event) =>
      bar(`button.bar.${event.verdict ?? "open"}`, event, titled(kind), () => scene.select(event));
    return row("div.row.alarm", titled(kind), events.map(draw));
  }

  function ruler() {
    const room = Math.max(2, (sheet.clientWidth - 160) / 75);
    const tick_s = TICKS_S.find((s) => width_s / s <= room) ?? width_s;
    const ticks = [];
    for (let t = Math.ceil(from_s / tick_s) * tick_s; share(t) < 0.93; t += tick_s) {
      ticks.push(el("span", { style: { left: `${share(t) * 100}%` } }, clock(t, tick_s < 1)));
    }
    const node = row("div.row.ruler", "", ticks);
    node.lastChild.onclick = ({ clientX, currentTarget }) => {
      const { left, width } = currentTarget.getBoundingClientRect();
      scene.seek(from_s + ((clientX - left) / width) * width_s);
    };
    return node;
  }

  function draw() {
    const focused = bars?.find(({ node }) => node === document.activeElement)?.item;
    const hidden = scene.allFacts.length - scene.sureFacts.length;
    unsure.lastChild.textContent = `Unsure (${hidden})`;
    unsure.hidden = !hidden;
    width_s = Number(zoom.value);
    from_s = Math.max(0, Math.min(scene.time_s - width_s / 5, whole_s - width_s));
    bars = [];
    const wanted = filter.value.trim().toLowerCase();
    const facts = scene.facts.filter(
      (fact) => inView(fact) && sentence(fact, scene.name).toLowerCase().includes(wanted),
    );
    const rank = ([id]) => scene.entities.get(id).rank;
    const groups = [...Map.groupBy(facts.slice(0, MOST_BARS), (fact) => fact.subject)];
    fill(
      sheet,
      ruler(),
      [...Map.groupBy(scene.events.filter(inView), (event) => event.kind)].map(eventRow),
      groups.sort((a, b) => rank(a) - rank(b)).map(entityRows),
      facts.length > MOST_BARS &&
        hint(
          `${count(facts.length - MOST_BARS, "later fact")} left out. Filter, or show a shorter length.`,
        ),
      !facts.length &&
        hint(
          scene.allFacts.length
            ? "No facts to show here. Clear the filter, move the playhead or include unsure facts."
            : "Nothing was recognised in this clip.",
        ),
      playhead,
    );
    bars.find(({ item }) => item === focused)?.node.focus();
    mark();
  }

  function mark() {
    playhead.style.setProperty("--at", share(scene.time_s));
    for (const { node, item } of bars) node.classList.toggle("now", scene.holds(item));
  }

  /** After a jump, scroll to what holds now, unless some of it is in sight. */
  function reveal() {
    const frame = sheet.parentNode.getBoundingClientRect();
    const now = [...sheet.querySelectorAll(".now")];
    const isInSight = (node) => {
      const { top, bottom } = node.getBoundingClientRect();
      return top >= frame.top + RULER_PX && bottom <= frame.bottom;
    };
    if (!now.length || now.some(isInSight)) return;
    const { top } = now[0].closest(".entity, .alarm").getBoundingClientRect();
    sheet.parentNode.scrollTop += top - frame.top - RULER_PX;
  }

  // The bars are one stop for Tab, since there can be thousands.
  function step(event) {
    const move = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const next = move && bars[bars.findIndex(({ node }) => node === event.target) + move];
    if (!next) return;
    event.preventDefault();
    next.node.focus();
  }

  scene.on("time", () =>
    bars && inView({ start_s: scene.time_s, end_s: scene.time_s }) ? mark() : draw(),
  );
  scene.on("facts verdict", draw);
  scene.on("seek", reveal);
  return el(
    "section.panel.timeline",
    {},
    el("div.heading", {}, el("h2", {}, "Timeline"), el("div.actions", {}, unsure, filter, zoom)),
    el("div.scroll", {}, sheet),
  );
}
