// A new store runs this file and then each later format's. Properties named sgraph_… are its own.
CREATE NODE TABLE Clip(
  sgraph_id STRING PRIMARY KEY, id STRING, name STRING, duration_s DOUBLE, path STRING,
  model STRING, camera STRING, recorded_at STRING,
  sgraph_name STRING, sgraph_path STRING, sgraph_record STRING);
CREATE NODE TABLE Entity(
  sgraph_id STRING PRIMARY KEY, id STRING, label STRING, attributes STRING,
  sgraph_position INT64, sgraph_boxes STRING);
CREATE NODE TABLE Event(
  sgraph_id STRING PRIMARY KEY, id STRING, kind STRING, start_s DOUBLE, end_s DOUBLE,
  confidence DOUBLE, verdict STRING, sgraph_position INT64, sgraph_record STRING);
CREATE REL TABLE HAS(FROM Clip TO Entity, FROM Clip TO Event);
CREATE REL TABLE INVOLVES(FROM Event TO Entity);
CREATE REL TABLE FACT(
  FROM Entity TO Entity, predicate STRING, has_object BOOLEAN, start_s DOUBLE, end_s DOUBLE,
  confidence DOUBLE, phrase STRING,
  sgraph_clip STRING, sgraph_position INT64, sgraph_statement STRING);
