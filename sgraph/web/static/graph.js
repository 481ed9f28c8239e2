// The scene graph at the playhead.

import { el, hint } from "./dom.js";
import { ends, featured } from "./scene.js";
import cytoscape from "./vendor/cytoscape-3.35.1.min.js";
import { clock, sentence, spaced } from "./words.js";

// Past these, labels run into each other.
const MOST_EDGES = 6;
const MOST_WORDS = 2;
const MOST_LETTERS = 26;
// Enough for an edge to pass the entity in the middle.
const BEND = 120;

export function graphPanel(scene, signal) {
  const canvas = el("div.canvas", { role: "img" });
  const [when, more] = [el("small"), el("small")];
  const empty = hint("Nothing is known about this moment. Pick a bar in the timeline.");
  let cy, drawn;

  function draw() {
    when.textContent = `at ${clock(scene.time_s)}`;
    const facts = scene.current();
    const { nodes, edges, hidden } = elements(scene, facts);
    const key = JSON.stringify([nodes, edges]);
    more.textContent = hidden ? `${hidden} more in the timeline` : "";
    if (!cy || key === drawn) return;
    drawn = key;
    canvas.ariaLabel = facts.map((fact) => sentence(fact, scene.name)).join(". ");
    empty.hidden = nodes.length > 0;
    cy.elements().remove();
    cy.add([...nodes, ...edges].map((data) => ({ data })));
    arrange(cy);
  }

  const sizes = new ResizeObserver(() => {
    cy ??= start(canvas, scene);
    cy.resize();
    drawn = null;
    draw();
  });
  sizes.observe(canvas);
  signal.addEventListener("abort", () => {
    sizes.disconnect();
    cy?.destroy();
    cy = null;
  });
  scene.on("time facts", draw);
  const heading = el("div.heading", {}, el("h2", {}, "Scene graph ", when), more);
  return el("section.panel.graph", {}, heading, el("div.drawing", {}, canvas, empty));
}

function elements(scene, facts) {
  const kept = featured(facts);
  const short = (text) => (text.length > MOST_LETTERS ? `${text.slice(0, MOST_LETTERS)}…` : text);
  const words = (some) =>
    [...new Set(some.map((f) => short(spaced(f.predicate))))].slice(0, MOST_WORDS);
  const rank = (id) => scene.entities.get(id).rank;
  const nodes = [...kept]
    .sort((a, b) => rank(a) - rank(b))
    .map((id) => {
      const own = facts.filter((f) => f.subject === id && !f.object && f.predicate !== "present");
      const lines = [short(scene.name(id)), ...words(own)];
      return {
        id: `n${rank(id)}`,
        label: lines.join("\n"),
        colour: scene.colour(id),
        width: 22 + 7.2 * Math.max(...lines.map((line) => line.length)),
        height: 13 + 16 * lines.length,
        start_s: (own[0] ?? facts.find((fact) => ends(fact).includes(id))).start_s,
      };
    });
  const links = facts.filter((fact) => fact.object && ends(fact).every((id) => kept.has(id)));
  const pairs = legible([
    ...Map.groupBy(links, (fact) => ends(fact).map(rank).sort().join()).values(),
  ]);
  const edges = pairs.map((pair) => ({
    source: `n${rank(pair[0].subject)}`,
    target: `n${rank(pair[0].object)}`,
    label: words(pair).join("\n"),
    start_s: pair[0].start_s,
  }));
  const shown = facts.filter((fact) => !fact.object && kept.has(fact.subject)).length;
  return { nodes, edges, hidden: facts.length - shown - pairs.flat().length };
}

/** One direction for each pair. In a tangle, only the links of the best-connected entity. */
function legible(pairs) {
  const oneWay = pairs.map((pair) => pair.filter((fact) => fact.subject === pair[0].subject));
  if (oneWay.length <= MOST_EDGES) return oneWay;
  const linksOf = (id) => oneWay.filter(([fact]) => fact.subject === id || fact.object === id);
  return oneWay.map(([fact]) => linksOf(fact.subject)).sort((a, b) => b.length - a.length)[0];
}

/** A ring that fills the panel, with the best-connected entity in the middle if there is one. */
function arrange(cy) {
  const hub = cy.nodes().max((node) => node.degree()).ele;
  const hasHub = hub?.degree() >= 3;
  const around = new Set();
  // Linked entities go side by side, so that their edge does not cross the middle.
  const walk = (node) => {
    if (around.has(node) || (hasHub && node === hub)) return;
    around.add(node);
    node.neighborhood("node").forEach(walk);
  };
  cy.nodes()
    .sort((a, b) => a.degree() - b.degree())
    .forEach(walk);
  const ring = [...around];
  const [across, down] = [Math.max(cy.width() / 2 - 70, 150), Math.max(cy.height() / 2 - 40, 100)];
  const positions = (node) => {
    const place = ring.indexOf(node);
    const angle = Math.PI * (1.1 + (2 * place) / ring.length);
    return place < 0 ? { x: 0, y: 0 } : { x: across * Math.cos(angle), y: down * Math.sin(angle) };
  };
  cy.layout({ name: "preset", positions, padding: 14 }).run();
  for (const edge of hasHub ? cy.edges().difference(hub.connectedEdges()) : []) {
    const steps =
      (ring.indexOf(edge.target()) - ring.indexOf(edge.source()) + ring.length) % ring.length;
    if (Math.min(steps, ring.length - steps) < ring.length * 0.35) continue;
    const bend = steps < ring.length / 2 ? -BEND : BEND;
    edge.style({ "curve-style": "unbundled-bezier", "control-point-distances": bend });
  }
}

function start(container, scene) {
  const css = getComputedStyle(container);
  const [text, line, paper] = ["--soft", "--edge", "--paper"].map((v) => css.getPropertyValue(v));
  const label = {
    label: "data(label)",
    "text-wrap": "wrap",
    "font-family": css.fontFamily.replaceAll('"', ""),
  };
  const node = {
    ...label,
    shape: "round-rectangle",
    width: "data(width)",
    height: "data(height)",
    "background-color": "data(colour)",
    color: "#fff",
    "font-size": 13,
    "line-height": 1.2,
    "text-valign": "center",
  };
  const edge = {
    ...label,
    width: 1.5,
    "curve-style": "straight",
    "line-color": line,
    "target-arrow-shape": "triangle",
    "target-arrow-color": line,
    color: text,
    "font-size": 12,
    "text-background-color": paper,
    "text-background-opacity": 1,
    "text-background-padding": 2,
    "text-events": "yes",
  };
  const cy = cytoscape({
    container,
    maxZoom: 1.1,
    autounselectify: true,
    userZoomingEnabled: false,
    userPanningEnabled: false,
    boxSelectionEnabled: false,
    style: [
      { selector: "node", style: node },
      { selector: "edge", style: edge },
    ],
  });
  cy.on("tap", "node, edge", ({ target }) => scene.seek(target.data("start_s")));
  return cy;
}
