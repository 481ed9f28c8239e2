"""Which stores need each uploaded video. A video is erased when its last claim is given up.

Stores cannot ask one another, so the claims on `uploads/ID/NAME` are the files in
`claims/ID/NAME/`. Each holds its store's address. Giving one up needs no free space.
"""

import hashlib
import logging
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from sgraph.errors import SgraphError
from sgraph.folders import (
    claims_folder,
    clip_cache,
    clip_upload,
    data_folder,
    private,
    uploads_folder,
)
from sgraph.graph import Clip
from sgraph.store import Store

log = logging.getLogger(__name__)

ARRIVING = "arriving-"
"""How the name of an upload that is under way begins."""
# The claim of whichever stores had a video before claims were kept. It is never given up.
_UNKNOWN = "unknown"
# Present if the clip's cache began with the upload, so that no other clip has a use for it.
_OWN_CACHE = ".cache"


class Claims:
    """Those of one store, and of the uploads that are on their way into it."""

    def __init__(self, address: str) -> None:
        self._address = os.fsencode(address)
        self._name = hashlib.sha256(self._address).hexdigest()[:32]

    def add(self, clips: Iterable[Clip]) -> None:
        """Claim the uploaded videos of these clips."""
        if videos := _videos_of(clips):
            with locked():
                for video in filter(Path.exists, videos):
                    self._write(video, self._name)

    @contextmanager
    def following(self, store: Store) -> Iterator[None]:
        """Claim for the clips that are written meanwhile, even if the work fails part-way."""
        try:
            yield
        finally:
            if uploads_folder().exists():
                self.add(store.clips())

    def release(self, clip: Clip, stored: Sequence[Clip]) -> None:
        """Give up the video of a clip that is being removed from among the `stored` ones."""
        others = [other for other in stored if other.id != clip.id]
        # An import can have replaced the clip's path since its video was uploaded.
        videos = _videos_of([clip]) | set(clip_upload(clip.id).glob("*"))
        for video in filter(Path.exists, videos - _videos_of(others)):
            with locked():
                if left := _give_up(video, self._name):
                    log.warning(
                        "The uploaded video stays for %s; if no store needs it, delete %s",
                        " and ".join(left),
                        video,
                    )

    def begin(self, video: Path, upload_name: str) -> None:
        """Claim a place for an upload, before its file is moved there."""
        with locked():
            self._write(video, upload_name)
            if not clip_cache(video.parent.name).exists():
                (_claims_on(video).parent / _OWN_CACHE).touch()

    def end(self, video: Path, upload_name: str, stored: Iterable[Clip]) -> None:
        """An upload's claim passes to the store, if one of its clips came to need the video."""
        stored = list(stored)
        self.add(stored)
        with locked():
            if any(clip.id == video.parent.name for clip in stored):
                (_claims_on(video).parent / _OWN_CACHE).unlink(missing_ok=True)
            _give_up(video, upload_name)

    def begun(self) -> list[tuple[Path, str]]:
        """The video and the name of each upload into this store that has not ended."""
        with locked():
            return [
                (clip_upload(claim.parent.parent.name) / claim.parent.name, claim.name)
                for claim in claims_folder().glob(f"*/*/{ARRIVING}*")
                # One that is empty was cut off before its video was moved.
                if claim.read_bytes() in (self._address, b"")
            ]

    def _write(self, video: Path, name: str) -> None:
        _note_unknown(video)
        claim = private(_claims_on(video)) / name
        if not claim.exists():
            claim.write_bytes(self._address)


@contextmanager
def locked() -> Iterator[None]:
    """All servers and commands of one user share the uploads."""
    try:
        private(data_folder())
        with FileLock(private(claims_folder()) / "lock", mode=0o600):
            yield
    except OSError as error:
        raise SgraphError(
            f"cannot change the uploads in {data_folder()} ({error.strerror}); "
            "free some space, or allow writing"
        ) from error


def _videos_of(clips: Iterable[Clip]) -> set[Path]:
    """Resolved, since a clip may have been ingested through a link to an upload."""
    if not uploads_folder().exists():
        return set()
    root = uploads_folder().resolve()
    paths = (Path(os.path.realpath(c.path)) for c in clips if c.path and "\0" not in c.path)
    return {clip_upload(p.parent.name) / p.name for p in paths if p.parent.parent == root}


def _claims_on(video: Path) -> Path:
    return claims_folder() / video.parent.name / video.name


def _note_unknown(video: Path) -> None:
    if video.exists() and not any(_claims_on(video).glob("*")):
        (private(_claims_on(video)) / _UNKNOWN).write_text("any store made by sgraph 0.2")


def _give_up(video: Path, name: str) -> list[str]:
    """Returns who still claims the video. The claim goes last, so that a crash can be repaired."""
    _note_unknown(video)
    claims = _claims_on(video)
    left = {os.fsdecode(claim.read_bytes()) for claim in claims.glob("*") if claim.name != name}
    if left:
        (claims / name).unlink(missing_ok=True)
        return sorted(left)
    video.unlink(missing_ok=True)
    with suppress(OSError):
        video.parent.rmdir()
    is_last = {path.name for path in claims.parent.glob("*")} <= {claims.name, _OWN_CACHE}
    if is_last and (claims.parent / _OWN_CACHE).exists():
        shutil.rmtree(clip_cache(video.parent.name), ignore_errors=True)
    shutil.rmtree(claims.parent if is_last else claims, ignore_errors=True)
    return []
