import numpy as np
import pytest
from footage import write_video
from PIL import Image, ImageDraw, ImageFont

from sgraph.graph.types import Window
from sgraph.video import Sampling, open_video, sample

WIDTH, HEIGHT, FPS = 480, 270, 10


def room():
    rng = np.random.default_rng(0)
    blotches = Image.fromarray(rng.integers(110, 190, (9, 16), np.uint8))
    image = blotches.resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC)
    draw = ImageDraw.Draw(image)
    draw.rectangle((30, 90, 110, 220), fill=70, outline=230, width=3)
    draw.rectangle((380, 60, 450, 120), fill=240, outline=20, width=2)
    return image


def film(folder, duration_s, *painters, noise=2, gain=lambda time_s: 1, fps=FPS, **options):
    rng = np.random.default_rng(1)
    grain = rng.normal(0, noise, (HEIGHT * 2, WIDTH)).astype(np.float32)
    empty = room()

    def images():
        for index in range(round(duration_s * fps)):
            image = empty.copy()
            for paint in painters:
                paint(ImageDraw.Draw(image), index / fps)
            top = rng.integers(HEIGHT)
            lit = np.asarray(image, np.float32) * gain(index / fps) + grain[top : top + HEIGHT]
            yield lit.clip(0, 255).astype(np.uint8)

    return open_video(write_video(folder / "room.mp4", images(), fps, **options))


def clock(place=(8, 6), size=16, fractions=False):
    font = ImageFont.load_default(size)

    def paint(draw, time_s):
        minutes, seconds = divmod(int(time_s) + 3593, 60)
        text = f"2024-05-01 {9 + minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
        text += f".{int(time_s * 997) % 1000:03}" if fractions else ""
        draw.rectangle(draw.textbbox(place, "0" * len(text), font), fill=0)
        draw.text(place, text, fill=255, font=font)

    return paint


def figure(start_s, end_s, top=150, speed=30, stays=False, shade=90):
    def paint(draw, time_s):
        if start_s <= time_s and (stays or time_s < end_s):
            left = 200 + speed * (min(time_s, end_s) - start_s)
            draw.rectangle((left, top, left + 8, top + HEIGHT // 10 - 1), fill=shade)

    return paint


def adaptive(video, *window):
    return list(sample(video, Sampling.parse("adaptive"), Window(*window)))


def changed(frames):
    return [frame.time_s for frame in frames if frame.changed]


@pytest.mark.parametrize(
    "disturbance",
    [
        {"noise": 12},
        {"noise": 6, "options": {"crf": "38", "g": "10", "preset": "veryfast"}},
        {"gain": lambda time_s: 1 + 0.12 * np.sin(time_s * 11)},
    ],
    ids=["sensor noise", "keyframe flicker", "exposure flicker"],
)
def test_a_still_scene_is_one_frame(tmp_path, disturbance):
    assert [frame.time_s for frame in adaptive(film(tmp_path, 6, **disturbance))] == [0]


@pytest.mark.parametrize("overlay", [clock(), clock((200, 240), 22), clock(size=10)])
def test_a_clock_is_no_change_even_on_the_hour(tmp_path, overlay):
    assert changed(adaptive(film(tmp_path, 12, overlay))) == [0]


@pytest.mark.parametrize("overlay", [clock((130, 130)), clock(fractions=True)])
def test_an_unusual_clock_is_learnt(tmp_path, overlay):
    assert max(changed(adaptive(film(tmp_path, 14, overlay)))) < 4.5


@pytest.mark.parametrize("top", [150, 4, 240])
@pytest.mark.parametrize("speed", [0, 30])
def test_a_short_incident_by_a_small_figure_is_seen_and_so_is_its_end(tmp_path, top, speed):
    frames = adaptive(film(tmp_path, 8, clock(), figure(3.3, 5.3, top, speed)))
    first, *during, after = changed(frames)
    assert first == 0
    assert during and all(3.3 <= time_s < 5.3 for time_s in during)
    assert 5.3 <= after < 6.2
    assert frames[-1].time_s < 6.2


def test_a_hand_that_keeps_moving_in_one_place_keeps_counting(tmp_path):
    def seated(draw, time_s):
        draw.rectangle((220, 100, 280, 220), fill=50)
        top = 150 + 8 * np.sin(time_s * 4)
        draw.ellipse((240, top, 252, top + 12), fill=180)

    assert len([t for t in changed(adaptive(film(tmp_path, 12, seated))) if t > 6]) >= 4


def test_steady_motion_is_followed_closely_and_changed_once_a_second(tmp_path):
    frames = adaptive(film(tmp_path, 7, figure(0, 4.4, stays=True)))
    assert [f.time_s for f in frames if f.moving] == pytest.approx(np.arange(23) / 5)
    assert changed(frames) == pytest.approx([0, 1, 2, 3, 4, 4.8])
    assert not frames[-1].moving


def test_movement_too_slow_to_show_between_looks_adds_up(tmp_path):
    assert len(changed(adaptive(film(tmp_path, 10, figure(0, 10, speed=1))))) > 1


def test_a_light_going_out_is_a_change(tmp_path):
    video = film(tmp_path, 4, gain=lambda time_s: 1 if time_s < 2 else 0.3)
    assert changed(adaptive(video)) == [0, 2]


def test_a_window_ends_on_its_final_state_and_is_blind_to_what_follows(tmp_path):
    video = film(tmp_path, 5, figure(0, 5))
    whole, part = adaptive(video), adaptive(video, 0, 2.55)
    assert part[:-1] == whole[: len(part) - 1]
    assert (part[-1].time_s, part[-1].changed) == (2.5, True)


def test_a_frame_that_stays_on_show_is_not_passed_over(tmp_path):
    empty, visited = room(), room()
    figure(0, 1)(ImageDraw.Draw(visited), 0)
    images = [empty, visited, empty, empty]
    video = open_video(write_video(tmp_path / "screen.mp4", images, times=[0, 0.4, 3, 9]))
    assert changed(adaptive(video)) == [0, 0.4, 3]
