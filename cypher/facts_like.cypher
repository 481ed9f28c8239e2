MATCH (s:Entity)-[f:FACT {sgraph_statement: $statement}]->(o:Entity)
WHERE $everywhere OR f.sgraph_clip IN $clips
RETURN f.sgraph_clip, s.id, f.predicate, o.id, f.has_object, f.start_s, f.end_s, f.confidence, f.phrase
ORDER BY f.confidence DESC, f.sgraph_clip, f.sgraph_position
LIMIT $most
