// One clip's graph and its playhead: what the panels of the clip view share.

// Dark enough to carry white text.
const COLOURS = [
  "#4055d8",
  "#0b8068",
  "#b85c00",
  "#9036b5",
  "#0e76a8",
  "#c2317a",
  "#5a7d12",
  "#7a5c43",
];
// A fact of one instant stays on show for this long.
const INSTANT_S = 0.3;
// Players report a time a little short of the one that they were sent to.
const SLACK_S = 0.002;
// Past this, names run into each other.
export const MOST_FEATURED = 7;

export class Scene extends EventTarget {
  time_s = 0;
  eventId = null;
  showsAll = false;

  constructor(graph, names, dismissed, minConfidence) {
    super();
    Object.assign(this, { clip: graph.clip, events: graph.events, allFacts: graph.facts });
    this.length_s = graph.facts.reduce((s, fact) => Math.max(s, fact.end_s), graph.clip.duration_s);
    this.minConfidence = minConfidence;
    this.dismiss(dismissed);
    this.byPredicate = Map.groupBy(graph.facts, (fact) => fact.predicate);
    const weights = new Map();
    for (const fact of this.facts) {
      const weight = this.interest(fact) * (1 + fact.end_s - fact.start_s);
      weights.set(fact.subject, (weights.get(fact.subject) ?? 0) + weight);
    }
    const busiest = graph.entities.toSorted(
      (a, b) => (weights.get(b.id) ?? 0) - (weights.get(a.id) ?? 0),
    );
    this.entities = new Map(
      busiest.map((entity, rank) => {
        const colour = COLOURS[rank % COLOURS.length];
        return [entity.id, { ...entity, rank, colour, name: names[entity.id] }];
      }),
    );
  }

  name = (id) => this.entities.get(id)?.name ?? id;
  colour = (id) => this.entities.get(id)?.colour ?? COLOURS[0];
  /** What is rare in a clip tells more: "riding" comes before the hundredth "near". */
  interest = (fact) => fact.confidence / Math.sqrt(this.byPredicate.get(fact.predicate).length);

  on(types, listener) {
    for (const type of types.split(" ")) this.addEventListener(type, listener);
  }

  emit(type) {
    this.dispatchEvent(new Event(type));
  }

  /** The player has moved by itself. */
  advance(time_s) {
    this.time_s = Math.min(Math.max(time_s, 0), this.length_s);
    this.emit("time");
  }

  seek(time_s) {
    this.advance(time_s);
    this.emit("seek");
  }

  select(event) {
    this.eventId = event?.id ?? null;
    if (event) this.seek(event.start_s);
    this.emit("select");
  }

  /** The facts at these positions only restate a dismissed event, so they count as unsure. */
  dismiss(positions) {
    const gone = new Set(positions);
    this.sureFacts = this.allFacts.filter(
      (fact, position) => fact.confidence >= this.minConfidence && !gone.has(position),
    );
    this.showUnsure(this.showsAll);
  }

  showUnsure(all) {
    this.showsAll = all;
    this.facts = all ? this.allFacts : this.sureFacts;
    this.emit("facts");
  }

  /** A fact gives way at its end to the one that follows, except at the end of the clip. */
  holds({ start_s, end_s }) {
    const now_s = this.time_s + SLACK_S;
    const until_s = end_s > start_s ? end_s : start_s + INSTANT_S;
    return start_s <= now_s && (now_s < until_s || end_s >= this.length_s);
  }

  /** The facts at the playhead, the most telling first. */
  current() {
    const facts = this.facts.filter((fact) => this.holds(fact));
    return facts.sort((a, b) => this.interest(b) - this.interest(a));
  }
}

export const ends = (fact) => [fact.subject, fact.object ?? fact.subject];

/** The ids of the entities that get a place in the graph, and in a crowd, a name on the video. */
export function featured(facts) {
  let kept = new Set();
  for (const fact of [...facts.filter(({ object }) => object), ...facts]) {
    const more = new Set([...kept, ...ends(fact)]);
    if (more.size <= MOST_FEATURED) kept = more;
  }
  return kept;
}
