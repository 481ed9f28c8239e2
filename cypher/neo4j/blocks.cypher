// Some clips' blocks of one kind that overlap a window. One that is being deleted reads as nulls.
UNWIND $clips AS clip
MATCH (b:Block {sgraph_clip: clip})
WHERE b.sgraph_kind = $kind AND b.sgraph_start_s <= $to_s AND b.sgraph_end_s >= $from_s
WITH clip, properties(b) AS b
WHERE b.sgraph_data IS NOT NULL
RETURN clip, b.sgraph_position, b.sgraph_size, b.sgraph_data, b.sgraph_details
