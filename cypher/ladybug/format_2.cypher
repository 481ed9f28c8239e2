// Every statement can run twice, since an upgrade that was killed starts again.
ALTER TABLE Clip ADD IF NOT EXISTS sgraph_outline STRING;
ALTER TABLE Entity ADD IF NOT EXISTS colour STRING;
ALTER TABLE Entity ADD IF NOT EXISTS clothing STRING;
ALTER TABLE Event ADD IF NOT EXISTS judged_at STRING;
ALTER TABLE Event ADD IF NOT EXISTS sgraph_clip STRING;
ALTER TABLE FACT ADD IF NOT EXISTS source STRING;
ALTER TABLE INVOLVES ADD IF NOT EXISTS role STRING;
CREATE REL TABLE IF NOT EXISTS NEXT(FROM Event TO Event);
CREATE NODE TABLE IF NOT EXISTS Rule(sgraph_id STRING PRIMARY KEY, kind STRING, text STRING);
CREATE NODE TABLE IF NOT EXISTS Camera(
  sgraph_id STRING PRIMARY KEY, name STRING, sgraph_record STRING);
// Of a keyframe, or with `entity`, of that entity's track.
CREATE NODE TABLE IF NOT EXISTS Embedding(
  sgraph_id STRING PRIMARY KEY, entity STRING, time_s DOUBLE, model STRING,
  sgraph_clip STRING, sgraph_vector FLOAT[]);
