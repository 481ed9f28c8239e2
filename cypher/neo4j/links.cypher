// The facts that join two entities of one clip, for a path search.
MATCH (:Clip {sgraph_id: $clip})-[:HAS]->(s:Entity)-[f:FACT]->(o:Entity)
WHERE f.has_object AND f.start_s <= $to_s AND f.end_s >= $from_s AND f.sgraph_position IS NOT NULL
  AND ($anyone OR s.id IN $about OR o.id IN $about)
RETURN collect([
  f.sgraph_position,
  s.id, f.predicate, o.id, f.has_object, f.start_s, f.end_s, f.confidence, f.phrase, f.source]) AS rows
