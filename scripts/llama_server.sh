#!/usr/bin/env bash
# Run a command against a throwaway llama.cpp server with SmolVLM2. Needs micromamba, and a python3
# that has sgraph's `test` extra.
#
#     scripts/llama_server.sh run pytest tests/models/test_server_real.py
exec python3 "$(dirname "$0")/llama_server.py" "$@"
