// The $most most confident facts of each statement.
UNWIND $statements AS statement
CALL {
  WITH statement
  MATCH ()-[f:FACT {sgraph_statement: statement}]->()
  WHERE $everywhere OR f.sgraph_clip IN $clips
  RETURN f
  ORDER BY f.confidence DESC, f.sgraph_clip, f.sgraph_position
  LIMIT $most
}
WITH statement, f, startNode(f) AS s, endNode(f) AS o
RETURN f.sgraph_clip, f.sgraph_position, statement,
       s.id, f.predicate, o.id, f.has_object, f.start_s, f.end_s, f.confidence, f.phrase, f.source
