MATCH (v:Event {sgraph_id: $event})
SET v.verdict = $verdict
RETURN v.id
