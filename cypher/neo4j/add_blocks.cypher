UNWIND $rows AS row
CREATE (:Block {
  sgraph_clip: row.clip, sgraph_kind: row.kind, sgraph_position: row.position,
  sgraph_start_s: row.start_s, sgraph_end_s: row.end_s, sgraph_size: row.size,
  sgraph_details: row.details, sgraph_data: row.data})
