"""A clip's pictures and its playable video. What is kept of them lies in the clip's cache."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import av

from sgraph.corpus.ingesting import video_of
from sgraph.errors import SgraphError
from sgraph.folders import cache_folder, clip_cache, private
from sgraph.graph import Clip
from sgraph.video import Video
from sgraph.video.playback import jpeg_at, native_type, write_copy

_POSTER_SIDE = 480


class Playable(NamedTuple):
    path: Path
    media_type: str


def opened(clip: Clip) -> Video:
    """As `video_of`, but a file is scanned only once for as long as it stays unchanged."""
    try:
        status = Path(clip.path or "").stat()
    except OSError:
        return video_of(clip)
    return _opened(clip.model_dump_json(), status.st_ctime_ns)


def poster(clip: Clip) -> bytes:
    path = clip_cache(clip.id) / "poster.jpg"
    if not path.exists():
        picture = jpeg_at(opened(clip), clip.duration_s / 3, _POSTER_SIDE)
        with _draft_of(path) as draft:
            draft.write_bytes(picture)
    return path.read_bytes()


def playable(clip: Clip, *, copy: bool = False) -> Playable | None:
    """The file itself, or else its copy. None until `make_copy` has made that."""
    video = opened(clip)
    if not copy and (media_type := native_type(video)):
        return Playable(video.path, media_type)
    return Playable(_copy_path(clip), "video/webm") if _copy_path(clip).exists() else None


def make_copy(clip: Clip, on_progress: Callable[[float], object]) -> None:
    video = opened(clip)
    with _draft_of(_copy_path(clip)) as draft:
        write_copy(video, draft, on_progress)


def _copy_path(clip: Clip) -> Path:
    return clip_cache(clip.id) / "playable.webm"


@lru_cache(maxsize=32)
def _opened(clip_json: str, changed_ns: int) -> Video:
    return video_of(Clip.model_validate_json(clip_json))


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    """The draft lies in the clip's cache too, so removing the clip meanwhile leaves nothing."""
    try:
        private(cache_folder())
        with tempfile.TemporaryDirectory(dir=private(path.parent)) as folder:
            yield Path(folder, path.name)
            Path(folder, path.name).replace(path)
    except (OSError, av.FFmpegError) as error:
        raise SgraphError(
            f"cannot write {path} ({error.strerror}); free some space, or set SGRAPH_CACHE"
        ) from error
