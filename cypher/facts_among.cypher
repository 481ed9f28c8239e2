// The facts that a path can use, once the search knows which entities lie between its ends.
// Given a condition on o alone, Ladybug would scan every entity in the store: hence the CASE.
MATCH (:Clip {sgraph_id: $clip})-[:HAS]->(s:Entity)-[f:FACT]->(o:Entity)
WHERE s.id IN $among AND CASE WHEN s.id <> o.id THEN o.id IN $among ELSE false END
  AND f.start_s <= $to_s AND f.end_s >= $from_s AND f.sgraph_position IS NOT NULL
RETURN f.sgraph_position,
       s.id, f.predicate, o.id, f.has_object, f.start_s, f.end_s, f.confidence, f.phrase
