"""Everything that decides which graph a video becomes."""

import hashlib
from pathlib import Path
from typing import Literal

from sgraph.errors import UsageError
from sgraph.graph import Frozen
from sgraph.language.vocabulary import read_vocabulary
from sgraph.models.loading import AUTO, GEMMA, SMOL, is_server, model_name
from sgraph.models.profiles import Profile, profile_for, read_profile

Extractor = Literal["probe", "frame", "batch"]
EXTRACTORS: tuple[Extractor, ...] = ("probe", "frame", "batch")
VERSION = 5
"""Raise this when graphs change, so that ingesting again redoes older ones and their cache."""
DETECTOR = "facebook/detr-resnet-50"


class Settings(Frozen):
    model: str = "auto"
    extractor: Extractor | None = None
    """None takes `probe`."""
    sampling: str = "adaptive"
    vocabulary: Path | None = None
    detector: str = DETECTOR
    profile: Profile | None = None
    """The user's own, from `sgraph fit`."""


def settings_for(
    model: str,
    extractor: Extractor | None,
    sampling: str,
    vocabulary: str | Path | None,
    detector: str,
    profile: str | Path | None = None,
) -> Settings:
    """Settings that have been checked, as far as that needs no model."""
    if extractor not in (None, *EXTRACTORS):
        raise UsageError(f"there is no extractor {extractor!r}; use {', '.join(EXTRACTORS)}")
    path = Path(vocabulary).absolute() if vocabulary else None
    own = read_profile(Path(profile)) if profile else None
    if own and not own.is_for(name := model_name(model)):
        raise UsageError(
            f"{profile} was fitted for {', '.join(own.models)}, not {name}; pass that as --model, "
            "or fit again"
        )
    settings = Settings(
        model=model,
        extractor=extractor,
        sampling=sampling,
        vocabulary=path,
        detector=detector,
        profile=own,
    )
    _describe_method(settings)
    return settings


def describe(settings: Settings) -> dict[str, str]:
    """The settings as a clip records them. Equal descriptions give equal graphs."""
    return _describe_method(settings) | {"model": model_name(settings.model)}


def profile_of(settings: Settings) -> Profile:
    # A shipped profile describes a model's probes, and says nothing of its forms.
    shipped = profile_for("" if is_server(settings.model) else model_name(settings.model))
    return settings.profile.over(shipped) if settings.profile else shipped


def is_current(recorded: dict[str, str], settings: Settings) -> bool:
    """Whether a clip was made with these settings. Settling `auto` takes seconds, and either of
    the models that it can take will do."""
    models = (GEMMA, SMOL) if settings.model == AUTO else (model_name(settings.model),)
    return any(recorded == _describe_method(settings) | {"model": model} for model in models)


def _describe_method(settings: Settings) -> dict[str, str]:
    from sgraph.video import Sampling

    extractor = settings.extractor or "probe"
    described = {
        "sampling": str(Sampling.parse(settings.sampling)),
        "extractor": extractor,
        "version": str(VERSION),
    }
    if settings.vocabulary:
        described["vocabulary"] = _digest(read_vocabulary(settings.vocabulary))
    if settings.profile:
        described["profile"] = _digest(settings.profile)
    if extractor == "probe":
        described["detector"] = model_name(settings.detector)
    return described


def _digest(content: Frozen) -> str:
    return hashlib.sha256(content.model_dump_json().encode()).hexdigest()[:16]
