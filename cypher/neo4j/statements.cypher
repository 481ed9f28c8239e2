// Scans the index alone, then reads one fact of each statement.
MATCH ()-[f:FACT]->()
WHERE f.sgraph_statement IS NOT NULL
WITH DISTINCT f.sgraph_statement AS statement
CALL {
  WITH statement
  MATCH (s)-[f:FACT {sgraph_statement: statement}]->(o)
  WHERE f.confidence >= $least
  RETURN s.label AS subject, f.predicate AS predicate, o.label AS target, f.has_object AS has_object
  LIMIT 1
}
RETURN subject, predicate, target, has_object
