MATCH (c:Clip)-[:HAS]->(v:Event)
WHERE v.sgraph_id IS NOT NULL
RETURN c.sgraph_record, v.sgraph_record, v.verdict, v.judged_at
