// Fills an empty store from dump.cypher's files.
COPY Clip FROM '$folder/clips.parquet';
COPY Entity FROM '$folder/entities.parquet';
COPY Event FROM '$folder/events.parquet';
COPY HAS FROM '$folder/has_entity.parquet' (from = 'Clip', to = 'Entity');
COPY HAS FROM '$folder/has_event.parquet' (from = 'Clip', to = 'Event');
COPY INVOLVES FROM '$folder/involves.parquet';
COPY FACT FROM '$folder/facts.parquet';
COPY NEXT FROM '$folder/next.parquet';
COPY CAME_TO FROM '$folder/came_to.parquet';
COPY Rule FROM '$folder/rules.parquet';
COPY Camera FROM '$folder/cameras.parquet';
