// Lock these clips, new ones too, and return those that are stored already.
UNWIND $clips AS clip
MERGE (c:Clip {sgraph_id: clip})
SET c.sgraph_lock = true
REMOVE c.sgraph_lock
WITH c
WHERE c.sgraph_record IS NOT NULL
RETURN c.sgraph_id
