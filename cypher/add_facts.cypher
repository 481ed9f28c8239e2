UNWIND $rows AS row
MATCH (s:Entity {sgraph_id: row.subject})
MATCH (o:Entity {sgraph_id: row.target})
CREATE (s)-[:FACT {
  predicate: row.predicate, has_object: row.has_object, start_s: row.start_s, end_s: row.end_s,
  confidence: row.confidence, phrase: row.phrase, source: row.source,
  sgraph_clip: row.clip, sgraph_position: row.position, sgraph_statement: row.statement}]->(o)
