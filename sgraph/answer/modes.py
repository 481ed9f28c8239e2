"""The four ways to answer: from the graph, from frames, from both, and from neither."""

import logging
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL.Image import Image

from sgraph.answer.candidates import Findings, consult
from sgraph.answer.intent import read_intent
from sgraph.answer.prompt import LETTERS, WORDS, body, prompt, timeline
from sgraph.answer.second_look import Glimpse, best_frames
from sgraph.answer.types import READS_GRAPH, READS_VIDEO, Answer, Mode, Question, Style
from sgraph.errors import ModelError, UsageError
from sgraph.graph import WHOLE, Fact, Graph, Window, in_time_order
from sgraph.models.embedder import embedder
from sgraph.models.loading import load_model
from sgraph.models.protocol import CHOOSE, Model
from sgraph.models.vision.matcher import load_pictures, load_texts
from sgraph.video import Frame, Sampling, Video, frames_at, sample

log = logging.getLogger(__name__)

VERSION = 9
"""Raise this when answers change, so that cached ones are not reused."""

# How far the model's log-probabilities count beside the graph's log-odds, fitted on tuning data.
_TRUST = {"graph": 0.3, "hybrid": 0.4, "direct": 1.0, "blind": 1.0}
# The same for the matcher, by leaving out one tuning video at a time.
_MATCHER_TRUST = 0.4
# Log-odds into calibrated ones: given facts are surer than they score, and seen facts less sure.
_GIVEN, _SEEN = 1.0, 0.55
_EVIDENCE_FRAMES = 2
# For an open question the model only orders what the graph offers.
_OPEN_TRUST = 0.15
_REPLY_TOKENS = 64
_REASONING_TOKENS = 192
# Parts of an open answer are listed if they are at least this likely beside the best.
_ALSO = 0.5
_NOT_SEEN_CONFIDENCE = 0.8


@dataclass(frozen=True)
class _Reader:
    """The model, with a prompt in front of it that lacks only the instruction."""

    model: Model
    images: Sequence[Image]
    text: str

    def score(
        self, instruction: str, opening: str, options: Sequence[str]
    ) -> tuple[np.ndarray, str]:
        asked = prompt(self.images, self.text, instruction, opening=opening)
        return np.log(np.maximum(self.model.score(asked, options), 1e-3)), str(asked)

    def write(self, instruction: str, max_tokens: int) -> tuple[str, float, str]:
        asked = prompt(self.images, self.text, instruction)
        (reply,) = self.model.generate([asked], max_tokens)
        if not reply.text:
            raise ModelError(f"{self.model.name} gave an empty reply; ask again, or offer choices")
        return reply.text + (" [cut off]" if reply.cut_off else ""), reply.confidence, str(asked)


def prepare(model: str, mode: Mode) -> Model:
    """Load all that a mode needs, so that no answer's time includes it."""
    loaded = load_model(model)
    if mode in READS_GRAPH:
        embedder()
        read_intent("what is held?", WHOLE)
    if mode == "hybrid":
        load_pictures()
        load_texts()
    return loaded


def answer(
    question: Question,
    mode: Mode,
    model: Model,
    *,
    graph: Graph | None = None,
    video: Video | None = None,
    style: Style = Style(),
) -> Answer:
    started = time.perf_counter()
    findings, facts, frames, glimpses = None, "", [], []
    span: Window | None = question.window
    if mode in READS_GRAPH:
        if graph is None:
            raise UsageError(f"{mode} mode needs a graph")
        findings = consult(question, graph)
        facts, span = timeline(findings.facts, graph), findings.span
    if mode in READS_VIDEO and video is None:
        raise UsageError(f"{mode} mode needs the video")
    if span is None:
        log.warning("The question names a time outside the clip or the window, so nothing was seen")
    elif mode in READS_VIDEO and video:
        frames = _frames(video, span, findings.facts if findings else None, style)
        if findings and findings.sight:
            glimpses = best_frames(question.choices, findings.sight, video, span, frames)
            findings = _moved(findings, glimpses)

    images = [frame.image for frame in frames]
    reader = _Reader(model, images, body(question, facts, style.examples))
    if style.reason:
        reasoning = WORDS["reasoning"].format(
            reasoning=reader.write(WORDS["reason"], _REASONING_TOKENS)[0]
        )
        reader = _Reader(model, images, f"{reader.text}\n{reasoning}")
    if question.choices:
        result = _choose(reader, question.choices, findings, mode)
    elif findings and _graph_answers(findings, mode):
        result = _state(reader, findings, mode)
    else:
        result = _write(reader, findings, mode)
    times_s = {frame.time_s for frame in frames}
    if glimpses and result.choice is not None:
        times_s.add(glimpses[result.choice].time_s)
    return result.model_copy(
        update={
            "evidence": in_time_order(dict.fromkeys(result.evidence)),
            "frames_s": tuple(sorted(times_s)),
            "seconds": time.perf_counter() - started,
        }
    )


