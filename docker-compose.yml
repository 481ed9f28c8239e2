# Neo4j for sgraph, reachable from this machine only. See docs/stores.md.
services:
  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    environment:
      # The image splits this value at every slash.
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD to 8 or more characters with no slash, such as the output of openssl rand -hex 16}"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_server_memory_heap_max__size: 2G
      NEO4J_server_memory_pagecache_size: 1G
    ports:
      - "127.0.0.1:7474:7474"
      - "127.0.0.1:7687:7687"
    volumes:
      - neo4j-data:/data

volumes:
  neo4j-data:
