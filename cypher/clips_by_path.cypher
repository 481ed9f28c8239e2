MATCH (c:Clip {sgraph_path: $path_key})
RETURN c.sgraph_record
