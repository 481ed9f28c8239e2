// Named boxes over the picture.

import { el, fill } from "./dom.js";
import { MOST_FEATURED, featured } from "./scene.js";

// Frames are sampled where things move, so across a long gap a box rests and then moves late.
const GLIDE_S = 1;
const LINGER_S = 0.3;

export function boxLayer(scene) {
  const layer = el("div.boxes");
  const presences = Map.groupBy(
    scene.allFacts.filter((fact) => fact.predicate === "present"),
    (fact) => fact.subject,
  );
  const tracked = [...scene.entities.values()].filter((entity) => entity.boxes.length);

  function isThere({ id, boxes }) {
    const track = { start_s: boxes[0][0] - LINGER_S, end_s: boxes.at(-1)[0] + LINGER_S };
    return (presences.get(id) ?? [track]).some((stretch) => scene.holds(stretch));
  }

  function draw(entity, isNamed) {
    const [left, top, right, bottom] = boxAt(entity.boxes, scene.time_s);
    const inset = [top, 1 - right, 1 - bottom, left].map((side) => `${side * 100}%`).join(" ");
    const spec = `div.box${isNamed ? "" : ".minor"}${top > 0.06 ? ".roomy" : ""}`;
    return el(spec, { style: { inset, "--colour": entity.colour } }, el("span", {}, entity.name));
  }

  scene.on("time facts", () => {
    const there = tracked.filter(isThere).reverse();
    const named = there.length > MOST_FEATURED && featured(scene.current());
    fill(
      layer,
      there.map((entity) => draw(entity, !named || named.has(entity.id))),
    );
  });
  return layer;
}

function boxAt(boxes, time_s) {
  const next = boxes.findIndex((box) => box[0] > time_s);
  if (next <= 0) return boxes.at(next).slice(1);
  const [[from_s, ...from], [to_s, ...to]] = [boxes[next - 1], boxes[next]];
  const share = Math.max(0, 1 - (to_s - time_s) / Math.min(to_s - from_s, GLIDE_S));
  return from.map((side, index) => side + (to[index] - side) * share);
}
