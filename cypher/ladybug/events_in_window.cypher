// Without the WITH, Ladybug may start from the filter and scan the whole store.
MATCH (:Clip {sgraph_id: $clip})-[:HAS]->(v:Event)
WITH v
WHERE v.start_s <= $to_s AND v.end_s >= $from_s AND v.sgraph_position IS NOT NULL
RETURN v.sgraph_position, v.sgraph_record, v.verdict, v.judged_at
