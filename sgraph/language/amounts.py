"""Times and amounts as people write them: 0:42, "two minutes", "after 10 pm", "more than once"."""

import re
from typing import Literal, NamedTuple

from num2words import num2words

_SPELLED = {num2words(n): n for n in range(61)} | {"a": 1, "an": 1, "half a": 0.5, "half an": 0.5}
_COUNTS = {word: n for word, n in _SPELLED.items() if word not in ("a", "an")}
_COUNTS |= {"never": 0, "none": 0, "once": 1, "twice": 2, "thrice": 3, "single": 1, "both": 2}
_NUMBER = r"\d+(?:\.\d+)?|" + "|".join(sorted(_SPELLED, key=len, reverse=True))
_UNIT = r"seconds?|secs?|minutes?|mins?|hours?|hrs?"
_AMOUNT = rf"(?:(?:{_NUMBER})[ -](?:{_UNIT})|\d+(?:\.\d+)? ?(?:{_UNIT}|[smh]))\b"
_STAMP = r"\d+(?::\d\d){1,2}(?:\.\d+)?"
_TIME = rf"(?:{_STAMP}|{_AMOUNT}(?:(?: and)? {_AMOUNT})*|(?:second|minute|hour) \d+(?:\.\d+)?)"
_OF_DAY = re.compile(r"\b(\d\d?)(?:[:.](\d\d))?(?::(\d\d))? ?(?:([ap]) ?\.? ?m\b|(o ?'? ?clock))?")
_HOUR_S, _DAY_S = 3600, 86_400


class Stretch(NamedTuple):
    of: Literal["clip", "end", "day", "share"]
    start: float | None
    end: float | None


def seconds(text: str) -> list[float]:
    """Every time or length of time in `text`."""
    return [_value(match[0]) for match in re.finditer(rf"\b{_TIME}", text.lower())]


def numbers(text: str) -> list[float]:
    """Every plain number or count in `text`."""
    found = re.findall(r"\d+(?:\.\d+)?|[a-z]+(?:-[a-z]+)?", text.lower())
    return [
        _COUNTS[w] if w in _COUNTS else float(w) for w in found if w in _COUNTS or w[0].isdigit()
    ]


def bounds(text: str, amount: float) -> tuple[float, float | None] | None:
    """The least and the most that words such as "more than" allow. None if there are none."""
    step = 0.01
    for pattern, allowed in (
        ("at least|or more|no less|no fewer", (amount, None)),
        ("at most|or less|or fewer|no more|up to|within", (0, amount)),
        ("more|over|longer|above", (amount + step, None)),
        ("less|fewer|under|shorter|below", (0, amount - step)),
        ("only|just|exactly", (amount, amount)),
    ):
        if re.search(rf"\b(?:{pattern})\b", text.lower()):
            return allowed
    return None


def stretches(text: str) -> list[Stretch]:
    """What a phrase of time can mean, likeliest first: 2:15 is a time of day or of the clip."""
    text = text.lower().replace("midnight", "12 am").replace("noon", "12 pm")
    if match := re.search(rf"\b(first|opening|last|final) ({_TIME}|{_UNIT})", text):
        length_s = _value(match[2] if re.match(_TIME, match[2]) else f"1 {match[2]}")
        opens = match[1] in ("first", "opening")
        return [Stretch("clip", 0, length_s) if opens else Stretch("end", length_s, 0)]
    if match := re.search(r"\b(first|second) half", text):
        return [Stretch("share", 0, 0.5) if match[1] == "first" else Stretch("share", 0.5, 1)]
    if re.search(r"\b(half ?way|midway|middle(?! of the night))", text):
        return [_around(text, "share", [0.5])]
    # In "between 2 and 3 minutes" and "from 2 to 3 am", the unit serves both.
    joint = r"(?= ?(?:and|to|until|till|-) ?[\d.:]+ ?([a-z]+))"
    text = re.sub(rf"(?<![\d:.])(\d+){joint}", r"\1 \2", text)
    text = text.replace(" and ", " to ") if "between" in text else text
    found = [_around(text, "day", times) for times in _times_of_day(text)]
    if not re.search(r"\d ?[ap] ?\.? ?m\b|clock", text) and (times_s := seconds(text)):
        if re.search(r"\b(?:from|before) the end", text):
            return [Stretch("end", times_s[0], times_s[0])]
        found.append(_around(text, "clip", times_s))
    return found


def _times_of_day(text: str) -> list[list[float]]:
    """In the morning and in the afternoon, unless the text says which."""
    matches = [m for m in _OF_DAY.finditer(text) if m[4] or m[5] or ":" in m[0]]
    readings = [
        [
            (int(m[1]) % 12 + 12 * (m[4] == "p") if m[4] else int(m[1]) + shift) * _HOUR_S
            + 60.0 * int(m[2] or 0)
            + int(m[3] or 0)
            for m in matches
        ]
        for shift in (0, 12)
    ]
    # Nobody means a time of day by 0:42.
    if not matches or any(m[1] == "0" for m in matches):
        return []
    return [r for i, r in enumerate(readings) if max(r) < _DAY_S and r not in readings[:i]]


def _around(text: str, of: Literal["clip", "day", "share"], times: list[float]) -> Stretch:
    if len(times) > 1:
        return Stretch(of, *(times[:2] if of == "day" else sorted(times[:2])))
    if re.search(r"\b(after|from|since|past|onwards?)\b", text):
        return Stretch(of, times[0], None)
    if re.search(r"\b(before|until|till|by|prior|within)\b", text):
        return Stretch(of, None, times[0])
    return Stretch(of, times[0], times[0])


def _value(text: str) -> float:
    if ":" in text:
        return sum(float(part) * 60.0**power for power, part in enumerate(text.split(":")[::-1]))
    scale = {"s": 1, "m": 60, "h": 3600}
    if text[-1].isdigit():
        return scale[text[0]] * float(text.split()[1])
    parts = re.findall(rf"\b({_NUMBER})[ -]?({_UNIT}|[smh])\b", text)
    return sum((_SPELLED[n] if n in _SPELLED else float(n)) * scale[unit[0]] for n, unit in parts)
