MATCH (:Clip {sgraph_id: $clip})-[:HAS]->(e:Entity)
WHERE e.sgraph_position IS NOT NULL
RETURN e.sgraph_position, e.id, e.label, e.attributes
