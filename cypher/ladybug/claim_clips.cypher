// Which of these clips are stored already. The writer holds the whole store, so nothing is locked.
UNWIND $clips AS clip
MATCH (c:Clip {sgraph_id: clip})
RETURN c.sgraph_id
