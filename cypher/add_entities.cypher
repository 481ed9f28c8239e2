UNWIND $rows AS row
MATCH (c:Clip {sgraph_id: row.clip})
CREATE (c)-[:HAS]->(:Entity {
  sgraph_id: row.node, id: row.id, label: row.label, attributes: row.attributes,
  colour: row.colour, clothing: row.clothing, sgraph_position: row.position})
