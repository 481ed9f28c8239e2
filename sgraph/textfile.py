"""Reading a user's file, with a size limit and errors that name the file."""

from pathlib import Path

from sgraph.errors import FormatError


def read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1) if path.stat().st_size <= max_bytes else None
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
