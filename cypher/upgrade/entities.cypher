UNWIND $clips AS clip
MATCH (:Clip {sgraph_id: clip})-[:HAS]->(e:Entity)
RETURN e.sgraph_id, clip, e.label, e.attributes
