import pytest
from uploading import files_in

from sgraph.corpus.claims import Claims
from sgraph.folders import clip_upload, private, store_address
from sgraph.graph import Clip

A, B = Claims("/stores/a"), Claims("/stores/b")


def place(clip_id="a" * 32):
    video = private(clip_upload(clip_id)) / "door.mp4"
    return video, Clip(id=clip_id, name="door", duration_s=1, path=str(video))


@pytest.fixture
def clip():
    """Uploaded into A."""
    video, clip = place()
    A.begin(video, "arriving-1")
    video.touch()
    A.end(video, "arriving-1", [clip])
    return clip


@pytest.mark.parametrize(("first", "last"), [(A, B), (B, A)])
def test_the_last_store_to_let_go_erases_the_video(clip, uploads, first, last):
    B.add([clip])
    first.release(clip, [clip])
    assert files_in(uploads)
    last.release(clip, [clip])
    assert [path.name for path in files_in(uploads.parent)] in ([], ["lock"])


def test_a_store_with_no_claim_erases_nothing(clip, uploads):
    B.release(clip, [clip])
    assert files_in(uploads)


def test_a_video_stays_for_another_clip_of_the_same_store(clip, uploads):
    renamed = clip.model_copy(update={"id": "b" * 32})
    A.release(clip, [clip, renamed])
    assert files_in(uploads)
    A.release(renamed, [renamed])
    assert not files_in(uploads)


def test_a_clip_that_lost_its_path_still_takes_its_video_along(clip, uploads):
    A.release(clip.model_copy(update={"path": None}), [])
    assert not files_in(uploads)


def test_a_video_from_before_claims_is_never_erased(uploads):
    video, clip = place()
    video.touch()
    A.add([clip])
    for claims in (A, B):
        claims.release(clip, [clip])
    assert video.exists()


def test_a_store_has_one_address_with_no_password_in_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "link").symlink_to("store")
    assert store_address("link") == store_address(tmp_path / "store") != store_address("other")
    address = store_address("bolt://me:secret@DB:7687")
    assert address == store_address("neo4j://db:7687") and "secret" not in address
    monkeypatch.setenv("NEO4J_DATABASE", "other")
    assert store_address("neo4j://db:7687") != address
