import io
import re
from pathlib import Path

import pytest
from footage import number_of, numbered, write_video
from hallway import HOSTILE, add_clip, fact
from PIL import Image
from playwright.sync_api import expect

from sgraph.cli.demo import sample_video
from sgraph.graph.exports import FORMATS


def button(page, name):
    return page.get_by_role("button", name=name).first


def expect_frame(page, number):
    """The picture on the screen, not the player's own account of it."""
    expect(button(page, "Play")).to_be_enabled()
    # A frame is painted some time after its seek has ended.
    for _ in range(50):
        picture = page.locator(".picture").screenshot(style=".boxes { display: none }")
        if (shown := number_of(Image.open(io.BytesIO(picture)))) == number:
            break
    assert shown == number


def test_video_graph_timeline_and_link_move_together(page, api, hallway):
    page.goto(api.link)
    page.locator(".card").click()
    graph = page.locator(".canvas")
    expect(graph).to_have_attribute("aria-label", "person walking. person walking on floor")
    button(page, "person lying").click()
    expect_frame(page, 35)
    expect(graph).to_have_attribute("aria-label", "water on floor. person lying")
    picture, box = (page.locator(part).bounding_box() for part in (".picture", ".box"))
    assert (box["x"] - picture["x"]) / picture["width"] == pytest.approx(0.35, abs=0.01)
    expect(page).to_have_url(re.compile(r"\?t=3\.5$"))
    page.reload()
    expect_frame(page, 35)

    expect(button(page, "singing")).to_have_count(0)
    page.get_by_label("Unsure").check()
    button(page, "person walking,").focus()
    page.keyboard.press("ArrowDown")
    assert "person walking," not in page.locator(".bar:focus").get_attribute("aria-label")
    button(page, "singing").press("Enter")
    page.keyboard.press("ArrowRight")
    expect_frame(page, 50)
    page.keyboard.press("k")
    expect(page.locator(".time")).to_have_text("0:06.0 / 0:06.0")


