import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx2
import pytest
import uploading
from hallway import add_clip
from uploading import eventually, files_in, finished, half_way, post, traces

from sgraph import Corpus
from sgraph.corpus.claims import Claims
from sgraph.corpus.uploads import Upload
from sgraph.errors import ModelError
from sgraph.folders import claims_folder, clip_cache

pytestmark = pytest.mark.usefixtures("scripted")


@pytest.fixture
def process(uploads, no_model):
    """Starts `sgraph serve`, where every ingest stays half-way."""
    with ExitStack() as stack:

        def start(*before):
            command = [sys.executable, uploading.__file__, "serve", "--port=0", "--model", no_model]
            env = os.environ | {"DATA": str(uploads.parent)}
            server = stack.enter_context(
                subprocess.Popen(
                    [*before, *command],
                    env=env,
                    stderr=subprocess.PIPE,
                    text=True,
                    # The tests themselves may run under nohup.
                    preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
                )
            )
            stack.callback(server.kill)
            url = next(m[0] for line in server.stderr if (m := re.search(r"http://\S+", line)))
            client = httpx2.Client(base_url=url, trust_env=False, timeout=60)
            return server, stack.enter_context(client)

        yield start


@contextmanager
def half_sent(api, uploads):
    with socket.create_connection((api.base_url.host, api.base_url.port)) as connection:
        head = "POST /api/uploads?name=cut.mp4 HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9"
        connection.sendall(f"{head}\r\n\r\nhalf".encode())
        eventually(lambda: list(uploads.glob("*/cut.mp4")))
        yield


def test_an_upload_is_kept_once_privately_and_erased_with_its_clip(api, corpus, uploads, video):
    jobs = [
        finished(api, post(api, video, name))
        for name in ("../../door cam.mp4", "again.mp4", "door cam.mp4")
    ]
    assert {job["clip"] for job in jobs} == {"door cam"}
    assert [job["outcome"] for job in jobs] == ["added", "known", "known"]
    (kept,) = files_in(uploads)
    assert (kept.name, kept.stat().st_mode & 0o077) == ("door cam.mp4", 0)
    assert api.get("/api/clips/door cam/video").content == video
    corpus.remove("door cam")
    assert not traces()


@pytest.mark.parametrize("name", ["", "..", "a/../..", "C:\\x\\a.mp4", "a\0b", "\U0001f600" * 400])
def test_any_name_stays_inside_the_uploads(name, uploads):
    upload = Upload(name)
    assert upload.path.is_file() and upload.path.resolve().parent.parent == uploads.resolve()
    upload.discard()


def test_a_known_video_keeps_its_graph_and_gets_a_lost_file_back(api, corpus, tmp_path, video):
    original = tmp_path / "new.mp4"
    add_clip(corpus, tmp_path, "mine", original, settings={"vocabulary": "own"})
    before = corpus.show("mine")
    assert finished(api, post(api, video))["outcome"] == "known"
    assert corpus.show("mine") == before and not traces()

    original.unlink()
    url = post(api, video)
    assert finished(api, url)["outcome"] == "restored"
    api.delete(url, params={"undo": True})
    after = corpus.show("mine")
    assert (after.facts, after.clip.settings) == (before.facts, before.clip.settings)
    assert api.get("/api/clips/mine/video").content == video


def test_a_bad_oversized_or_cut_off_upload_leaves_nothing(serve, uploads):
    api = serve(max_upload_bytes=1000)
    assert "door.mp4 is not a video" in finished(api, post(api, b"not a video"))["error"]
    for body in (bytes(1001), iter([bytes(600), bytes(600)])):
        assert api.post("/api/uploads?name=big.mp4", content=body).status_code == 413
    assert not traces()
    with half_sent(api, uploads):
        pass
    eventually(lambda: not traces())


def test_a_failed_ingest_leaves_nothing(api, video, scripted, monkeypatch):
    def extract(*arguments, **options):
        uploading.extraction(scripted)(*arguments, **options)
        raise ModelError("the model went away")

    monkeypatch.setattr("sgraph.corpus.ingesting.extract_steps", extract)
    assert finished(api, post(api, video))["error"] == "the model went away"
    assert not traces()


def test_a_stopped_upload_leaves_nothing_even_while_it_waits(api, corpus, uploads, scripted, video):
    scripted.clear()
    running = half_way(api, video)
    api.delete(post(api, video, "waiting.mp4"))
    assert not list(uploads.glob("*/waiting.mp4"))
    api.delete(running)
    eventually(lambda: not traces())
    assert not corpus.clips()


