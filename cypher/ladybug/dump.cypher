// Everything in the store, for load.cypher. COPY takes no parameters, so $folder is filled in.
COPY (MATCH (c:Clip) RETURN c.*) TO '$folder/clips.parquet';
COPY (MATCH (e:Entity) RETURN e.*) TO '$folder/entities.parquet';
COPY (MATCH (v:Event) RETURN v.*) TO '$folder/events.parquet';
COPY (MATCH (c:Clip)-[:HAS]->(e:Entity) RETURN c.sgraph_id, e.sgraph_id)
TO '$folder/has_entity.parquet';
COPY (MATCH (c:Clip)-[:HAS]->(v:Event) RETURN c.sgraph_id, v.sgraph_id)
TO '$folder/has_event.parquet';
COPY (MATCH (v:Event)-[i:INVOLVES]->(e:Entity) RETURN v.sgraph_id, e.sgraph_id, i.*)
TO '$folder/involves.parquet';
COPY (MATCH (s:Entity)-[f:FACT]->(o:Entity) RETURN s.sgraph_id, o.sgraph_id, f.*)
TO '$folder/facts.parquet';
COPY (MATCH (v:Event)-[:NEXT]->(w:Event) RETURN v.sgraph_id, w.sgraph_id) TO '$folder/next.parquet';
COPY (MATCH (e:Entity)-[a:CAME_TO]->(v:Event) RETURN e.sgraph_id, v.sgraph_id, a.*)
TO '$folder/came_to.parquet';
COPY (MATCH (r:Rule) RETURN r.*) TO '$folder/rules.parquet';
COPY (MATCH (c:Camera) RETURN c.*) TO '$folder/cameras.parquet';
