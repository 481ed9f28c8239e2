// One hop of a path search: who shares a fact with the frontier inside the window.
// Without the WITH, Ladybug may start from the filter and scan the whole store.
MATCH (:Clip {sgraph_id: $clip})-[:HAS]->(near:Entity)-[f:FACT]-(far:Entity)
WITH near, f, far
WHERE near.id IN $frontier AND near.id <> far.id AND f.start_s <= $to_s AND f.end_s >= $from_s
RETURN DISTINCT near.id, far.id
