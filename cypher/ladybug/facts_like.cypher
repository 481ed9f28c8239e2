// The $most most confident facts of each statement, and some that tie with the last of them.
// Ladybug has no LIMIT per group, so this finds the last confidence and clip that are in reach.
UNWIND $statements AS statement
MATCH ()-[f:FACT]->()
WHERE f.sgraph_statement = statement AND ($everywhere OR f.sgraph_clip IN $clips)
WITH statement, list_slice(list_reverse_sort(collect(f.confidence)), 1, $most) AS best
WITH statement, best[size(best)] AS least
MATCH ()-[f:FACT]->()
WHERE f.sgraph_statement = statement AND f.confidence = least
  AND ($everywhere OR f.sgraph_clip IN $clips)
WITH statement, least, list_slice(list_sort(collect(f.sgraph_clip)), 1, $most) AS tied
WITH statement, least, tied[size(tied)] AS last_clip
MATCH (s:Entity)-[f:FACT]->(o:Entity)
WHERE f.sgraph_statement = statement AND ($everywhere OR f.sgraph_clip IN $clips)
  AND (f.confidence > least OR (f.confidence = least AND f.sgraph_clip <= last_clip))
RETURN f.sgraph_clip, f.sgraph_position, statement,
       s.id, f.predicate, o.id, f.has_object, f.start_s, f.end_s, f.confidence, f.phrase, f.source
