UNWIND $nodes AS node
MATCH (e:Entity {sgraph_id: node})
RETURN e.sgraph_position, e.id, e.label, e.attributes
