UNWIND $rows AS row
MERGE (c:Clip {sgraph_id: row.id})
SET c.id = row.id, c.name = row.name, c.duration_s = row.duration_s, c.path = row.path,
    c.model = row.model, c.camera = row.camera, c.recorded_at = row.recorded_at,
    c.sgraph_name = row.name_key, c.sgraph_path = row.path_key, c.sgraph_record = row.record
