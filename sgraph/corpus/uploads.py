"""Videos that arrive as bytes. Each becomes a stored clip's video, or leaves nothing behind."""

import re
import secrets
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from filelock import BaseFileLock, FileLock, Timeout

from sgraph.corpus import Corpus
from sgraph.corpus.claims import ARRIVING, locked
from sgraph.corpus.ingesting import known_clip, video_of
from sgraph.corpus.lookup import reference
from sgraph.corpus.results import ListedClip, Outcome, Progress
from sgraph.errors import VideoError
from sgraph.folders import claims_folder, clip_upload, private, uploads_folder
from sgraph.graph import Clip
from sgraph.video import content_id, open_video

UploadOutcome = Literal["added", "known", "restored"]

# Well inside the 255 bytes that file systems allow, at four bytes a character.
_STEM, _SUFFIX = 55, 8


class Upload:
    """`path` is an empty private file, whose name is a harmless form of the one that was sent."""

    def __init__(self, name: str) -> None:
        last = re.split(r"[/\\]", name)[-1]
        tame = Path(re.sub(r'[\x00-\x1f\x7f<>:"|?*]', "_", last).strip(". ") or "video")
        self.name = ARRIVING + secrets.token_hex(8)
        self._lock = _lock_of(self.name)
        self.path = uploads_folder() / self.name / (tame.stem[:_STEM] + tame.suffix[:_SUFFIX])
        with locked():
            self._lock.acquire()
            private(uploads_folder())
            private(self.path.parent)
            self.path.touch(0o600)

    def discard(self) -> None:
        _discard(self.name, self._lock)

    def move_to(self, kept: Path) -> None:
        # Another store's clip may know the file that is there by its time of change.
        if not kept.exists() or content_id(kept) != kept.parent.name:
            with locked():
                self.path.replace(private(kept.parent) / kept.name)


class UploadCorpus(Corpus):
    """A corpus that also takes uploads."""

    def add_upload(
        self, upload: Upload, model: str, on_progress: Callable[[float], None]
    ) -> tuple[ListedClip, UploadOutcome]:
        """Progress runs from 0 to 1, and may raise to stop the upload.

        A graph that the store has already is never replaced, whatever settings it was made with.
        """
        try:
            on_progress(0)
            open_video(upload.path)
            clip_id = content_id(upload.path)
            known = self._store.clips(id=clip_id)
            if any(map(_has_video, known)):
                return self._listed(clip_id), "known"
            on_progress(0)
            kept = clip_upload(clip_id) / upload.path.name
            try:
                self._claims.begin(kept, upload.name)
                upload.move_to(kept)
                if known and (clip := known_clip(self._store, kept)):
                    self._store.update(clip)
                    return self._listed(clip_id), "restored"
                outcome = self._ingest_upload(kept, model, on_progress)
                return self._listed(clip_id), outcome
            finally:
                self._claims.end(kept, upload.name, self._store.clips())
        finally:
            upload.discard()

    def recover_uploads(self) -> None:
        """Erase what killed servers left. Only this store can say which of its own got stored."""
        if not uploads_folder().exists():
            return
        self._claims.add(self._store.clips())
        for video, name in self._claims.begun():
            if _discard_if_abandoned(name):
                self._claims.end(video, name, self._store.clips())
        for folder in (uploads_folder(), claims_folder()):
            for path in list(folder.glob(f"{ARRIVING}*")):
                _discard_if_abandoned(path.name)

    def _ingest_upload(
        self, video: Path, model: str, on_progress: Callable[[float], None]
    ) -> UploadOutcome:
        ended: list[Outcome] = []

        def report(state: Progress) -> None:
            # Once the graph is stored, a stop would only hide that it was.
            if not ended:
                on_progress(state.done_s / state.total_s)

        (outcome,) = self.ingest(video, model=model, on_progress=report, on_outcome=ended.append)
        if outcome.clip is None:
            raise VideoError(outcome.error)
        return "added" if outcome.status == "ingested" else "known"

    def _listed(self, clip_id: str) -> ListedClip:
        clip = self.clip(clip_id)
        return ListedClip(**dict(clip), clip=reference(self._store, clip))


def _has_video(clip: Clip) -> bool:
    try:
        video_of(clip)
    except VideoError:
        return False
    return True


def _lock_of(name: str) -> BaseFileLock:
    """Held for as long as an upload is under way. The system releases it if the server dies."""
    return FileLock(claims_folder() / name, mode=0o600, blocking=False, thread_local=False)


def _discard_if_abandoned(name: str) -> bool:
    lock = _lock_of(name)
    with locked(), suppress(Timeout):
        lock.acquire()
        _discard(name, lock)
        return True
    return False


def _discard(name: str, lock: BaseFileLock) -> None:
    shutil.rmtree(uploads_folder() / name, ignore_errors=True)
    lock.release()
    Path(lock.lock_file).unlink(missing_ok=True)
