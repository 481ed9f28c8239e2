"""Reading and writing a user's files, with errors that name the file."""

import tempfile
from pathlib import Path

from sgraph.errors import FormatError, SgraphError


def read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            size = path.stat().st_size
            # A read reserves all the memory it asks for. Only a pipe holds more than its size.
            data = file.read(size + 1) if size <= max_bytes else None
            if data and len(data) > size:
                data += file.read(max_bytes - size)
    except OSError as error:
        raise FormatError(f"cannot read {path}: {error.strerror}; check the path") from error
    if data is None or len(data) > max_bytes:
        raise FormatError(f"{path} is over the limit of {max_bytes / 2**20:g} MiB; split it")
    return data


def read_text(path: Path, max_bytes: int = 2**20) -> str:
    try:
        return read_bytes(path, max_bytes).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise FormatError(f"{path} is not UTF-8 text; save it as UTF-8") from error


def write_whole(path: Path, text: str) -> None:
    """Replace a file at once, so that a crash leaves the old one. Only the user can read it."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".sgraph-") as folder:
            draft = Path(folder, "draft")
            draft.touch(mode=0o600)
            draft.write_text(text, encoding="utf-8", newline="")
            draft.replace(path)
    except OSError as error:
        raise SgraphError(f"cannot write {path}: {error.strerror}; name another place") from error


def storable(text: str) -> str:
    """File names can hold bytes that are not text, which no store takes."""
    return text.encode(errors="backslashreplace").decode()
