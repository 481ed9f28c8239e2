"""Whether a served model can be trusted with plans and facts. A server does not say its size."""

import hashlib
import logging
import time
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.resources import files
from itertools import islice
from typing import TYPE_CHECKING, Any

from sgraph.answer.grounding.scene import Scene
from sgraph.answer.types import Question
from sgraph.folders import cache_folder, private
from sgraph.graph import Clip, Entity, Fact, Graph
from sgraph.language.terms import words

if TYPE_CHECKING:
    from sgraph.answer.modes.reader import Reader

log = logging.getLogger(__name__)

_MISSES_ALLOWED = 1
# Another model may come to be served under the same name.
_REMEMBERED_S = 7 * 24 * 3600


def passes(name: str, reader_for: Callable[[Question], "Reader"]) -> bool:
    """The model is asked only if no recent result is in the cache."""
    text = files(__package__).joinpath("trial.toml").read_text("utf-8")
    path = cache_folder() / "trials" / hashlib.sha256(f"{name}\n{text}".encode()).hexdigest()[:32]
    with suppress(OSError):
        if time.time() - path.stat().st_mtime < _REMEMBERED_S:
            return path.read_bytes() == b"passed"
    log.info("Trying %s on a few questions with known answers; this happens once a week", name)
    misses = _misses(tomllib.loads(text), reader_for)
    has_passed = next(islice(misses, _MISSES_ALLOWED, None), None) is None
    if not has_passed:
        log.warning("%s failed those questions, so auto mode asks it only how things look", name)
    with suppress(OSError):
        private(cache_folder())
        private(path.parent)
        path.write_bytes(b"passed" if has_passed else b"failed")
    return has_passed


def _misses(trial: dict[str, Any], reader_for: Callable[[Question], "Reader"]) -> Iterator[str]:
    scene = _scene(trial)
    for text, expected in trial["planned"].items():
        planned = reader_for(Question(text=text)).replan(scene)
        if not _agrees(planned[0].text if planned else None, expected):
            yield text
    for text, expected in trial["read"].items():
        inferred = reader_for(Question(text=text)).infer(scene)
        if not _agrees(inferred[0].text if inferred else None, expected):
            yield text


def _agrees(given: str | None, expected: str) -> bool:
    return set(words(expected)) <= set(words(given or "")) and bool(given) == bool(expected)


def _scene(trial: dict[str, Any]) -> Scene:
    keys = ("subject", "predicate", "object", "start_s", "end_s")
    facts = tuple(Fact(**dict(zip(keys, row, strict=True))) for row in trial["facts"])
    ids = dict.fromkeys(id for row in trial["facts"] for id in (row[0], row[2]))
    entities = tuple(Entity(id=id, label=id.partition("_")[0]) for id in ids)
    clip = Clip(name="trial", duration_s=trial["duration_s"])
    return Scene.of(Graph(clip=clip, entities=entities, facts=facts))
