import shutil
import threading
from contextlib import ExitStack

import httpx2
import pytest
from footage import numbered, write_video
from hallway import add_hallway
from playwright.sync_api import expect, sync_playwright
from uploading import extraction

from sgraph.corpus.uploads import UploadCorpus
from sgraph.web.access import access_for
from sgraph.web.server import Server


@pytest.fixture(autouse=True)
def uploads(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda name: tmp_path / "data")
    monkeypatch.delenv("SGRAPH_TOKEN", raising=False)
    return tmp_path / "data" / "uploads"


@pytest.fixture
def corpus():
    with UploadCorpus() as corpus:
        yield corpus


@pytest.fixture
def hallway(corpus, tmp_path):
    return add_hallway(corpus, tmp_path)


@pytest.fixture
def scripted(monkeypatch):
    """Ingests stay half-way for as long as this event is clear."""
    go = threading.Event()
    go.set()
    monkeypatch.setattr("sgraph.corpus.ingesting.extract_steps", extraction(go))
    return go


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "new.mp4", numbered(20)).read_bytes()


@pytest.fixture
def no_model(tmp_path):
    (tmp_path / "no-model").mkdir()
    return str(tmp_path / "no-model")


@pytest.fixture
def serve(corpus, no_model):
    """Starts a real server on loopback, with the rules of `host`. Its model is an empty folder."""
    with ExitStack() as stack:

        def start(model=no_model, host="127.0.0.1", max_upload_bytes=2**24, db=None):
            served = stack.enter_context(UploadCorpus(db)) if db else corpus
            access = access_for(host, (), max_upload_bytes)
            server = Server(served, model, access, "127.0.0.1", 0)
            thread = threading.Thread(target=server.run)
            thread.start()
            stack.callback(thread.join)
            stack.callback(server.stop)
            client = httpx2.Client(base_url=server.url, trust_env=False, timeout=60)
            client.link = server.link
            return stack.enter_context(client)

        yield start


@pytest.fixture
def api(serve):
    return serve()


# Not for the whole session, since Playwright keeps an event loop running in the main thread.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(serve, browser):
    """Fails the test if a script throws, a label runs, or anything is asked of another host."""
    # An odd zone, so that it is never the server's.
    page = browser.new_page(viewport={"width": 1280, "height": 800}, timezone_id="America/St_Johns")
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
    local = ("http://127.0.0.1:", "data:", "file:")
    page.on("request", lambda r: r.url.startswith(local) or faults.append(r.url))
    yield page
    assert not page.evaluate("window.hacked") and not page.locator("img[src=x]").count()
    page.close()
    assert not faults