def test_a_stop_while_the_graph_is_written_takes_the_clip_back(
    api, corpus, uploads, video, monkeypatch
):
    write = corpus._store.write_draft

    def stop_and_write(*arguments, **options):
        api.delete("/api/uploads/" + api.get("/api/uploads").json()[0]["id"])
        write(*arguments, **options)

    monkeypatch.setattr(corpus._store, "write_draft", stop_and_write)
    post(api, video)
    finished(api, post(api, b"the next in the queue"))
    assert not corpus.clips() and not files_in(uploads)


@pytest.mark.parametrize("name", ["door.mp4", "other.mp4"])
def test_a_stopped_upload_spares_what_another_store_has(
    serve, corpus, tmp_path, uploads, scripted, video, name
):
    first, second = serve(), serve(db=str(tmp_path / "second"))
    finished(first, post(first, video, name))
    scripted.clear()
    second.delete(half_way(second, video))
    finished(second, post(second, b"the next in the queue"))
    assert [path.name for path in files_in(uploads)] == [name]
    assert files_in(clip_cache(corpus.clips()[0].id))


@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM", "SIGINT", "SIGKILL"])
def test_a_server_that_is_ended_leaves_nothing(process, serve, uploads, video, name):
    server, api = process()
    half_way(api, video)
    post(api, video, "waiting.mp4")
    with half_sent(api, uploads):
        before = set(traces())
        serve()
        assert set(traces()) == before, "a new server must spare a running one's uploads"
        server.send_signal(getattr(signal, name))
        server.communicate(timeout=60)
    if name == "SIGKILL":
        serve()
    assert not traces()


def test_a_server_under_nohup_outlives_its_terminal(process, video):
    server, api = process("sh", "-c", 'trap "" HUP; exec "$@"', "sh")
    assert api.get("/api/clips").is_success
    server.send_signal(signal.SIGHUP)
    half_way(api, video)
    assert server.poll() is None


def test_a_clip_stored_just_before_a_kill_keeps_its_video(
    serve, corpus, tmp_path, video, monkeypatch
):
    api = serve()
    with monkeypatch.context() as killed:
        killed.setattr(Claims, "end", lambda *_: None)
        finished(api, post(api, video))
    serve(db=str(tmp_path / "second"))
    serve()
    clip = corpus.clip("door")
    assert Path(clip.path).read_bytes() == video and files_in(clip_cache(clip.id))


def test_recovery_spares_the_videos_of_a_store_that_was_moved(serve, tmp_path, uploads, video):
    api = serve(db=str(tmp_path / "old"))
    finished(api, post(api, video))
    (tmp_path / "old").rename(tmp_path / "new")
    serve(db=str(tmp_path / "old"))
    with Corpus(tmp_path / "new") as moved:
        assert Path(moved.clip("door").path).read_bytes() == video


@pytest.mark.parametrize("original_first", [False, True])
@pytest.mark.parametrize("way", ["copy", "import", "ingest", "upload"])
def test_a_video_stays_until_its_last_store_removes_it(
    serve, corpus, tmp_path, no_model, video, way, original_first
):
    api, db = serve(), tmp_path / "second"
    finished(api, post(api, video))
    with Corpus(db) as second:
        if way == "copy":
            corpus.copy_to(db)
        elif way == "import":
            corpus.export_all(tmp_path / "graphs")
            second.import_graphs(tmp_path / "graphs")
        elif way == "ingest":
            second.ingest(corpus.clip("door").path, model=no_model)
        else:
            api = serve(db=db)
            finished(api, post(api, video))
        first, last = (corpus, second) if original_first else (second, corpus)
        first.remove("door")
        assert Path(last.clip("door").path).read_bytes() == video
        last.remove("door")
    assert not traces()


def test_an_upload_with_no_claims_outlives_removal_from_a_copy(api, corpus, tmp_path, video):
    finished(api, post(api, video))
    corpus.copy_to(tmp_path / "second")
    shutil.rmtree(claims_folder())
    with Corpus(tmp_path / "second") as second:
        second.remove("door")
    assert api.get("/api/clips/door/video").content == video


def test_a_stop_after_the_last_frame_stores_nothing(api, corpus, scripted, video, monkeypatch):
    def extract(*arguments, **options):
        clip = uploading.extraction(scripted)(*arguments, **options)
        api.delete("/api/uploads/" + api.get("/api/uploads").json()[0]["id"])
        return clip

    written = []
    monkeypatch.setattr("sgraph.corpus.ingesting.extract_steps", extract)
    monkeypatch.setattr(corpus._store, "write_draft", lambda *given: written.append(given))
    post(api, video)
    finished(api, post(api, b"the next in the queue"))
    assert not written and not traces()


def test_undo_removes_its_own_clip_and_not_a_namesake(api, corpus, tmp_path, video):
    url = post(api, video)
    finished(api, url)
    namesake = add_clip(corpus, tmp_path, "door")
    api.delete(url, params={"undo": True})
    eventually(lambda: [clip.id for clip in corpus.clips()] == [namesake.id])
