MATCH (c:Clip)-[:HAS]->(v:Event {sgraph_id: $event})
RETURN c.sgraph_record, v.sgraph_record, v.verdict, v.judged_at
