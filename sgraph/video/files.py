"""Finding media files, and knowing them by their content."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from sgraph.errors import VideoError

_EXTENSIONS = """
    3g2 3gp 264 265 asf avi dav divx dv f4v flv gif h264 h265 hevc ivf m2t m2ts m2v m4v mjpeg mjpg
    mkv mov mp4 mpeg mpg mts mxf nut ogv ps qt rm rmvb ts vob webm wmv wtv y4m
    apng avif bmp heic heif jfif jpeg jpg pgm png ppm tif tiff webp
"""
MEDIA_SUFFIXES = frozenset(f".{extension}" for extension in _EXTENSIONS.split())


def find_media(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """The files named, and the videos and images under the folders named, each once.

    A missing file, and a folder that is unreadable or was named and holds no media, are
    returned too: `open_video` says what is wrong with them.
    """
    found: dict[str, Path] = {}
    for path in map(Path, paths):
        inside = list(_walk(path, set())) if os.path.isdir(path) else []  # noqa: PTH112
        for file in inside or [path]:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def _walk(folder: Path, walked: set[str]) -> Iterator[Path]:
    real = os.path.realpath(folder)
    if real in walked:
        return
    walked.add(real)
    try:
        entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    except OSError:
        yield folder
        return
    for entry in entries:
        # Unlike Path.is_dir, this does not raise where permission is lacking.
        if os.path.isdir(entry):  # noqa: PTH112
            yield from _walk(entry, walked)
        elif entry.suffix.lower() in MEDIA_SUFFIXES:
            yield entry


def check_readable(path: Path) -> None:
    """Raise VideoError unless the path is an ordinary file with something in it."""
    name = path.name or str(path)
    try:
        if path.is_dir():
            next(path.iterdir(), None)
            raise VideoError(f"{name} is a folder with no video or image in it")
        size = path.stat().st_size
        if not path.is_file():
            raise VideoError(f"{name} is a pipe or a device (save the video to a file first)")
        if size == 0:
            raise VideoError(f"{name} is empty (0 bytes)")
        path.open("rb").close()
    except FileNotFoundError:
        raise VideoError(f"{path} does not exist") from None
    except OSError as error:
        raise VideoError(f"{name} cannot be read ({error.strerror})") from error


def content_id(path: str | os.PathLike[str]) -> str:
    """32 hex digits that depend on every byte of the file and on nothing else."""
    check_readable(Path(path))
    with Path(path).open("rb") as file:
        # Current processors compute SHA-256 in hardware, which makes it hashlib's fastest.
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
