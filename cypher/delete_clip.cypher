MATCH (c:Clip {sgraph_id: $clip})
DETACH DELETE c
