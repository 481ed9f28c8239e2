UNWIND $rows AS row
MATCH (v:Event {sgraph_id: row.event})
MATCH (e:Entity {sgraph_id: row.entity})
CREATE (e)-[:CAME_TO {time_s: row.time_s}]->(v)
