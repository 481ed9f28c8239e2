"""Loading event rules: the shipped ones, which are this folder's .rule files, and a user's own."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from sgraph.errors import FormatError
from sgraph.events.rules.parsing import parse_rules
from sgraph.events.rules.types import Rule, Words, plain
from sgraph.language.kinds import WORD_LISTS
from sgraph.textfile import read_bytes

__all__ = ["Rule", "load_rules", "read_rules", "rule_from_text", "shipped_lists"]

SUFFIX = ".rule"
MAX_FILE_BYTES = 2**20
_SHIPPED = Path(__file__).parent


def load_rules(paths: Sequence[Path] = ()) -> tuple[Rule, ...]:
    """The shipped rules, then those in files or folders. A later file replaces a kind."""
    return read_rules([_SHIPPED, *paths])


def read_rules(paths: Sequence[Path]) -> tuple[Rule, ...]:
    """Only the rules in these files or folders."""
    rules: dict[str, Rule] = {}
    for path in map(Path, paths):
        for file in _files(path):
            found = parse_rules(_read(file), str(file), shipped_lists())
            if not found:
                raise FormatError(f"{file}:1: there is no rule here; begin one with `rule NAME`")
            rules |= {rule.kind: rule for rule in found}
    return tuple(rules.values())


def rule_from_text(kind: str, text: str) -> Rule:
    """The rule whose `text` a store has kept."""
    (rule,) = parse_rules(text, f"the store's rule {kind}", shipped_lists())
    return rule


@cache
def shipped_lists() -> dict[str, Words]:
    return {name: frozenset(map(plain, words)) for name, words in WORD_LISTS.items()}


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    # macOS leaves a hidden ._NAME beside each file that it copies to another disk.
    files = [f for f in path.iterdir() if f.suffix.lower() == SUFFIX and f.name[0] != "."]
    if not files:
        raise FormatError(f"{path} holds no {SUFFIX} file; name a rule file, or a folder of them")
    yield from sorted(files)


def _read(file: Path) -> str:
    data = read_bytes(file, MAX_FILE_BYTES)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FormatError(f"{file}:{line}: this is not UTF-8 text; save it as UTF-8") from error
