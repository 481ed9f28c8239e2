// The facts that join two entities of one clip, for a path search. See facts_stating for the hint.
MATCH (c:Clip {sgraph_id: $clip})-[h:HAS]->(s:Entity)-[f:FACT]->(o:Entity)
WHERE f.has_object AND f.start_s <= $to_s AND f.end_s >= $from_s
  AND ($anyone OR s.id IN $about OR o.id IN $about)
HINT o JOIN ((s JOIN f) JOIN (c JOIN h))
RETURN f.sgraph_position,
       s.id, f.predicate, o.id, f.has_object, f.start_s, f.end_s, f.confidence, f.phrase, f.source
