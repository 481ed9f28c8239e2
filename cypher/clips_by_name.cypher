MATCH (c:Clip {sgraph_name: $name_key})
RETURN c.sgraph_record
