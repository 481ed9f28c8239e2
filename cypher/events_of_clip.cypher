MATCH (c:Clip {sgraph_id: $clip})-[:HAS]->(v:Event)
WHERE v.sgraph_position IS NOT NULL
RETURN c.sgraph_record, v.sgraph_record, v.verdict, v.judged_at
