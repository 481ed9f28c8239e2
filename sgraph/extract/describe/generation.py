"""The paper's extractors: the model describes one frame or a group, then lists triples."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from pydantic import BaseModel, Field, ValidationError

from sgraph.errors import ModelError
from sgraph.extract.cache import OutputCache
from sgraph.extract.describe.prompts import PROMPTS
from sgraph.extract.observations import Look, Observation, Sighting
from sgraph.graph import POSTURES
from sgraph.graph.times import clock_time
from sgraph.language.naming import Namer
from sgraph.models.protocol import UNRATED, Model, Prompt, Reply
from sgraph.video import Frame

BATCH_FRAMES = 5
# Together they are the paper's 640 tokens a frame. The schema's limits keep triples below theirs.
DESCRIPTION_TOKENS = 256
TRIPLE_TOKENS = 384
_PROMPTS_AT_ONCE = 4
# With more gaps than this, a graph would pass for a record of footage that it mostly missed.
_LEAST_USABLE_SHARE = 0.5
# When this many frames have given nothing, the rest of a long video is not waited for.
_HOPELESS_FRAMES = 20


class _Triple(BaseModel, extra="forbid"):
    subject: str = Field(max_length=30)
    predicate: str = Field(max_length=30)
    object: str = Field(max_length=30)


class _Triples(BaseModel, extra="forbid"):
    triples: list[_Triple] = Field(min_length=1, max_length=8)


@dataclass(frozen=True)
class Generator:
    model: Model
    namer: Namer
    cache: OutputCache
    group_size: int

    def looks(self, frames: Iterable[Frame]) -> Iterator[Look]:
        changed = (frame for frame in frames if frame.changed)
        groups = iter(lambda: list(islice(changed, self.group_size)), [])
        while batch := list(islice(groups, _PROMPTS_AT_ONCE)):
            outputs = self.cache.through(
                batch, self._key, self._generate, lambda output: not _fault(Reply(*output[1]))
            )
            for group, (description, listing) in zip(batch, outputs, strict=True):
                look = self._read(Reply(*description), Reply(*listing), group[0].time_s)
                # Models make up timestamps, so a group's triples hold for the whole group.
                yield from (look._replace(time_s=frame.time_s) for frame in group)

    def _key(self, group: list[Frame]) -> object:
        times_s = [frame.time_s for frame in group]
        return self.model.name, PROMPTS["generate"], self.group_size, times_s

    def _generate(self, groups: Sequence[list[Frame]]) -> list[tuple[Reply, Reply]]:
        words = PROMPTS["generate"]
        ask = words["describe_frame" if self.group_size == 1 else "describe_group"]
        images = [[frame.image for frame in group] for group in groups]
        described = self.model.generate([Prompt((*row, ask)) for row in images], DESCRIPTION_TOKENS)
        prompts = [
            Prompt((*row, words["list"].format(description=_whole_sentences(reply))))
            for row, reply in zip(images, described, strict=True)
        ]
        listed = self.model.generate(prompts, TRIPLE_TOKENS, _Triples.model_json_schema())
        return list(zip(described, listed, strict=True))

    def _read(self, description: Reply, listing: Reply, time_s: float) -> Look:
        at = clock_time(time_s)
        if fault := _fault(listing):
            return Look(
                time_s, notes=(f"the triples at {at} {fault} and were not used",), fault=fault
            )
        triples = _Triples.model_validate_json(listing.text).triples
        found = [o for triple in triples for o in self._observe(triple, listing.confidence)]
        notes = []
        if listing.confidence == UNRATED:
            notes.append("the server gave no probabilities, so confidences are not measured")
        if description.cut_off:
            notes.append(f"the description at {at} was cut off at {DESCRIPTION_TOKENS} tokens")
        return Look(time_s, (), (Sighting(None, tuple(found)),), tuple(notes))

    def _observe(self, triple: _Triple, confidence: float) -> Iterator[Observation]:
        subject = self.namer.thing(triple.subject)
        action = self.namer.action(f"{triple.predicate} {triple.object}")
        if subject and action and (action.thing is None or action.thing.name != subject.name):
            phrase = f"{triple.subject} {triple.predicate} {triple.object}".strip()
            target = action.thing.name if action.thing else None
            yield Observation(subject.name, action.predicate, target, confidence, phrase)
            if target and (verb := action.predicate.split()[0]) in POSTURES:
                yield Observation(subject.name, verb, None, confidence, phrase)


def check_usable(looks: Collection[Look], model: str, video: str, is_finished: bool) -> None:
    """Raises ModelError if so many replies were unusable that no graph should be made."""
    faults = Counter(look.fault for look in looks if look.fault)
    usable = len(looks) - faults.total()
    is_hopeless = not usable and len(looks) >= _HOPELESS_FRAMES
    if is_hopeless or (is_finished and usable < _LEAST_USABLE_SHARE * len(looks)):
        raise ModelError(
            f"{model} gave no usable reply for {faults.total()} of {len(looks)} frames of {video}: "
            f"the triples {faults.most_common(1)[0][0]}; use a larger model, or on a server check "
            "that it follows JSON schemas and does not shorten replies, and ingest again"
        )


def _fault(listing: Reply) -> str | None:
    if listing.cut_off:
        return f"were cut off at {TRIPLE_TOKENS} tokens"
    try:
        _Triples.model_validate_json(listing.text)
    except ValidationError:
        return "did not fit the schema"
    return None


def _whole_sentences(reply: Reply) -> str:
    return reply.text[: reply.text.rfind(".") + 1] if reply.cut_off else reply.text
