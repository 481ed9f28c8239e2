UNWIND $clips AS clip
MATCH (c:Clip {sgraph_id: clip})
WHERE c.sgraph_blocks IS NOT NULL
RETURN c.sgraph_id, c.sgraph_blocks
