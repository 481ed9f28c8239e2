import pytest
from hallway import add_clip
from playwright.sync_api import expect
from uploading import eventually, files_in

pytestmark = pytest.mark.usefixtures("scripted")


def choose(page, video, *names):
    files = [{"name": name, "mimeType": "video/mp4", "buffer": video} for name in names]
    page.locator("#files").set_input_files(files)


def test_a_known_video_is_not_called_added(page, api, video):
    page.goto(api.link)
    choose(page, video, "door.mp4", "again.mp4")
    expect(page.locator(".done .state")).to_have_text(
        ["Added. Open it", "This video is here already, so nothing was changed. Open it"]
    )


def test_a_failed_poll_is_made_again(page, api, scripted, video):
    scripted.clear()
    page.goto(api.link)
    page.route("**/api/uploads/*", lambda route: route.abort())
    choose(page, video, "door.mp4")
    expect(page.locator(".state")).to_contain_text("Still trying")
    page.unroute("**/api/uploads/*")
    expect(page.locator(".state")).to_contain_text("Watching")
    scripted.set()
    expect(page.locator(".upload.done")).to_contain_text("Added")


def test_stop_holds_though_the_job_ended_unseen_and_the_first_call_failed(
    page, api, corpus, uploads, scripted, video
):
    scripted.clear()
    page.goto(api.link)
    choose(page, video, "door.mp4")
    expect(page.locator(".state")).to_contain_text("Watching")
    page.route("**/api/uploads/*", lambda route: route.abort())
    expect(page.locator(".state")).to_contain_text("Still trying")
    scripted.set()
    eventually(corpus.clips)
    with page.expect_event("requestfailed", lambda request: request.method == "DELETE"):
        page.get_by_role("button", name="Stop").click()
    page.unroute("**/api/uploads/*")
    expect(page.locator(".upload")).to_have_count(0)
    eventually(lambda: not corpus.clips() and not files_in(uploads))


def test_files_that_wait_are_listed_and_leaving_them_needs_a_yes(page, api, video):
    held, asked = [], []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    page.goto(api.link)
    page.route("**/api/uploads?name=first.mp4", lambda route: held.append(route))
    choose(page, video, "first.mp4", "second.mp4", "third.mp4")
    expect(page.locator(".upload").last).to_contain_text("Waiting to be copied")
    page.locator(".upload", has_text="second").get_by_role("button").click()
    with page.expect_event("dialog"):
        page.get_by_role("link", name="API").click(no_wait_after=True)
    held[0].continue_()
    expect(page.locator(".upload.done")).to_have_count(2)
    assert [job["name"] for job in api.get("/api/uploads").json()] == ["first.mp4", "third.mp4"]
    page.get_by_role("link", name="API").click()
    assert page.url.endswith("/docs") and asked == ["beforeunload"]


def test_a_dragged_thumbnail_is_not_added(page, api, hallway):
    page.goto(f"{api.link}/#/")
    picture = page.locator(".card img")
    expect(picture).not_to_have_js_property("naturalWidth", 0)
    page.evaluate("addEventListener('dragover', e => window.types = e.dataTransfer.types)")
    box = picture.bounding_box()
    # Playwright's own mouse replays a drag without the file that Chromium puts in it.
    session = page.context.new_cdp_session(page)

    def mouse(type):
        box["x"] += 2
        at = {"x": box["x"] + 60, "y": box["y"] + 60, "button": "left", "buttons": 1}
        session.send("Input.dispatchMouseEvent", {"type": type, **at})

    mouse("mousePressed")
    eventually(lambda: mouse("mouseMoved") or "Files" in page.evaluate("window.types ?? []"))
    expect(page.locator("#drop")).to_be_hidden()
    mouse("mouseReleased")
    assert not page.locator(".upload").count()


def test_an_upload_opens_though_a_later_one_has_its_name(page, api, corpus, tmp_path, video):
    page.goto(api.link)
    choose(page, video, "door.mp4")
    expect(page.locator(".upload.done")).to_be_visible()
    add_clip(corpus, tmp_path, "door")
    page.get_by_text("Open it").click()
    expect(page.get_by_role("button", name="Play")).to_be_enabled()
