UNWIND $rows AS row
MATCH (v:Event {sgraph_id: row.event})
MATCH (e:Entity {sgraph_id: row.entity})
CREATE (v)-[:INVOLVES {role: row.role, direction: row.direction}]->(e)
