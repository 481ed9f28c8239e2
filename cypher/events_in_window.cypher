MATCH (:Clip {sgraph_id: $clip})-[:HAS]->(v:Event)
WHERE v.start_s <= $to_s AND v.end_s >= $from_s AND v.sgraph_position IS NOT NULL
RETURN v.sgraph_position, v.sgraph_record, v.verdict
