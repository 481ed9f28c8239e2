UNWIND $rows AS row
MERGE (r:Rule {sgraph_id: row.node})
SET r.kind = row.kind, r.text = row.text
