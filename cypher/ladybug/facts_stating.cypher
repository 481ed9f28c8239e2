// One clip's facts of some statements. The hint scans only this clip's edges, and drops the
// unwanted ones before any join.
MATCH (c:Clip {sgraph_id: $clip})-[h:HAS]->(s:Entity)-[f:FACT]->(o:Entity)
WHERE f.sgraph_statement IN $statements AND f.start_s <= $to_s AND f.end_s >= $from_s
  AND ($anyone OR s.id IN $about OR o.id IN $about)
HINT o JOIN ((s JOIN f) JOIN (c JOIN h))
RETURN f.sgraph_position,
       s.id, f.predicate, o.id, f.has_object, f.start_s, f.end_s, f.confidence, f.phrase, f.source
