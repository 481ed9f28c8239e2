MATCH (v:Event {sgraph_id: $event})
SET v.verdict = $verdict, v.judged_at = $judged_at
