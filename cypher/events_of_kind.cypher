MATCH (c:Clip)-[:HAS]->(v:Event {kind: $kind})
WHERE v.sgraph_id IS NOT NULL
RETURN c.sgraph_record, v.sgraph_record, v.verdict, v.judged_at
