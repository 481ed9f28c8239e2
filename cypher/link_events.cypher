UNWIND $rows AS row
MATCH (v:Event {sgraph_id: row.earlier})
MATCH (w:Event {sgraph_id: row.later})
CREATE (v)-[:NEXT]->(w)
