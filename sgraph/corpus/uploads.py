"""Videos that arrive as bytes. sgraph keeps the copy for as long as its clip needs it."""

import re
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sgraph.corpus import Corpus
from sgraph.corpus.results import Progress
from sgraph.errors import VideoError
from sgraph.folders import clip_upload, data_folder, private
from sgraph.video import content_id, open_video

# Well inside the 255 bytes that file systems allow, at four bytes a character.
_STEM, _SUFFIX = 55, 8


def new_upload(name: str) -> Path:
    """An empty private file, whose name is a harmless form of the one that was sent."""
    last = re.split(r"[/\\]", name)[-1]
    tame = Path(re.sub(r'[\x00-\x1f\x7f<>:"|?*]', "_", last).strip(". ") or "video")
    folder = tempfile.mkdtemp(prefix="arriving-", dir=private(private(data_folder()) / "uploads"))
    path = Path(folder, tame.stem[:_STEM] + tame.suffix[:_SUFFIX])
    path.touch(0o600)
    return path


def discard(upload: Path) -> None:
    shutil.rmtree(upload.parent, ignore_errors=True)


def ingest_upload(
    corpus: Corpus, upload: Path, model: str, on_progress: Callable[[float], None]
) -> str:
    """Returns the clip's name. Progress runs from 0 to 1."""
    try:
        on_progress(0)
        open_video(upload)
        kept = private(clip_upload(content_id(upload))) / upload.name
        is_new = not kept.exists()
        if is_new:
            upload.replace(kept)
    finally:
        discard(upload)

    def report(state: Progress) -> None:
        on_progress(state.done_s / state.total_s)

    try:
        (outcome,) = corpus.ingest(kept, model=model, on_progress=report)
    finally:
        # It failed, or the clip has its video elsewhere already.
        if is_new and all(clip.path != str(kept) for clip in corpus.clips()):
            kept.unlink(missing_ok=True)
            with suppress(OSError):
                kept.parent.rmdir()
    if outcome.clip is None:
        raise VideoError(outcome.error)
    return outcome.clip
