MATCH (:Clip {sgraph_id: $clip})-[:HAS]->(v:Event)
WHERE v.sgraph_id IS NOT NULL
DETACH DELETE v
