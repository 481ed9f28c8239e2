MATCH (s:Entity)-[f:FACT]->(o:Entity)
WHERE f.confidence >= $least
RETURN DISTINCT s.label, f.predicate, o.label, f.has_object
