// By index: following HAS would visit every entity of the clip too.
MATCH (v:Event {sgraph_clip: $clip})
WHERE v.start_s <= $to_s AND v.end_s >= $from_s
RETURN v.sgraph_position, v.sgraph_record, v.verdict, v.judged_at
