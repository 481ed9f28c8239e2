UNWIND $clips AS clip
MATCH (:Clip {sgraph_id: clip})-[:HAS]->(s:Entity)-[f:FACT]->(o:Entity)
RETURN clip, f.sgraph_statement, s.label, f.predicate, o.label, f.has_object, max(f.confidence)
