"""Watching labelled clips again to see every candidate, and fitting each kind's weights."""

import glob
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from pydantic import PrivateAttr

from sgraph.errors import UsageError
from sgraph.extract import pipeline
from sgraph.extract.settings import Settings, describe
from sgraph.fit.labels import Labelled
from sgraph.fit.regression import Example, KindFit, fitted
from sgraph.graph import Frozen
from sgraph.models.profiles import LIKELY, Candidate, Profile
from sgraph.video import Video, content_id, open_video

# Some candidates, such as falls, are made of the facts that others become.
_PASSES = 2


class Fit(Frozen):
    profile: Profile
    clips: int
    kinds: tuple[KindFit, ...]


class _Recording(Profile):
    _seen: list[Candidate] = PrivateAttr(default_factory=list)

    def confidence(self, candidate: Candidate) -> float:
        self._seen.append(candidate)
        given = super().confidence(candidate)
        # No track is dropped, so that the graph tells which boxes the tracker believed.
        return max(given, LIKELY) if candidate.kind == "detected" else given


def fit(
    clips: Sequence[Labelled],
    settings: Settings,
    start: Profile,
    on_progress: Callable[[float], object] = lambda _: None,
) -> Fit:
    """Weights stay near those of `start` as far as the examples allow. Progress is a share."""
    if not clips:
        raise UsageError(
            "there is nothing to fit on; name corrected graph files or a table of falls, "
            "or confirm or dismiss some falls first"
        )
    # All at once, so that a bad file is met before any is watched.
    opened = [(open_video(clip.video), content_id(clip.video)) for clip in clips]
    profile, fits = start, {}
    for done in range(_PASSES):
        examples: dict[str, list[Example]] = defaultdict(list)
        for number, clip in enumerate(clips):
            for example in _examples(number, clip, *opened[number], settings, profile):
                examples[example.candidate.kind].append(example)
            on_progress((done + (number + 1) / len(clips)) / _PASSES)
        fits = {k: fitted(examples[k], plain) for k, plain in start.weights.items() if examples[k]}
        profile = Profile(
            models=(glob.escape(describe(settings)["model"]),),
            weights={kind: weights for kind, (weights, _) in fits.items()},
        )
    if not fits:
        raise UsageError(
            "the labels bear on nothing that ingest found in these clips; add clips in which "
            "someone goes down, or corrected graph files"
        )
    return Fit(profile=profile, clips=len(clips), kinds=tuple(one for _, one in fits.values()))


def _examples(
    number: int, clip: Labelled, video: Video, clip_id: str, settings: Settings, by: Profile
) -> Iterator[Example]:
    recording = _Recording(weights=by.weights)
    settings = settings.model_copy(update={"profile": recording})
    graph = pipeline.extract(video, clip_id, settings, clip.window)
    believed = {box[1:] for entity in graph.entities for box in entity.boxes}
    # Chunks overlap, so a candidate can be judged twice.
    distinct = {(c.kind, *c.evidence.values(), *c[2:]): c for c in recording._seen}
    for candidate in distinct.values():
        is_true = clip.truth.of(candidate)
        if is_true is not None and (candidate.box is None or candidate.box in believed):
            yield Example(number, candidate, is_true)
