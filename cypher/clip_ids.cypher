MATCH (c:Clip)
WHERE c.sgraph_id IS NOT NULL
RETURN c.sgraph_id
