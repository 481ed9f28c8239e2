#!/usr/bin/env bash
# Run a command against a throwaway Neo4j, built from its Maven jars. Needs Java 17 or 21 and Maven.
#
#     scripts/neo4j.sh run pytest tests/store
exec python3 "$(dirname "$0")/neo4j_server.py" "$@"
