MATCH (:Clip {sgraph_id: $clip})-[:HAS]->(e:Entity)
WHERE e.sgraph_id IS NOT NULL
DETACH DELETE e
