"""The paper's extractors: the model describes one frame or a group, then lists triples."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from pydantic import BaseModel, Field

from sgraph.extract.cache import OutputCache
from sgraph.extract.describe.prompts import PROMPTS
from sgraph.extract.describe.replies import fault_of, read
from sgraph.extract.observations import Look, Observation, Sighting
from sgraph.extract.source import Footage
from sgraph.graph import POSTURES
from sgraph.graph.times import clock_time
from sgraph.language.naming import Namer
from sgraph.models.protocol import Model, Prompt, Reply
from sgraph.video import Frame

BATCH_FRAMES = 5
# Together they are the paper's 640 tokens a frame. The schema's limits keep triples below theirs.
DESCRIPTION_TOKENS = 256
TRIPLE_TOKENS = 384
_PROMPTS_AT_ONCE = 4


class _Triple(BaseModel, extra="forbid"):
    subject: str = Field(max_length=30)
    predicate: str = Field(max_length=30)
    object: str = Field(max_length=30)


class _Triples(BaseModel, extra="forbid"):
    triples: list[_Triple] = Field(min_length=1, max_length=8)


@dataclass(frozen=True)
class TripleSource:
    name: str
    model: Model
    namer: Namer

    @property
    def group_size(self) -> int:
        return BATCH_FRAMES if self.name == "batch" else 1

    def looks(self, footage: Footage) -> Generator[Look, None, None]:
        with closing(footage.frames()) as frames:
            yield from footage.meter.counted(self._looks(frames, footage.cache))

    def _looks(self, frames: Iterable[Frame], cache: OutputCache) -> Iterator[Look]:
        changed = (frame for frame in frames if frame.changed)
        groups = iter(lambda: list(islice(changed, self.group_size)), [])
        while batch := list(islice(groups, _PROMPTS_AT_ONCE)):
            outputs = cache.through(
                batch,
                self._key,
                self._generate,
                lambda output: not fault_of(Reply(*output[1]), _Triples),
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
        look, listed = read(listing, _Triples, time_s, "the triples")
        if listed is None:
            return look
        found = [o for triple in listed.triples for o in self._observe(triple, listing.confidence)]
        cut = f"the description at {clock_time(time_s)} was cut off at {DESCRIPTION_TOKENS} tokens"
        notes = (*look.notes, cut) if description.cut_off else look.notes
        return look._replace(
            sightings=(Sighting(None, tuple(found), is_verbatim=True),), notes=notes
        )

    def _observe(self, triple: _Triple, confidence: float) -> Iterator[Observation]:
        subject = self.namer.thing(triple.subject)
        action = self.namer.action(f"{triple.predicate} {triple.object}")
        if subject and action and (action.thing is None or action.thing.name != subject.name):
            phrase = f"{triple.subject} {triple.predicate} {triple.object}".strip()
            target = action.thing.name if action.thing else None
            yield Observation(subject.name, action.predicate, target, confidence, phrase)
            if target and (verb := action.predicate.split()[0]) in POSTURES:
                yield Observation(subject.name, verb, None, confidence, phrase)


def _whole_sentences(reply: Reply) -> str:
    return reply.text[: reply.text.rfind(".") + 1] if reply.cut_off else reply.text
