// Links that an upgrade made before it was killed.
UNWIND $clips AS clip
MATCH (:Clip {sgraph_id: clip})-[:HAS]->(:Event)-[n:NEXT]->(w:Event)
WHERE w.sgraph_id IS NOT NULL
DELETE n
