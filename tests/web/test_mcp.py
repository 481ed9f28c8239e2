import asyncio
import os
import sys

import pytest
from footage import numbered, write_video
from mcp import Client, StdioServerParameters

from sgraph import Answer
from sgraph.mcp import build_server


def talk(server, **calls):
    async def run():
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            return tools, {
                key: await client.call_tool(name, arguments)
                for key, (name, arguments) in calls.items()
            }

    return asyncio.run(run())


def test_the_command_serves_a_real_client(corpus, hallway, tmp_path):
    new = write_video(tmp_path / "new.mp4", numbered(5))
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "sgraph", "mcp"], env=dict(os.environ)
    )
    tools, results = talk(
        command,
        clips=("clips", {}),
        plan=(
            "ask",
            {"clip": "hallway", "plan": {"asks": "times", "pattern": {"predicate": "fall"}}},
        ),
        late=("timeline", {"clip": "hallway", "start_s": 3.2, "limit": 1}),
        events=("events", {"kind": "fall"}),
        why=("why", {"clip": "hallway", "event": "fall"}),
        write=("cypher", {"query": "MATCH (n) DETACH DELETE n"}),
        read=("cypher", {"query": "MATCH (c:Clip) RETURN c.name AS name"}),
        bare=("similar", {"clip": "hallway", "time_s": 1}),
        typo=("timeline", {"clip": "halway"}),
        file=("ask", {"clip": str(new), "question": "who?"}),
    )
    assert results["plan"].structured_content["answer"] == "1"
    assert {"search", "timeline", "ask", "events", "why", "cypher"} <= {t.name for t in tools}
    assert all(tool.description and tool.annotations.read_only_hint for tool in tools)
    data = {key: result.structured_content for key, result in results.items()}
    assert data["clips"]["clips"][0]["clip"] == "hallway"
    assert ([f["predicate"] for f in data["late"]["facts"]], data["late"]["left_out"]) == (
        ["on"],
        1,
    )
    assert data["events"]["events"][0]["id"] == data["why"]["event"]["id"]
    assert data["why"]["chains"][0]["facts"][0]["subject"] == "w"
    assert data["read"]["rows"] == [{"name": "hallway"}]
    assert "no keyframe at 0:01" in results["bare"].content[0].text
    for key, words in (("write", "DELETE"), ("typo", "did you mean"), ("file", "no clip")):
        assert results[key].is_error and words in results[key].content[0].text


@pytest.mark.model
def test_search_and_ask_reach_the_library(corpus, hallway, monkeypatch):
    def ask(clip, question, choices, **options):
        assert (clip, options["model"], options["end_s"]) == (hallway.id, "chosen", 2)
        return Answer(answer=choices[1], choice=1, confidence=1, mode="graph", prompt="long")

    monkeypatch.setattr(corpus, "ask", ask)
    _, results = talk(
        build_server(corpus, "chosen"),
        search=("search", {"text": "someone lying"}),
        ask=("ask", {"clip": "hallway", "question": "which?", "choices": ["a", "b"], "end_s": 2}),
    )
    assert results["search"].structured_content["moments"][0]["clip"] == "hallway"
    answer = results["ask"].structured_content
    assert answer["answer"] == "b" and "prompt" not in answer
