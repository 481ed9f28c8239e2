UNWIND $rows AS row
MATCH (c:Clip {sgraph_id: row.clip})
SET c.sgraph_outline = row.outline
