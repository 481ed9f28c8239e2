UNWIND $clips AS clip
MATCH (c:Clip {sgraph_id: clip})
RETURN c.sgraph_outline
