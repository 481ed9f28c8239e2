"""Reading the text of a rule file. docs/events.md describes the format."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from sgraph.errors import FormatError
from sgraph.events.rules.times import NAME, TIME, parse_limits, parse_time
from sgraph.events.rules.types import (
    Case,
    Clause,
    LabelTest,
    Limit,
    Pattern,
    Rule,
    Time,
    Words,
    plain,
    uncased,
)

MAX_LINE_LENGTH = 10_000
MAX_CLAUSES = 16
_VARIABLE = rf"\?{NAME}"
_FORMS = (
    "`?x is LABEL`, `NAME: ?x PREDICATE ?y`, `NAME lasts over 60 s`, `NAME overlaps NAME`, "
    "`NAME before NAME within 2 s` or `NAME.start <= NAME.end + 1.5 s`"
)


def parse_rules(text: str, file: str, known_lists: Mapping[str, Words]) -> list[Rule]:
    lists = dict(known_lists)
    drafts: list[_Draft] = []
    lines: list[tuple[str | None, str]] = []
    for number, written in enumerate(re.split(r"\r\n?|\n", text), 1):
        where = f"{file}:{number}"
        if len(written) > MAX_LINE_LENGTH:
            raise FormatError(f"{where}: over {MAX_LINE_LENGTH:,} characters; shorten the line")
        line = " ".join(uncased(written.partition("#")[0]).split())
        kind = drafts[-1].kind if drafts else None
        if found := re.fullmatch(rf"\$({NAME}) ?=(.*)", line):
            lists[found[1]] = _words(found[2], lists, where)
            kind = None
        elif found := re.fullmatch(r"rule (\w[\w -]*?) ?:?", line):
            drafts.append(_Draft(kind := re.sub(r"[ -]+", "_", found[1]), where))
        elif line and drafts:
            drafts[-1].read(line, lists, where)
        elif line:
            raise FormatError(f"{where}: {line[:60]!r} is outside a rule; put `rule NAME` first")
        lines.append((kind, written))
    cases: dict[str, list[Case]] = {}
    for draft in drafts:
        cases.setdefault(draft.kind, []).append(draft.finish())

    def text_of(kind: str) -> str:
        return "\n".join(line for owner, line in lines if owner in (None, kind)).strip()

    return [Rule(kind, tuple(ways), text_of(kind)) for kind, ways in cases.items()]


class _Draft:
    """A case, as far as its lines have been read. A name must be declared before it is used."""

    def __init__(self, kind: str, source: str) -> None:
        self.kind = kind
        self._source = source
        self._clauses: dict[str, Clause] = {}
        self._labels: dict[str, LabelTest] = {}
        self._limits: list[Limit] = []
        self._extent: tuple[Time, Time] | None = None

    def read(self, line: str, lists: Mapping[str, Words], where: str) -> None:
        if found := re.fullmatch(rf"({_VARIABLE}) is (not )?(.+)", line):
            self._labels[where] = LabelTest(found[1], _words(found[3], lists, where), not found[2])
        elif found := re.fullmatch(rf"(unless )?({NAME}) ?: ?(.*)", line):
            self._add(Clause(found[2], (_pattern(found[3], lists, where),), bool(found[1])), where)
        elif found := re.fullmatch(rf"({NAME})\.confidence ?>= ?(0?\.\d+|0|1(?:\.0*)?)", line):
            (clause,) = self._declared([found[1]], where)
            self._clauses[clause.name] = replace(clause, min_confidence=float(found[2]))
        elif found := re.fullmatch(rf"from ({TIME}) to ({TIME})", line):
            self._extent = parse_time(found[1]), parse_time(found[2])
            if any(c.negated for c in self._declared([t.clause for t in self._extent], where)):
                raise FormatError(f"{where}: an `unless` has no time; name a fact that must hold")
        elif limits := parse_limits(line):
            if sum(c.negated for c in self._declared(sorted(limits[0].clauses()), where)) > 1:
                raise FormatError(f"{where}: both are `unless`; relate each to a fact that holds")
            self._limits += limits
        else:
            raise FormatError(f"{where}: cannot read {line[:60]!r}; write a line like {_FORMS}")

    def finish(self) -> Case:
        clauses = tuple(self._clauses.values())
        if all(clause.negated for clause in clauses):
            raise FormatError(
                f"{self._source}: rule {self.kind} asks for no fact; add `NAME: ?x PREDICATE`"
            )
        used = {variable for clause in clauses for variable in clause.variables}
        for where, test in self._labels.items():
            if test.variable not in used:
                raise FormatError(f"{where}: no fact uses {test.variable}; check its spelling")
        labels = tuple(self._labels.values())
        return Case(self._source, clauses, labels, tuple(self._limits), self._extent)

    def _add(self, clause: Clause, where: str) -> None:
        if earlier := self._clauses.get(clause.name):
            if earlier.negated != clause.negated or {*earlier.variables} != {*clause.variables}:
                raise FormatError(
                    f"{where}: lines named {clause.name} are alternatives, so they need the same "
                    "variables and the same `unless`; change this one or rename it"
                )
            clause = replace(earlier, patterns=earlier.patterns + clause.patterns)
        self._clauses[clause.name] = clause
        if len(self._clauses) > MAX_CLAUSES:
            raise FormatError(f"{where}: a rule names at most {MAX_CLAUSES} facts; split it")

    def _declared(self, names: Iterable[str], where: str) -> list[Clause]:
        try:
            return [self._clauses[name] for name in names]
        except KeyError as error:
            name = error.args[0]
            raise FormatError(
                f"{where}: no fact is named {name}; put `{name}: ?x PREDICATE` above this line"
            ) from error


def _pattern(text: str, lists: Mapping[str, Words], where: str) -> Pattern:
    found = re.fullmatch(rf"({_VARIABLE}) ([^?()]+)(?:({_VARIABLE})|\(([^()]*)\))?", text)
    if not found or found[1] == found[3]:
        raise FormatError(
            f"{where}: cannot read the fact {text[:60]!r}; write `?x PREDICATE`, "
            "`?x PREDICATE ?y` or `?x PREDICATE (LABEL)`"
        )
    subject, predicates, variable, labels = found.groups()
    target: str | Words | None = variable
    if labels is not None:
        target = Words() if labels.strip() == "*" else _words(labels, lists, where)
    return Pattern(subject, _words(predicates, lists, where), target)


def _words(text: str, lists: Mapping[str, Words], where: str) -> Words:
    words: set[str] = set()
    for word in map(str.strip, re.split(r"[|,]", text)):
        if word.startswith("$"):
            if word[1:] not in lists:
                known = ", ".join(f"${name}" for name in sorted(lists))
                raise FormatError(f"{where}: there is no list {word}; define it, or use {known}")
            words |= lists[word[1:]]
        elif plain(word) and not re.search(r'[?$():;=<>*"\0“”]| or ', word):
            words.add(plain(word))
        else:
            raise FormatError(
                f"{where}: {word[:60]!r} is not a label or predicate; write plain words, "
                "with | between alternatives"
            )
    return Words(words)