def test_an_event_is_explained_judged_and_saved(page, api, corpus, hallway):
    page.set_viewport_size({"width": 380, "height": 760})
    page.goto(api.link)
    page.locator(".event-row", has_text="Fall").click()
    expect(page.locator(".path").first).to_contain_text(re.compile("water.*floor.*person.*Fall"))
    course = "from walking; down for at least 2.5 s; still down when the clip ended"
    expect(page.locator(".account")).to_contain_text(course)
    expect(page.locator(".timeline")).to_contain_text(HOSTILE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    button(page, "Dismiss").click()
    expect(page.locator(".tag")).to_have_text("dismissed")
    assert corpus.events("fall")[0].verdict == "dismissed"
    with page.expect_download() as download:
        page.get_by_text("Save report").click()
    report = Path(hallway.path).with_suffix(".html")
    download.value.save_as(report)
    page.on("dialog", lambda dialog: dialog.accept())
    button(page, "Remove").click()
    expect(page.get_by_text("Drop a video here")).to_be_visible()

    page.goto(report.as_uri())
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [128] * 4
    expect(page.locator("body")).to_contain_text(course)
    expect(page.locator("body")).to_contain_text(HOSTILE)


def saved(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link).click()
    return download.value.suggested_filename, download.value.path().read_bytes().decode()


def test_every_export_is_saved(page, api, corpus, hallway):
    page.goto(f"{api.link}/#/clip/hallway")
    links = {"json": "JSON", "csv": "CSV", "graphml": "GraphML", "vtt": "WebVTT"}
    assert links.keys() == FORMATS.keys()
    for format, link in links.items():
        page.get_by_text("Export").click()
        assert saved(page, link) == (f"hallway.{format}", corpus.export("hallway", format))
        expect(page.locator(".menu .panel")).to_be_hidden()


def test_space_plays_after_a_click_and_presses_after_tab(page, api, corpus, hallway):
    (fall,) = corpus.events("fall")
    page.goto(f"{api.link}/#/clip/hallway?event={fall.id}")
    expect(button(page, "Play")).to_be_enabled()
    page.get_by_label("Boxes").click()
    page.keyboard.press("Space")
    expect(page.locator(".time")).to_have_text("0:06.0 / 0:06.0")
    expect(page.get_by_label("Boxes")).not_to_be_checked()
    button(page, "Confirm").click()
    expect(page.locator(".tag")).to_have_text("confirmed")
    page.keyboard.press("Space")
    expect(button(page, "Pause")).to_be_visible()
    assert corpus.event(fall.id).verdict == "confirmed"
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(page.locator(".tag")).to_have_text("dismissed")


def test_a_stale_tab_does_not_overwrite_a_newer_verdict(page, api, corpus, hallway):
    (fall,) = corpus.events("fall")
    page.goto(f"{api.link}/#/clip/hallway?event={fall.id}")
    expect(button(page, "Dismiss")).to_be_visible()
    corpus.judge(fall.id, "confirmed")
    button(page, "Dismiss").click()
    expect(page.get_by_role("alert")).to_contain_text("changed elsewhere, to confirmed")
    expect(page.locator(".tag")).to_have_text("confirmed")
    assert corpus.event(fall.id).verdict == "confirmed"
    button(page, "Dismiss").click()
    expect(page.locator(".tag")).to_have_text("dismissed")


def test_the_page_and_its_report_write_a_moment_alike(page, api, corpus, tmp_path):
    facts = [fact("p", "walking", None, 0, 3.25), fact("p", "lying", None, 3.25, 6)]
    add_clip(corpus, tmp_path, "dated", facts=facts, recorded_at="2026-03-01T22:15:56.5+09:00")
    moment = "2026-03-01 09:45:59 UTC-03:30"
    page.goto(api.link)
    row = page.locator(".event-row", has_text="Fall")
    expect(row).to_contain_text(moment)
    row.click()
    expect(page.locator(".summary", has_text="Fall")).to_contain_text("0:03.2")
    report = saved(page, "Save report")[1]
    assert moment in report and "Fall at 0:03.2" in report


def test_whatever_failed_to_load_can_be_tried_again(page, api, corpus, hallway):
    def fail_once(route):
        page.route(f"**/api/{route}*", lambda request: request.abort(), times=1)

    fail_once("events")
    page.goto(f"{api.link}/#/")
    page.get_by_text("Back to all clips").click()
    expect(page.locator(".card")).to_be_visible()

    page.route("**/api/search*", lambda request: request.fulfill(json=[]))
    fail_once("search")
    page.get_by_label("Search all clips").fill("a dog")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text("0 moments")

    for route in ("names", "playback", "why"):
        fail_once(f"clips/*/{route}")
    page.goto(f"{api.link}/#/clip/hallway?event={corpus.events('fall')[0].id}")
    for part in (".empty", ".player", ".events"):
        page.locator(part).get_by_role("button", name="Try again").click()
    expect(button(page, "Play")).to_be_enabled()
    expect(page.locator(".path").first).to_be_visible()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("late.ts", {"start_s": 7}),
        ("late.mkv", {"start_s": 7}),
        ("old.avi", {"codec": "mpeg4"}),
        ("hevc.mp4", {"codec": "libx265", "options": {"x265-params": "log-level=0"}, "sound_s": 6}),
    ],
)
def test_other_formats_play_at_the_right_moment(page, api, corpus, tmp_path, name, options):
    add_clip(corpus, tmp_path, "other", write_video(tmp_path / name, numbered(60), **options))
    page.goto(f"{api.link}/#/clip/other?t=2.3")
    expect_frame(page, 23)


def test_an_hour_with_thousands_of_facts_is_shown_a_stretch_at_a_time(page, api, corpus, tmp_path):
    cars = [{"id": f"car_{n}", "label": "car"} for n in range(1200)]
    facts = [
        fact(f"car_{n}", deed, None, 3 * n, 3 * n + 3)
        for n in range(1200)
        for deed in ("present", "moving", "turning", "braking", "waiting")
    ]
    clip = add_clip(corpus, tmp_path, f"a/{HOSTILE}", None, cars, facts, duration_s=3600)
    page.goto(f"{api.link}/#/clip/{clip.id}?t=3000")
    expect(page.locator("h1")).to_contain_text(HOSTILE)
    expect(page.locator(".notice")).to_contain_text("no video")
    assert page.locator(".bar").count() < 400
    expect(page.locator(".bar.now").first).to_be_in_viewport()
    page.get_by_label("Length shown").select_option(label="Whole clip")
    expect(page.locator(".timeline")).to_contain_text("left out")
    page.get_by_label("Filter facts").fill("car 1199 turning")
    page.locator(".bar").click()
    expect(page.locator(".time")).to_have_text("59:57.0 / 1:00:00.0")


def test_failures_say_what_to_do(page, api, hallway):
    Path(hallway.path).unlink()
    page.goto(f"{api.link}/#/clip/hallway")
    expect(page.locator(".notice")).to_contain_text("is gone; run `sgraph ingest`")
    page.goto(f"{api.link}/#/clip/halway")
    expect(page.get_by_role("alert")).to_contain_text("did you mean hallway")
    page.evaluate(
        """name => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File(["text"], name));
            dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }""",
        f"{HOSTILE}.mp4",
    )
    expect(page.locator(".upload.failed")).to_contain_text("is not a video")
    page.route("**/api/**", lambda route: route.abort())
    page.get_by_text("Back to all clips").click()
    expect(page.get_by_role("alert")).to_contain_text("Start sgraph serve again")


