// Only a clip that was written in format 1 has its boxes here, and not in blocks.
MATCH (:Clip {sgraph_id: $clip})-[:HAS]->(e:Entity)
WHERE e.sgraph_position IS NOT NULL
RETURN e.sgraph_position, e.id, e.label, e.attributes, e.sgraph_boxes
