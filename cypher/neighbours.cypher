// One hop of a path search: who shares a fact with the frontier inside the window.
MATCH (:Clip {sgraph_id: $clip})-[:HAS]->(near:Entity)-[f:FACT]-(far:Entity)
WHERE near.id IN $frontier AND near.id <> far.id AND f.start_s <= $to_s AND f.end_s >= $from_s
RETURN DISTINCT near.id, far.id
