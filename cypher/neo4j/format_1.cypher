// Only properties named sgraph_… are constrained, so other data may use the same labels.
CREATE CONSTRAINT sgraph_entity IF NOT EXISTS FOR (e:Entity) REQUIRE e.sgraph_id IS UNIQUE;
CREATE CONSTRAINT sgraph_event IF NOT EXISTS FOR (v:Event) REQUIRE v.sgraph_id IS UNIQUE;
CREATE INDEX sgraph_clip_name IF NOT EXISTS FOR (c:Clip) ON (c.sgraph_name);
CREATE INDEX sgraph_clip_path IF NOT EXISTS FOR (c:Clip) ON (c.sgraph_path);
CREATE INDEX sgraph_statement IF NOT EXISTS FOR ()-[f:FACT]-() ON (f.sgraph_statement);
// Last, because its name gives the format and says that the schema is complete.
CREATE CONSTRAINT sgraph_format_1 IF NOT EXISTS FOR (c:Clip) REQUIRE c.sgraph_id IS UNIQUE;
