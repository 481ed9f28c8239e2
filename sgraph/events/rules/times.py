"""Reading the lines of a rule that speak of time."""

import re

from sgraph.events.rules.types import Limit, Time

NAME = r"[^\W\d]\w*"
TIME = rf"{NAME}\.(?:start|end)"
_UNITS_S = {"s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60, "h": 3600, "hour": 3600}
_DURATION = rf"(?:\d{{1,9}}(?:\.\d+)?|\.\d+) ?(?:(?:{'|'.join(_UNITS_S)})(?:(?<=[a-z]{{3}})s)?)?"
# Smaller than any frame and larger than rounding error: it tells `<` from `<=`.
INSTANT_S = 1e-6


def parse_time(text: str) -> Time:
    clause, _, side = text.partition(".")
    return Time(clause, "start" if side == "start" else "end")


def parse_limits(line: str) -> list[Limit] | None:
    """The limits that a line in lower case sets; None if it is no condition on times."""
    if found := re.fullmatch(rf"({NAME}) lasts (over|under|at least|at most) ({_DURATION})", line):
        name, relation, duration = found.groups()
        sign = {"over": ">", "under": "<", "at least": ">=", "at most": "<="}[relation]
        return [_compare(Time(name, "end"), sign, Time(name, "start"), _seconds(duration))]
    if found := re.fullmatch(rf"({TIME}) ?([<>]=?) ?({TIME})(?: ?([+-]) ?({_DURATION}))?", line):
        time, sign, other, direction, duration = found.groups()
        offset_s = _seconds(duration or "0") * (-1 if direction == "-" else 1)
        return [_compare(parse_time(time), sign, parse_time(other), offset_s)]
    if found := re.fullmatch(
        rf"({NAME}) (overlaps|during|before|after) ({NAME})(?: within ({_DURATION}))?", line
    ):
        one, relation, other, duration = found.groups()
        return _relate(one, relation, other, _seconds(duration) if duration else None)
    return None


def _relate(one: str, relation: str, other: str, within_s: float | None) -> list[Limit]:
    if relation == "after":
        return _relate(other, "before", one, within_s)
    start, end = Time(one, "start"), Time(one, "end")
    other_start, other_end = Time(other, "start"), Time(other, "end")
    slack_s = within_s or 0.0
    if relation == "overlaps":
        return [Limit(start, other_end, slack_s), Limit(other_start, end, slack_s)]
    if relation == "during":
        return [Limit(other_start, start, slack_s), Limit(end, other_end, slack_s)]
    soon = [] if within_s is None else [Limit(other_start, end, within_s)]
    return [Limit(end, other_start, 0.0), *soon]


def _compare(time: Time, sign: str, other: Time, offset_s: float) -> Limit:
    strictly_s = 0.0 if "=" in sign else 2 * INSTANT_S
    if "<" in sign:
        return Limit(time, other, offset_s - strictly_s)
    return Limit(other, time, -offset_s - strictly_s)


def _seconds(duration: str) -> float:
    unit = duration.lstrip("0123456789. ")
    return float(duration.removesuffix(unit)) * _UNITS_S[unit.removesuffix("s") or "s"]
