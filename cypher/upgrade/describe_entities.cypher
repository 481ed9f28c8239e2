UNWIND $rows AS row
MATCH (e:Entity {sgraph_id: row.node})
SET e.colour = row.colour, e.clothing = row.clothing
