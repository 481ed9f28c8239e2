MATCH (r:Rule)
WHERE r.sgraph_id IS NOT NULL
RETURN r.kind, r.text
