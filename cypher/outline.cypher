MATCH (c:Clip {sgraph_id: $clip})
RETURN c.sgraph_record, c.sgraph_outline
