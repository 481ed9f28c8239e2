// The facts that a path can use, once the search knows which entities lie between its ends.
// Without the WITH, Ladybug may start from the filter and scan the whole store.
MATCH (:Clip {sgraph_id: $clip})-[:HAS]->(s:Entity)-[f:FACT]->(o:Entity)
WITH s, f, o
WHERE s.id IN $among AND o.id IN $among AND s.id <> o.id
  AND f.start_s <= $to_s AND f.end_s >= $from_s AND f.sgraph_position IS NOT NULL
RETURN f.sgraph_position,
       s.id, f.predicate, o.id, f.has_object, f.start_s, f.end_s, f.confidence, f.phrase
