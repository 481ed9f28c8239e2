import os
import pickle
import random
import re
import time
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
from footage import number_of, numbered, truncate, write_sound, write_video
from PIL import ExifTags, Image

from sgraph.errors import VideoError
from sgraph.video import Sampling, frames_at, limits, open_video, sample

FAST_START = {"movflags": "faststart"}


def grainy(count):
    return np.random.default_rng(0).integers(0, 255, (count, 48, 64), np.uint8)


def saved(image, path, **options):
    image.save(path, **options)
    return path


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("gone.mp4", lambda path: None, "does not exist"),
        ("empty.mp4", Path.touch, "is empty"),
        ("folder", Path.mkdir, "no video or image"),
        ("pipe.mp4", os.mkfifo, "pipe"),
        ("loop.mp4", lambda path: path.symlink_to(path), "cannot be read"),
        ("notes.txt", lambda path: path.write_text("A line of text.\n" * 500), "not a video"),
        ("notes.mp4", lambda path: path.write_text("A line of text.\n" * 500), "not a video"),
        ("code.ts", lambda path: path.write_text("export const a = 1;\n" * 500), "not a video"),
        ("notes.jpg", lambda path: path.write_text("A line of text.\n"), "not a video"),
        ("junk.avi", lambda path: path.write_bytes(random.Random(0).randbytes(9999)), "not a vid"),
        ("cut.mp4", lambda path: truncate(write_video(path, grainy(30))), "truncated"),
        ("cut.mkv", lambda path: truncate(write_video(path, grainy(30)), 0.02), "truncated"),
        ("cut.jpg", lambda path: truncate(saved(Image.fromarray(grainy(1)[0]), path)), "truncated"),
        ("sound.mp4", write_sound, r"no video track \(audio only\)"),
        ("song.mp4", lambda path: write_sound(path, cover=grainy(1)[0]), "audio only"),
        ("days.mkv", lambda path: write_video(path, grainy(2), times=[0, 200_000]), "48 hours"),
    ],
)
def test_bad_input_gets_one_clear_line(tmp_path, capfd, name, make, cause):
    make(tmp_path / name)
    with pytest.raises(VideoError, match=f"{name} .*{cause}") as refusal:
        open_video(tmp_path / name)
    assert "\n" not in str(refusal.value)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("name", ["list.m3u8", "list.mp4"])
@pytest.mark.parametrize(
    "text",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile other.ts\n",
    ],
)
def test_a_playlist_is_not_followed(tmp_path, name, text):
    write_video(tmp_path / "other.ts", numbered(10))
    (tmp_path / name).write_text(text)
    with pytest.raises(VideoError, match="playlist"):
        open_video(tmp_path / name)


def test_too_many_pixels_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_VIDEO_PIXELS", 1000)
    with pytest.raises(VideoError, match="128x64, past the limit"):
        open_video(write_video(tmp_path / "big.mp4", numbered(2)))


@pytest.mark.parametrize("side", [9000, 10_000, 20_000])
@pytest.mark.filterwarnings("error")
def test_a_huge_image_is_refused_by_its_header(tmp_path, side):
    (tmp_path / "big.pgm").write_text(f"P5 {side} {side} 255 ")
    with pytest.raises(VideoError, match="past the limit of 80 megapixels"):
        open_video(tmp_path / "big.pgm")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mkv", {}),
        ("sound.mkv", {"sound_s": 10}),
        ("a.mp4", {"container_options": FAST_START}),
        ("a.avi", {"codec": "mpeg4"}),
    ],
)
def test_a_truncated_video_says_how_much_was_read(tmp_path, name, options):
    video = open_video(truncate(write_video(tmp_path / name, grainy(100), **options)))
    assert 2 < video.duration_s < 6
    (note,) = video.notes
    assert re.fullmatch(
        rf"only the first {video.duration_s:.1f} s of 10\.[01] s could be read", note
    )
    assert list(sample(video, Sampling.parse("fps:10")))[-1].time_s > video.duration_s - 0.6


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4", "a.ts", "a.flv"])
def test_sound_that_outlasts_the_picture_is_no_truncation(tmp_path, name):
    video = open_video(write_video(tmp_path / name, numbered(20), sound_s=6))
    assert (video.duration_s, video.notes) == (pytest.approx(2), ())


@pytest.mark.parametrize("name", ["12:30:00.mp4", "pipe:0.mp4", "a%03d.mp4", "é 廊下 #1?.mp4"])
def test_odd_names(tmp_path, monkeypatch, name):
    write_video(tmp_path / "a.mp4", numbered(5)).rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    video = pickle.loads(pickle.dumps(open_video(Path(name))))
    assert number_of(next(frames_at(video, [0.3])).image) == 3


def test_a_file_that_vanishes_after_opening(tmp_path):
    video = open_video(write_video(tmp_path / "a.mp4", numbered(5)))
    video.path.unlink()
    with pytest.raises(VideoError, match="does not exist"):
        list(frames_at(video, [0]))


