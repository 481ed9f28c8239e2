MATCH (c:Clip)
RETURN c.sgraph_id, c.sgraph_blocks
