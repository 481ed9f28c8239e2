import math
import random
from fractions import Fraction

import av
import numpy as np
import pytest
from footage import number_of, numbered, write_video
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from sgraph.errors import UsageError
from sgraph.graph.types import Window
from sgraph.video import Sampling, frames_at, open_video, sample

COUNT, FPS = 300, 25
B_FRAMES = {"g": "20", "bf": "3", "x264-params": "b-adapt=0:scenecut=0"}
KINDS = {
    "plain.mp4": {"options": B_FRAMES},
    "open-gop.mp4": {"options": {**B_FRAMES, "x264-params": "b-adapt=0:scenecut=0:open-gop=1"}},
    "refresh.mkv": {"options": {"g": "40", "intra-refresh": "1"}},
    "fragments.mp4": {"container_options": {"movflags": "frag_keyframe+empty_moov"}},
    "late.mkv": {"options": B_FRAMES, "start_s": 100},
    "late.ts": {"options": B_FRAMES, "start_s": 1000},
    "wraps.ts": {"options": B_FRAMES, "start_s": 2**33 // 90_000 - 5},
    "hevc.mp4": {"codec": "libx265", "options": {"x265-params": "log-level=none:keyint=30"}},
    "vp9.webm": {"codec": "libvpx-vp9", "options": {"g": "30", "cpu-used": "8"}},
    "mpeg2.mpg": {"codec": "mpeg2video", "options": {"bf": "2"}},
    "mpeg4.avi": {"codec": "mpeg4", "options": {"bf": "2"}},
    "h264.avi": {"options": B_FRAMES},
    "h264.flv": {"options": B_FRAMES},
    "windows.wmv": {"codec": "wmv2"},
    "raw.h264": {"options": B_FRAMES},
    "raw.hevc": {"codec": "libx265", "options": {"x265-params": "log-level=none:keyint=30"}},
    "camera.mjpeg": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
}


def numbers(frames):
    return [number_of(frame.image) for frame in frames]


def read(video, sampling, *window):
    return list(sample(video, Sampling.parse(sampling), Window(*window), on_gap=pytest.fail))


@pytest.fixture(scope="module")
def ten_seconds(tmp_path_factory):
    return open_video(write_video(tmp_path_factory.mktemp("video") / "a.mp4", numbered(100)))


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_of_file_gives_the_exact_frame(tmp_path, name):
    video = open_video(write_video(tmp_path / name, numbered(COUNT), FPS, **KINDS[name]))
    assert video.duration_s == pytest.approx(COUNT / FPS)
    # Motion JPEG has no frame rate, which is noted.
    assert len(video.notes) == name.endswith(".mjpeg")
    assert numbers(read(video, f"fps:{FPS}")) == list(range(COUNT))
    rng = random.Random(0)
    for count in (1, 1, 1, 2, 3, 5, 40):
        wanted = sorted(rng.sample(range(COUNT), count))
        frames = list(frames_at(video, [(n + 0.9) / FPS for n in wanted], on_gap=pytest.fail))
        assert numbers(frames) == wanted
        assert [frame.time_s for frame in frames] == pytest.approx([n / FPS for n in wanted])


@pytest.mark.parametrize("name", ["uneven.mp4", "uneven.ts"])
def test_variable_rate(tmp_path, name):
    times = [0, 0.1, 0.13, 2.0, 2.5, 7.0, 7.1]
    video = open_video(write_video(tmp_path / name, numbered(7), times=times))
    frames = list(frames_at(video, [0.12, 1.0, 1.99, 2.0, 6.9, 99]))
    assert numbers(frames) == [1, 2, 3, 4, 6]
    assert [frame.time_s for frame in frames] == [0.1, 0.13, 2.0, 2.5, 7.1]
    assert video.notes == ()


def test_frames_behind_an_edit_list_stay_hidden(tmp_path):
    video = open_video(write_video(tmp_path / "trimmed.mp4", numbered(50), start_s=-0.7))
    assert (video.duration_s, video.notes) == (pytest.approx(4.3), ())
    assert numbers(frames_at(video, [0, 1, 4])) == [7, 17, 47]


def test_recordings_joined_end_to_end_play_in_turn(tmp_path):
    images = list(numbered(120))
    parts = [write_video(tmp_path / f"{n}.ts", images[n : n + 60], start_s=5) for n in (0, 60)]
    (tmp_path / "both.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    video = open_video(tmp_path / "both.ts")
    assert video.duration_s == pytest.approx(12)
    assert numbers(frames_at(video, [1, 10.5])) == [10, 105]


def test_a_stream_caught_part_way_starts_at_its_first_picture(tmp_path):
    path = write_video(tmp_path / "caught.ts", numbered(100), options=B_FRAMES)
    path.write_bytes(path.read_bytes()[188 * 30 :])
    video = open_video(path)
    assert video.duration_s == pytest.approx(8)
    assert numbers(read(video, "fps:0.5")) == [20, 40, 60, 80, 99]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
@pytest.mark.parametrize("sampling", ["fps:10", "fps:1", "adaptive"])
def test_damage_is_reported_and_reading_goes_on(tmp_path, name, sampling):
    path = write_video(tmp_path / name, numbered(200))
    data = bytearray(path.read_bytes())
    with av.open(path) as container:
        places = [packet.pos for packet in container.demux(video=0)]
    data[places[85] : places[115]] = random.Random(0).randbytes(places[115] - places[85])
    path.write_bytes(data)
    video, gaps = open_video(path), []
    frames = list(sample(video, Sampling.parse(sampling), on_gap=gaps.append))
    assert 1 <= len(gaps) + len(video.notes) <= 3
    assert numbers(frames)[-1] == 199
    times = [frame.time_s for frame in frames]
    assert times == sorted(set(times))


def test_damage_that_the_decoder_paints_over_is_reported(tmp_path):
    grain = np.random.default_rng(0).integers(0, 255, (60, 96, 128), np.uint8)
    path = write_video(tmp_path / "a.mp4", grain)
    with av.open(path) as container:
        keyframe = [packet for packet in container.demux(video=0) if packet.is_keyframe][1]
        middle = keyframe.pos + keyframe.size // 2
    data = path.read_bytes()
    path.write_bytes(data[:middle] + bytes(300) + data[middle + 300 :])
    gaps = []
    assert len(list(sample(open_video(path), Sampling.parse("fps:10"), on_gap=gaps.append))) == 60
    assert len(gaps) == 1 and "damaged" in gaps[0]


def test_fps_keeps_one_grid_for_every_window(ten_seconds):
    assert numbers(read(ten_seconds, "fps:1", 2.35, 5)) == [23, 30, 40, 50]


def test_uniform_reaches_both_ends(ten_seconds):
    assert numbers(read(ten_seconds, "uniform:5")) == [0, 25, 50, 75, 99]
    assert numbers(read(ten_seconds, "uniform:1", 2, 4)) == [30]


@given(
    st.sampled_from(["adaptive", "fps:0.1", "fps:3", "fps:60", "uniform:1", "uniform:7"]),
    st.floats(-1, 10),
    st.floats(0, 12),
)
def test_a_window_has_a_frame_and_none_from_after_it(ten_seconds, sampling, start_s, length_s):
    end_s = max(start_s + length_s, 0)
    times = [frame.time_s for frame in read(ten_seconds, sampling, start_s, end_s)]
    assert times == sorted(set(times))
    assert start_s - 0.1001 <= times[0] <= times[-1] <= end_s + 1e-6


def test_a_window_past_the_end_is_empty(ten_seconds):
    assert read(ten_seconds, "fps:1", 11, math.inf) == []


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_pictures_are_upright(tmp_path, rotation, mirrored):
    stored = Image.new("L", (96, 64))
    stored.paste(255, (0, 0, 48, 32))
    video = open_video(
        write_video(tmp_path / "phone.mp4", [stored] * 2, rotation=rotation, mirrored=mirrored)
    )
    shown = stored.rotate(rotation, expand=True)
    shown = shown.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if mirrored else shown
    (frame,) = frames_at(video, [0])
    assert (video.width, video.height) == frame.image.size == shown.size
    assert abs(np.asarray(frame.image.convert("L"), int) - np.asarray(shown)).mean() < 3


def test_pixels_are_made_square_before_turning_and_scaling(tmp_path):
    path = write_video(tmp_path / "wide.mp4", numbered(2), pixel_aspect=Fraction(2), rotation=90)
    video = open_video(path)
    assert (video.width, video.height) == (64, 256)
    assert next(frames_at(video, [0], max_side=128)).image.size == (32, 128)


@pytest.mark.parametrize(("transfer", "white"), [(16, 0.58), (18, 0.75)], ids=["PQ", "HLG"])
def test_paper_white_in_hdr_is_near_white(tmp_path, transfer, white):
    colours = {"color_trc": transfer, "color_primaries": 9, "colorspace": 9}
    images = [Image.new("L", (64, 64), round(255 * white))] * 2
    path = write_video(tmp_path / "hdr.mp4", images, pix_fmt="yuv420p10le", colours=colours)
    assert 225 < np.asarray(next(frames_at(open_video(path), [0])).image).mean() < 250


@pytest.mark.parametrize(
    ("text", "canonical"),
    [("adaptive", "adaptive"), (" FPS:2.0", "fps:2"), ("fps:.5", "fps:0.5"), ("uniform:8",) * 2],
)
def test_a_sampling_has_one_spelling(text, canonical):
    assert str(Sampling.parse(text)) == canonical
    assert Sampling.parse(canonical) == Sampling.parse(text)


@pytest.mark.parametrize(
    "text",
    ["", "fps", "fps:0", "fps:-1", "fps:nan", "fps:1e9", "uniform:2.5", "uniform:inf", "adaptive:"],
)
def test_a_senseless_sampling_is_refused(text):
    with pytest.raises(UsageError, match="use adaptive, fps:N"):
        Sampling.parse(text)
