UNWIND $clips AS clip
MATCH (c:Clip {sgraph_id: clip})
SET c.sgraph_blocks = $version
