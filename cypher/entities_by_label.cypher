// Without the WITH, Ladybug may start from the filter and scan the whole store.
MATCH (:Clip {sgraph_id: $clip})-[:HAS]->(e:Entity)
WITH e
WHERE e.label IN $labels AND e.sgraph_position IS NOT NULL
RETURN e.sgraph_position, e.id, e.label, e.attributes
