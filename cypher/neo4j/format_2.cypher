CREATE CONSTRAINT sgraph_rule IF NOT EXISTS FOR (r:Rule) REQUIRE r.sgraph_id IS UNIQUE;
CREATE INDEX sgraph_block_clip IF NOT EXISTS FOR (b:Block) ON (b.sgraph_clip);
CREATE INDEX sgraph_event_clip IF NOT EXISTS FOR (v:Event) ON (v.sgraph_clip);
CREATE INDEX sgraph_clip_statement IF NOT EXISTS
FOR ()-[f:FACT]-() ON (f.sgraph_clip, f.sgraph_statement);
// Runs only once the clips are upgraded, because its name gives the format.
CREATE CONSTRAINT sgraph_format_2 IF NOT EXISTS FOR (c:Camera) REQUIRE c.sgraph_id IS UNIQUE;