def _moved(findings: Findings, glimpses: Sequence[Glimpse]) -> Findings:
    candidates = [
        candidate._replace(score=candidate.score + _MATCHER_TRUST * glimpse.log_odds)
        for candidate, glimpse in zip(findings.candidates, glimpses, strict=True)
    ]
    return findings._replace(candidates=candidates)


def _choose(
    reader: _Reader, choices: Sequence[str], findings: Findings | None, mode: Mode
) -> Answer:
    # Beside a few facts the instruction would take a tenth of the time, for no clear gain.
    instruction = "" if mode == "graph" else CHOOSE
    scores, text = reader.score(instruction, WORDS["choice_opening"], LETTERS[: len(choices)])
    scores *= _TRUST[mode]
    if findings:
        scores += [candidate.score for candidate in findings.candidates]
        scores *= _GIVEN if all(fact.confidence == 1 for fact in findings.facts) else _SEEN
    best = int(scores.argmax())
    return Answer(
        answer=choices[best],
        choice=best,
        confidence=float(1 / np.exp(scores - scores[best]).sum()),
        mode=mode,
        evidence=findings.candidates[best].evidence if findings else (),
        prompt=text,
    )


def _graph_answers(findings: Findings, mode: Mode) -> bool:
    """Frames can show what the graph missed, but a few of them cannot count or time anything."""
    if mode == "hybrid" and findings.span:
        return findings.is_computed and bool(findings.candidates)
    return not (findings.wants_prose and findings.facts)


def _state(reader: _Reader, findings: Findings, mode: Mode) -> Answer:
    """The model ranks what the graph offers, and how far it agrees moves the confidence."""
    candidates = findings.candidates
    options = [candidate.text or "" for candidate in candidates] or ["yes"]
    scores, text = reader.score("", WORDS["choice_opening"], [*options, WORDS["not_seen"]])
    scores *= _OPEN_TRUST
    if not candidates:
        confidence = _shift(_NOT_SEEN_CONFIDENCE, 0.1 * (scores[1] - scores[0]))
        return Answer(answer=None, confidence=confidence, mode=mode, prompt=text)
    own = np.array([candidate.score for candidate in candidates])
    ranked = [i for i in np.argsort(-own - scores[:-1]) if own[i] >= own.max() + math.log(_ALSO)]
    parts = [candidates[index] for index in ranked]
    agreement = scores[:-1].max() - scores[-1]
    return Answer(
        answer=", ".join(part.text or "" for part in parts),
        confidence=_shift(math.exp(parts[0].score), 0.1 * agreement),
        mode=mode,
        evidence=tuple(fact for part in parts for fact in part.evidence),
        prompt=text,
    )


def _write(reader: _Reader, findings: Findings | None, mode: Mode) -> Answer:
    prose = findings is not None and findings.wants_prose
    reply, confidence, text = reader.write(
        WORDS["describe" if prose else "briefly"], _REPLY_TOKENS * (1 + prose)
    )
    facts = tuple(findings.facts) if findings else ()
    return Answer(answer=reply, confidence=confidence, mode=mode, evidence=facts, prompt=text)


def _shift(probability: float, log_odds: float) -> float:
    odds = min(probability, 0.97) / (1 - min(probability, 0.97)) * math.exp(log_odds)
    return odds / (1 + odds)


def _frames(
    video: Video, window: Window, facts: Sequence[Fact] | None, style: Style
) -> list[Frame]:
    """Frames spread over the window. With facts, some come from the middle of the most relevant."""
    spans = list(dict.fromkeys((max(f.start_s, window.start_s), f.end_s) for f in facts or ()))
    middles_s = {min(sum(span) / 2, window.end_s) for span in spans[:_EVIDENCE_FRAMES]}
    times_s = sorted(middles_s)[: style.frames]
    frames = list(frames_at(video, times_s)) if times_s else []
    if rest := style.frames - len(frames):
        frames += sample(video, Sampling.parse(f"uniform:{rest}"), window)
    by_time = {frame.time_s: frame for frame in frames}
    return [by_time[time_s] for time_s in sorted(by_time)]
