// Changes nothing, but holds the clip's lock until the transaction ends.
MATCH (c:Clip {sgraph_id: $clip})
SET c.sgraph_lock = true
REMOVE c.sgraph_lock
