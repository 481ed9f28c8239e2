"""Times and amounts as people write them: 0:42, "two minutes", "between 10 and 20 s"."""

import math
import re

from num2words import num2words

from sgraph.graph import Window

_SPELLED = {num2words(n): n for n in range(61)} | {"a": 1, "an": 1, "half a": 0.5, "half an": 0.5}
_COUNTS = {word: n for word, n in _SPELLED.items() if word not in ("a", "an")}
_COUNTS |= {"never": 0, "none": 0, "once": 1, "twice": 2, "thrice": 3, "single": 1}
_NUMBER = r"\d+(?:\.\d+)?|" + "|".join(sorted(_SPELLED, key=len, reverse=True))
_UNIT = r"seconds?|secs?|minutes?|mins?|hours?|hrs?"
_AMOUNT = rf"(?:(?:{_NUMBER})[ -](?:{_UNIT})|\d+(?:\.\d+)? ?(?:{_UNIT}|[smh]))\b"
_STAMP = r"\d+(?::\d\d){1,2}(?:\.\d+)?"
_TIME = rf"(?:{_STAMP}|{_AMOUNT}(?:(?: and)? {_AMOUNT})*|(?:second|minute|hour) \d+(?:\.\d+)?)"
_ONE = rf"(?:about |around |the |t ?= ?)*({_TIME})(?: mark| in\b| into)?"
_SPAN = re.compile(
    rf"\b(?:between|from) (?:the )?({_STAMP}|{_AMOUNT}|\d+(?:\.\d+)?)"
    rf" ?(?:and|to|until|till|-) ?{_ONE}"
)
_EDGE = re.compile(
    rf"\b(?:(?:in|during|within|over) )?the (first|opening|last|final) ({_TIME}|{_UNIT})"
)
_POINT = re.compile(
    rf"\b(at|around|near|after|from|since|before|until|by) {_ONE}|\b({_TIME}) (?:in|into)\b"
)
_MIDDLE = re.compile(
    r"\b(?:halfway|midway)(?: through)?|in the middle(?! of (?!the (?:video|clip)))"
)
_HALF = re.compile(r"\b(?:in|during) the (first|second) half")


def seconds(text: str) -> list[float]:
    """Every time or length of time in `text`."""
    return [_value(match[0]) for match in re.finditer(rf"\b{_TIME}", text.lower())]


def numbers(text: str) -> list[float]:
    """Every plain number or count in `text`."""
    found = re.findall(r"\d+(?:\.\d+)?|[a-z]+(?:-[a-z]+)?", text.lower())
    return [
        _COUNTS[w] if w in _COUNTS else float(w) for w in found if w in _COUNTS or w[0].isdigit()
    ]


def take_window(text: str, within: Window) -> tuple[str, Window | None]:
    """The stretch of `within` that a lower-case question names, and the question without it."""
    middle = (within.start_s + within.end_s) / 2
    if match := _SPAN.search(text):
        first, unit = match[1], re.search(rf"(?:{_UNIT}|[smh])$", match[2])
        bare = first.replace(".", "").isdigit()
        start_s = _value(f"{first} {unit[0] if unit else 's'}" if bare else first)
        window = Window(*sorted((start_s, _value(match[2]))))
    elif match := _EDGE.search(text):
        length_s = _value(match[2] if re.match(_TIME, match[2]) else f"1 {match[2]}")
        opens = match[1] in ("first", "opening")
        start_s = within.start_s if opens else within.end_s - length_s
        window = Window(start_s, start_s + length_s)
    elif match := _POINT.search(text):
        time_s = _value(match[2] or match[3])
        if match[1] in ("after", "from", "since"):
            window = Window(time_s, math.inf)
        else:
            window = Window(0 if match[1] in ("before", "until", "by") else time_s, time_s)
    elif match := _HALF.search(text):
        window = Window(0, middle) if match[1] == "first" else Window(middle, math.inf)
    elif match := _MIDDLE.search(text):
        window = Window(middle, middle)
    else:
        return text, None
    return text[: match.start()] + text[match.end() :], window


def _value(text: str) -> float:
    if ":" in text:
        return sum(float(part) * 60.0**power for power, part in enumerate(text.split(":")[::-1]))
    scale = {"s": 1, "m": 60, "h": 3600}
    if text[-1].isdigit():
        return scale[text[0]] * float(text.split()[1])
    parts = re.findall(rf"\b({_NUMBER})[ -]?({_UNIT}|[smh])\b", text)
    return sum((_SPELLED[n] if n in _SPELLED else float(n)) * scale[unit[0]] for n, unit in parts)
