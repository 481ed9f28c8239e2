MATCH (s:Entity)-[f:FACT]->(o:Entity)
RETURN DISTINCT s.label, f.predicate, o.label, f.has_object
