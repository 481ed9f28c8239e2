"""Which ways of answering a run compares."""

from collections.abc import Sequence
from itertools import product

from sgraph.answer.types import MODES, READS_GRAPH, READS_VIDEO, Mode
from sgraph.errors import UsageError
from sgraph.evaluate.items import Arm
from sgraph.extract.settings import EXTRACTORS, Extractor, Settings
from sgraph.video import Sampling

_USUAL: tuple[Mode, ...] = ("graph", "direct", "blind")


def plan_arms(
    modes: Sequence[Mode],
    extractors: Sequence[Extractor],
    samplings: Sequence[str],
    settings: Settings,
    *,
    has_videos: bool,
    has_graphs: bool,
) -> list[Arm]:
    """With no modes: graph, direct and blind, as far as the inputs allow."""
    for given, known in ((modes, MODES), (extractors, EXTRACTORS)):
        if unknown := [name for name in given if name not in known]:
            raise UsageError(f"{unknown[0]!r} is unknown; use {', '.join(known)}")
    if has_graphs and (extractors or samplings):
        raise UsageError("given graphs take the place of ingest; drop --extractor and --sampling")
    lacks: dict[Mode, str] = {} if has_videos else dict.fromkeys(READS_VIDEO, "--videos DIR")
    if not (has_videos or has_graphs):
        lacks = dict.fromkeys(READS_GRAPH, "--videos DIR or --graphs DIR") | lacks
    ingests = [
        settings.model_copy(update={"extractor": extractor, "sampling": sampling})
        for extractor, sampling in product(
            list(dict.fromkeys(extractors)) or (settings.extractor,),
            dict.fromkeys(str(Sampling.parse(text)) for text in samplings or [settings.sampling]),
        )
    ]
    arms = []
    for mode in dict.fromkeys(modes or (m for m in _USUAL if m not in lacks)):
        if mode in lacks:
            raise UsageError(f"{mode} mode needs {lacks[mode]}")
        if mode in READS_GRAPH and not has_graphs:
            arms += [Arm(name=_name(mode, s, ingests), mode=mode, settings=s) for s in ingests]
        else:
            arms.append(Arm(name=mode, mode=mode))
    return arms


def _name(mode: Mode, settings: Settings, ingests: Sequence[Settings]) -> str:
    """The mode, and the settings that differ between arms."""
    varied = (k for k in ("extractor", "sampling") if len({getattr(s, k) for s in ingests}) > 1)
    return " ".join([mode, *(getattr(settings, key) for key in varied)])
