// The temporal subgraph: the facts of one clip that overlap a window.
MATCH (:Clip {sgraph_id: $clip})-[:HAS]->(s:Entity)-[f:FACT]->(o:Entity)
WHERE f.start_s <= $to_s AND f.end_s >= $from_s AND f.sgraph_position IS NOT NULL
RETURN collect([
  f.sgraph_position,
  s.id, f.predicate, o.id, f.has_object, f.start_s, f.end_s, f.confidence, f.phrase, f.source]) AS rows
