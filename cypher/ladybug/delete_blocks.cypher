// The blocks are in a file of their own, which drops those that no clip names.
MATCH (c:Clip {sgraph_id: $clip})
SET c.sgraph_blocks = NULL
