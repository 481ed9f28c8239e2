import io
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from footage import number_of, numbered, write_video
from hallway import add_clip
from PIL import Image
from uploading import files_in

from sgraph import Answer, Graph
from sgraph.folders import clip_cache
from sgraph.video import frames_at, open_video


def test_routes_give_what_the_library_gives(api, corpus, hallway):
    assert [clip["clip"] for clip in api.get("/api/clips").json()] == ["hallway"]
    assert api.get("/api/clips", params={"since": "2020-01-01T00:00"}).json() == []
    assert Graph(**api.get("/api/clips/hallway").json()) == corpus.show("hallway")
    (fall,) = api.get("/api/events", params={"kind": "fall"}).json()
    why = api.get(f"/api/clips/{hallway.id}/why", params={"event": fall["id"]}).json()
    assert why == corpus.why("hallway", "fall").model_dump(mode="json")
    for verdict in ("confirmed", None):
        assert api.put(f"/api/events/{fall['id']}/verdict", json={"verdict": verdict}).is_success
        assert corpus.event(fall["id"]).verdict == verdict
    routes = api.get("/api/clips/hallway/path", params={"source": "water", "target": "person"})
    assert len(routes.json()[0]["facts"]) == 2
    rows = api.post("/api/cypher", json={"query": "MATCH (c:Clip) RETURN c.name AS name"})
    assert rows.json()["rows"] == [{"name": "hallway"}]
    export = api.get("/api/clips/hallway/export", params={"format": "vtt"})
    assert export.text == corpus.export("hallway", "vtt")
    assert export.headers["content-disposition"].endswith("hallway.vtt")
    assert "/api/clips/{clip}/ask" in api.get("/openapi.json").json()["paths"]


def test_a_question_and_its_plan_get_one_answer(api, hallway):
    ask = "/api/clips/hallway/ask"
    asked = api.post(ask, json={"question": "What is on the floor?"}).json()
    planned = api.post(ask, json={"plan": asked["plan"]}).json()
    assert asked["answer"] == planned["answer"] == "the water"
    assert api.post(ask, json={"plan": {"asks": "riddles"}}).status_code == 422


def test_errors_are_one_line_with_a_fitting_status(api, hallway):
    ask = "/api/clips/hallway/ask"
    for response, status, words in [
        (api.get("/api/clips/halway"), 404, "did you mean hallway"),
        (api.get("/api/clips/hallway/export?format=doc"), 400, "no format"),
        (api.get("/api/clips/hallway/frame?time_s=nan"), 422, "time_s"),
        (api.post(ask, json={"question": " "}), 400, "empty"),
        (api.post(ask, json={"question": "who?", "model": "other"}), 422, "model"),
        (api.put("/api/events/none/verdict", json={"verdict": "maybe"}), 422, "verdict"),
        (api.get("/api/uploads/none"), 404, "no job"),
    ]:
        assert (response.status_code, words in response.json()["detail"]) == (status, True)
    assert api.post("/api/cypher", json={"query": "MATCH (n) DELETE n"}).is_client_error


@pytest.mark.parametrize("zone", ["", "Z", "+14:00", "-12:00"])
def test_the_calendars_ends_mean_no_limit(api, corpus, tmp_path, zone):
    add_clip(corpus, tmp_path, "dated", recorded_at="2026-03-01T22:15:00Z")
    first, last = f"0001-01-01T00:00{zone}", f"9999-12-31T23:59:59{zone}"
    for route in ("/api/clips", "/api/events"):
        for params in ({"since": first}, {"until": last}, {"since": first, "until": last}):
            assert api.get(route, params=params).json() == api.get(route).json() != []
        assert api.get(route, params={"until": first}).json() == []


def test_an_unexpected_error_says_where_to_look(api, corpus, monkeypatch):
    monkeypatch.setattr(corpus, "clips", lambda _: 1 / 0)
    response = api.get("/api/clips")
    assert (response.status_code, "terminal" in response.json()["detail"]) == (500, True)


def test_frames_and_ranges_come_from_the_clips_own_file(api, hallway):
    frame = api.get("/api/clips/hallway/frame", params={"time_s": 4.2})
    assert number_of(Image.open(io.BytesIO(frame.content))) == 42
    part = api.get("/api/clips/hallway/video", headers={"Range": "bytes=10-19"})
    assert (part.status_code, part.content) == (206, Path(hallway.path).read_bytes()[10:20])
    write_video(hallway.path, numbered(10))
    for route in ("video", "frame"):
        assert "has changed" in api.get(f"/api/clips/hallway/{route}").json()["detail"]


def test_a_copy_keeps_the_graphs_clock_and_goes_with_its_clip(api, corpus, tmp_path):
    original = write_video(tmp_path / "late.ts", numbered(60), start_s=7)
    clip = add_clip(corpus, tmp_path, "late", original)
    (tmp_path / "copy.webm").write_bytes(api.get("/api/clips/late/video").content)
    frames = frames_at(open_video(tmp_path / "copy.webm"), [0, 2.5, 5.9])
    assert [number_of(frame.image) for frame in frames] == [0, 25, 59]
    assert api.get("/api/clips/late/poster").is_success
    assert len(files_in(clip_cache(clip.id))) == 2
    assert api.delete("/api/clips/late").is_success
    assert not clip_cache(clip.id).exists() and original.exists()


def test_no_request_reads_a_file_that_was_not_ingested(api, corpus, tmp_path, monkeypatch):
    private = write_video(tmp_path / "private.mp4", numbered(5))
    monkeypatch.chdir(tmp_path)
    assert api.get("/api/clips/private.mp4/video").status_code == 404
    assert api.post("/api/clips/private.mp4/ask", json={"question": "who?"}).status_code == 404
    assert api.get("/static/%2e%2e/app.py").status_code == 404
    add_clip(corpus, tmp_path, "claims", path=str(private))
    assert api.get("/api/clips/claims/video").status_code == 409


def test_browsing_goes_on_while_questions_queue(api, corpus, hallway, monkeypatch):
    asked, release = threading.Event(), threading.Event()

    def ask(*_, **__):
        asked.set()
        release.wait(60)
        return Answer(answer="yes", confidence=1, mode="graph")

    monkeypatch.setattr(corpus, "ask", ask)
    # More than the server has threads.
    with ThreadPoolExecutor(45) as pool:
        url, body = "/api/clips/hallway/ask", {"question": "who?"}
        replies = [pool.submit(api.post, url, json=body) for _ in range(45)]
        assert asked.wait(30)
        assert api.get("/api/clips/hallway/frame").is_success
        assert not any(reply.done() for reply in replies)
        release.set()
    assert {reply.result().json()["answer"] for reply in replies} == {"yes"}


def test_other_commands_do_not_import_the_servers():
    heavy = {"fastapi", "starlette", "uvicorn", "mcp", "jinja2"}
    code = f"import sys, sgraph.cli; assert not {heavy} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)