@pytest.mark.parametrize(
    ("tags", "recorded_at", "camera"),
    [
        ({}, None, None),
        ({"creation_time": "1970-01-01T00:00:01Z", "title": "Hall"}, None, None),
        (
            {"creation_time": "2024-05-01T12:30:00+02:00", "make": "Axis", "model": "M3106"},
            datetime(2024, 5, 1, 10, 30, tzinfo=UTC),
            "Axis M3106",
        ),
    ],
)
@pytest.mark.parametrize("name", ["a.mov", "a.mkv"])
def test_metadata(tmp_path, name, tags, recorded_at, camera):
    video = open_video(write_video(tmp_path / name, numbered(2), metadata=tags))
    assert (video.recorded_at, video.camera) == (recorded_at, camera)


@pytest.fixture
def in_new_york():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()


def test_an_avi_has_local_time_and_an_mp4_utc(tmp_path, in_new_york):
    path = write_video(tmp_path / "a.avi", numbered(2), codec="mpeg4")
    data, stamp = path.read_bytes(), b"Wed May 01 12:30:00 2024\n\0"
    # The header's padding makes room for the chunk.
    at = data.index(b"JUNK")
    left = int.from_bytes(data[at + 4 : at + 8], "little") - len(stamp) - 8
    chunks = (
        b"IDIT" + len(stamp).to_bytes(4, "little") + stamp + b"JUNK" + left.to_bytes(4, "little")
    )
    path.write_bytes(data[:at] + chunks + data[at + len(chunks) :])
    assert open_video(path).recorded_at == datetime(2024, 5, 1, 16, 30, tzinfo=UTC)
    tags = {"creation_time": "2024-05-01T12:30:00Z"}
    video = open_video(write_video(tmp_path / "a.mp4", numbered(2), metadata=tags))
    assert video.recorded_at == datetime(2024, 5, 1, 12, 30, tzinfo=UTC)


def test_android_stamps_the_end_of_a_recording(tmp_path):
    tags = {"creation_time": "2024-05-01T12:30:05Z", "com.android.version": "14"}
    flags = {"movflags": "use_metadata_tags"}
    path = write_video(tmp_path / "a.mp4", numbered(50), metadata=tags, container_options=flags)
    assert open_video(path).recorded_at == datetime(2024, 5, 1, 12, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("name", "codec", "fps"),
    [
        ("a.avi", "mpeg4", 15),
        ("a.avi", "libx264", 15),
        ("a.avi", "mjpeg", 25),
        ("a.mjpeg", "mjpeg", 25),
    ],
)
def test_a_file_with_no_frame_rate_takes_its_codecs_or_25_and_says_so(tmp_path, name, codec, fps):
    colours = "yuvj420p" if codec == "mjpeg" else "yuv420p"
    path = write_video(tmp_path / name, numbered(75), 15, codec=codec, pix_fmt=colours)
    if path.suffix == ".avi":
        data = bytearray(path.read_bytes())
        for chunk, offset in ((b"strh", 32), (b"avih", 8)):
            assert open_video(path).notes == ()
            at = data.index(chunk) + offset
            data[at : at + 4] = bytes(4)
            path.write_bytes(data)
    video = open_video(path)
    assert video.notes == (f"its header gives no frame rate, so {fps} a second was assumed",)
    assert video.duration_s == pytest.approx(75 / fps)
    assert [number_of(frame.image) for frame in frames_at(video, [0, 2.8])] == [0, round(2.8 * fps)]


@pytest.mark.parametrize("name", ["a%d.jpg", "a.png", "a.webp", "a.tiff"])
@pytest.mark.parametrize("sampling", ["adaptive", "fps:2", "uniform:5"])
def test_a_still_is_one_upright_frame(tmp_path, name, sampling):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    sideways = list(numbered(6))[5].transpose(Image.Transpose.ROTATE_90)
    video = open_video(saved(sideways, tmp_path / name, exif=exif))
    assert (video.width, video.height, video.duration_s) == (128, 64, 0)
    (frame,) = sample(video, Sampling.parse(sampling), max_side=64)
    assert (frame.time_s, frame.image.size, frame.image.mode) == (0, (64, 32), "RGB")
    assert number_of(frame.image) == 5


@pytest.mark.parametrize(
    ("image", "level"),
    [(Image.new("I;16", (8, 8), 100 * 257), 100), (Image.new("RGBA", (8, 8)), 255)],
    ids=["16-bit grey", "transparent"],
)
def test_stills_look_as_in_a_viewer(tmp_path, image, level):
    (frame,) = frames_at(open_video(saved(image, tmp_path / "a.png")), [0])
    assert frame.image.getpixel((0, 0)) == (level,) * 3


@pytest.mark.parametrize("name", ["a.gif", "a.png"])
def test_an_animation_is_a_video(tmp_path, name):
    first, *rest = numbered(5)
    video = open_video(
        saved(first, tmp_path / name, save_all=True, append_images=rest, duration=200)
    )
    assert video.duration_s == pytest.approx(1)
    assert [number_of(frame.image) for frame in frames_at(video, [0.3, 0.9])] == [1, 4]
