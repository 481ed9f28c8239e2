// Marks each event with its clip, and returns it.
UNWIND $clips AS clip
MATCH (:Clip {sgraph_id: clip})-[:HAS]->(v:Event)
WHERE v.sgraph_id IS NOT NULL
SET v.sgraph_clip = clip
RETURN clip, v.sgraph_record
