import re

from sgraph.video import content_id, find_media


def test_folders_give_their_media_in_order_and_once(tmp_path):
    media = ["a/one.MP4", "a/two.ps", "b.jpeg", "c/d/three.ts"]
    for name in [*media, "labels.csv", "LICENSE", "._b.jpeg", ".trash/old.mp4"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "c/up").symlink_to(tmp_path)
    (tmp_path / "z.jpeg").symlink_to(tmp_path / "b.jpeg")
    assert find_media([tmp_path, tmp_path / "a"]) == [tmp_path / name for name in media]


def test_whatever_is_named_is_kept(tmp_path):
    named = [tmp_path / "missing.mp4", tmp_path / "labels.csv", tmp_path]
    named[1].touch()
    assert find_media(named) == named


def test_an_id_follows_the_content_alone(tmp_path):
    for name, middle in {"a": b"1", "b": b"1", "c": b"2"}.items():
        (tmp_path / name).write_bytes(bytes(10**6) + middle + bytes(10**6))
    assert content_id(tmp_path / "a") == content_id(tmp_path / "b") != content_id(tmp_path / "c")
    assert re.fullmatch("[0-9a-f]{32}", content_id(tmp_path / "a"))
