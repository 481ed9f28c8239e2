MATCH (r:Rule {sgraph_id: $rule})
DETACH DELETE r