def test_the_token_link_and_the_docs_work_with_no_network(page, serve):
    api = serve(host="0.0.0.0")
    assert page.goto(str(api.base_url)).status == 401
    expect(page.get_by_role("alert")).to_contain_text("open the link that sgraph serve printed")
    page.goto(api.link)
    assert "token" not in page.url
    page.get_by_role("link", name="API").click()
    expect(page.get_by_text("Upload Progress")).to_be_visible()


@pytest.mark.model
def test_keyframes_are_searched_followed_and_cited(page, api, corpus, tmp_path):
    from pictured import keyframe, pictured

    shots = keyframe("car", 0, 5, caption="<img src=x>"), keyframe("bike", 5, 15)
    graph = pictured(*shots, keyframe("car again", 15, 20))
    (tmp_path / "clip.json").write_text(graph.model_dump_json())
    corpus.import_graphs(tmp_path / "clip.json")
    page.goto(f"{api.link}/#/?q=a+man+in+a+suit+and+a+bow+tie")
    page.locator(".card", has_text="keyframe: <img src=x>").click()
    page.get_by_label("Question").fill("What does he do? | swimming | riding a bike")
    page.keyboard.press("Enter")
    expect(page.locator(".proof")).to_contain_text(["0:05.0"])
    button(page, "Similar").click()
    expect(page.locator("h1")).to_have_text("1 moment like that one")
    expect(page.locator(".card")).to_contain_text("0:15.0")


@pytest.mark.model
def test_a_picture_is_added_searched_and_asked_about(page, serve, tmp_path):
    from sgraph.video import frames_at, open_video

    (frame,) = frames_at(open_video(sample_video()), [6])
    frame.image.save(tmp_path / "street.png")
    page.goto(serve(model="HuggingFaceTB/SmolVLM2-500M-Video-Instruct").link)
    page.locator("#files").set_input_files(tmp_path / "street.png")
    expect(page.locator(".upload.done, .upload.failed")).to_contain_text("Added", timeout=600_000)
    page.get_by_label("Search all clips").fill("a bicycle")
    page.keyboard.press("Enter")
    page.locator(".card", has_text="match").first.click()
    expect(page.locator(".picture img")).to_be_visible()
    page.get_by_label("Compare with frames").check()
    page.get_by_label("Question").fill("What is in the street? | a bicycle | an elephant")
    page.keyboard.press("Enter")
    expect(page.locator(".reply")).to_have_text(["a bicycle"] * 2, timeout=300_000)
    for answer in page.locator(".answer").all():
        expect(answer.locator(".proof img").first).not_to_have_js_property("naturalWidth", 0)


def test_an_answer_says_how_the_question_was_read_or_why_there_is_none(page, api, hallway):
    page.goto(f"{api.link}/#/clip/hallway")
    page.get_by_label("Question").fill("Did the tall man fall?")
    page.keyboard.press("Enter")
    expect(page.locator(".reply")).to_have_text("yes, the person fell at 0:03")
    expect(page.locator(".reading")).to_have_text(
        "Asks whether it is so: tall man fall. · Not checked: man, tall"
    )
    page.get_by_label("Question").fill("Was he juggling?")
    page.keyboard.press("Enter")
    expect(page.locator(".reply")).to_have_text(
        'Cannot tell: the graph does not record "juggling".'
    )


def test_a_dismissed_fall_leaves_the_timeline_the_graph_and_the_slider(page, api, corpus, tmp_path):
    facts = [fact("p", "falling", None, 3, 4), fact("p", "lying", None, 4, 6)]
    add_clip(corpus, tmp_path, "slip", facts=facts)
    page.goto(f"{api.link}/#/clip/slip?t=3.5&event={corpus.events('fall')[0].id}")

    def expect_falling(count):
        expect(page.locator(".bar[aria-label^='person falling']")).to_have_count(count)
        expect(page.locator(".canvas[aria-label*='falling']")).to_have_count(count)
        expect(page.locator(".marks i:visible")).to_have_count(count)
        expect(page.get_by_label("Unsure (1)")).to_have_count(1 - count)

    expect_falling(1)
    button(page, "Dismiss").click()
    expect_falling(0)
    page.reload()
    expect_falling(0)
    page.get_by_role("button", name="Dismiss", exact=True).click()
    expect_falling(1)


def test_a_double_click_gives_one_verdict(page, api, corpus, hallway):
    page.goto(f"{api.link}/#/clip/hallway?event={corpus.events('fall')[0].id}")
    sent = []
    page.on("request", lambda request: request.method == "PUT" and sent.append(request))
    button(page, "Confirm").dblclick()
    expect(page.locator(".tag")).to_have_text("confirmed")
    assert len(sent) == 1
