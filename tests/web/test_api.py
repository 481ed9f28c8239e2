import io
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from footage import number_of, numbered, write_video
from hallway import add_clip
from PIL import Image

from sgraph import Answer, Graph
from sgraph.corpus.uploads import discard, new_upload
from sgraph.extract.settings import describe
from sgraph.folders import clip_cache
from sgraph.graph import Clip
from sgraph.video import frames_at, open_video


def finished(api, response):
    assert response.status_code == 202
    job = response.json()
    while job["status"] in ("waiting", "running"):
        time.sleep(0.02)
        job = api.get(f"/api/uploads/{job['id']}").json()
    return job


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.fixture
def scripted(monkeypatch):
    """Extraction without a model. It reports half-way for as long as the event is clear."""
    go = threading.Event()
    go.set()

    def extract(video, clip_id, settings, on_progress, **_):
        while not go.wait(0.01):
            on_progress(video.duration_s / 2)
        clip = Clip(id=clip_id, name="x", duration_s=video.duration_s, settings=describe(settings))
        return Graph(clip=clip, entities=(), facts=())

    monkeypatch.setattr("sgraph.corpus.ingesting.extract", extract)
    return go


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "new.mp4", numbered(20)).read_bytes()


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


def test_an_upload_is_kept_once_privately_and_erased_with_its_clip(
    api, corpus, uploads, scripted, video
):
    for name in ("../../door cam.mp4", "again.mp4", "door cam.mp4"):
        job = finished(api, api.post("/api/uploads", params={"name": name}, content=video))
        assert (job["status"], job["clip"]) == ("done", "door cam")
    (kept,) = files_in(uploads)
    assert (kept.name, kept.stat().st_mode & 0o077) == ("door cam.mp4", 0)
    assert api.get("/api/clips/door cam/video").content == video
    corpus.remove("door cam")
    assert not list(uploads.iterdir())


def test_a_bad_or_oversized_upload_leaves_nothing(serve, uploads):
    api = serve(max_upload_bytes=1000)
    job = finished(api, api.post("/api/uploads?name=notes.mp4", content=b"not a video"))
    assert "notes.mp4 is not a video" in job["error"]
    for body in (bytes(1001), iter([bytes(600), bytes(600)])):
        assert api.post("/api/uploads?name=big.mp4", content=body).status_code == 413
    assert not list(uploads.iterdir())


def test_an_upload_shows_progress_and_can_be_stopped(api, corpus, uploads, scripted, video):
    scripted.clear()
    url = "/api/uploads/" + api.post("/api/uploads?name=a.mp4", content=video).json()["id"]
    while api.get(url).json()["progress"] != 0.5:
        assert api.get(url).json()["status"] != "failed"
    api.delete(url)
    finished(api, api.post("/api/uploads?name=next.mp4", content=b"x"))
    assert not corpus.clips() and not list(uploads.iterdir())


@pytest.mark.parametrize("name", ["", "..", "a/../..", "C:\\x\\a.mp4", "a\0b", "\U0001f600" * 400])
def test_any_name_stays_inside_the_uploads(name, uploads):
    path = new_upload(name)
    assert path.is_file() and path.resolve().parent.parent == uploads.resolve()
    discard(path)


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
