// One clip's facts of some statements.
MATCH (s)-[f:FACT]->(o)
WHERE f.sgraph_clip = $clip AND f.sgraph_statement IN $statements
  AND f.start_s <= $to_s AND f.end_s >= $from_s
  AND ($anyone OR s.id IN $about OR o.id IN $about)
RETURN collect([
  f.sgraph_position,
  s.id, f.predicate, o.id, f.has_object, f.start_s, f.end_s, f.confidence, f.phrase, f.source]) AS rows
