UNWIND $rows AS row
MATCH (c:Clip {sgraph_id: row.clip})
CREATE (c)-[:HAS]->(:Event {
  sgraph_id: row.node, id: row.id, kind: row.kind, start_s: row.start_s, end_s: row.end_s,
  confidence: row.confidence, verdict: row.verdict, judged_at: row.judged_at,
  from_posture: row.from_posture, from_place: row.from_place, landed_on: row.landed_on,
  down_s: row.down_s, outcome: row.outcome,
  sgraph_clip: row.clip, sgraph_position: row.position, sgraph_record: row.record})
