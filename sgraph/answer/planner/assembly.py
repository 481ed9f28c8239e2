"""Putting tagged words together into a plan."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from sgraph.answer.plan import Plan
from sgraph.answer.planner.checks import passed_over, repaired
from sgraph.answer.planner.tags import Word
from sgraph.language import amounts
from sgraph.language.meaning import PLACES, is_anything, is_pronoun

_Part = dict[str, Any]
_NOUNS = ("S", "O", "X")
_FLAGS = {
    **dict.fromkeys("FIRST SECOND THIRD LAST LONGEST SHORTEST MOST".split(), "order"),
    **dict.fromkeys("START END ALWAYS".split(), "at"),
    **dict.fromkeys("BEGIN FINISH".split(), "phase"),
}
_VERBS = {"rise": "stand up", "put": "put down", "look": "look at"}
_NOBODY = dict.fromkeys(("nobody", "no one", "no-one", "noone"), "anyone") | {"nothing": "anything"}


@dataclass
class _Clause:
    kind: str
    head: _Part | None = None
    """The thing that a `that` clause describes."""
    pattern: _Part = field(default_factory=lambda: {"links": []})
    waiting: _Part = field(default_factory=dict)
    """What was said of a noun that is yet to come."""
    topic: _Part | None = None
    """A noun beside the question word, which a pronoun may stand for."""

    def things(self) -> list[_Part]:
        named = [self.pattern[slot] for slot in ("subject", "object") if slot in self.pattern]
        return named + [link["thing"] for link in self.pattern["links"] if "thing" in link]


def assemble(intent: str, words: Sequence[Word]) -> Plan:
    plan: _Part = {"asks": "other" if intent == "phrase" else intent}
    words = repaired(words)
    runs = (list(run) for _, run in groupby(words, lambda word: (word.role, word.clause)))
    spans = [
        run[0]._replace(text=" ".join(w.text for w in run), is_asked=any(w.is_asked for w in run))
        for run in runs
    ]
    clauses, last = [_Clause("main")], None
    for index, span in enumerate(spans):
        earlier = [s for s in spans[:index] if s.role != "D"]
        # The main clause goes on after any other, and so does a clause after a relative one.
        resumes = span.clause == "main" or (
            index and spans[index - 1].clause in (span.clause, "that")
        )
        clause = next((c for c in reversed(clauses) if c.kind == span.clause and resumes), None)
        if clause is None:
            # A relative clause that follows no noun, as in "the parked van", is about the next.
            follows_noun = earlier and (earlier[-1].role in _NOUNS or earlier[-1].text == ",")
            clauses.append(clause := _Clause(span.clause, last if follows_noun else None))
        if span.role in _NOUNS:
            last = _add_noun(clause, span)
            for relative in (c for c in clauses if c.head is None and c is not clause):
                relative.head = last
        elif span.role in ("D", "W", "ELSE"):
            following = next(
                (s for s in spans[index + 1 :] if s.role != "D" and s.text not in (",", "and")),
                span,
            )
            leads = span.role == "W" or following.role in _NOUNS or clause.kind == "or"
            is_else = span.text.lower() == "else"
            if is_else and not (earlier and earlier[-1].role in _NOUNS):
                continue  # "What else did she do?"
            _describe(last if last and (is_else or not leads) else clause.waiting, span)
        elif span.role:
            _add_mark(plan, clause, span)
    plan |= _joined(clauses, plan["asks"])
    if intent in ("duration", "when", "clock", "times") and plan["conditions"]:
        said = plan["conditions"][0]["pattern"]
        if _refers_back(plan["pattern"], said):  # "She read. How long did that last?"
            plan["pattern"] = plan["conditions"].pop(0)["pattern"]
    main = plan["pattern"]
    if intent == "action" and "phase" in main and not plan["conditions"]:  # "How did he finish?"
        main.setdefault("order", "first" if main.pop("phase") == "begin" else "last")
    if plan["asks"] == "count" and main.get("predicate") and main.get("subject") == {"asked": True}:
        plan["asks"] = "times"  # "How many falls?"
    is_contest = intent == "either" or (intent == "order" and main.get("order"))
    if is_contest and plan["conditions"] and not plan["alternatives"]:  # "Which came first?"
        plan["alternatives"] = [_alternative(main, plan["conditions"].pop()["pattern"])]
        plan["asks"], main["order"] = "either", main.get("order", "first")
    plan["unread"] = passed_over(words)[:8] if intent in ("whether", "thing") else []
    return Plan.model_validate(plan)


def _add_noun(clause: _Clause, span: Word) -> _Part:
    pattern, name = clause.pattern, _NOBODY.get(span.text.lower(), span.text)
    if name != span.text:
        pattern["negated"] = True
    thing: _Part = {"name": name, "asked": span.is_asked} | clause.waiting
    clause.waiting = {}
    if span.role == "X":
        if not pattern["links"] or "thing" in pattern["links"][-1]:
            pattern["links"].append({})
        pattern["links"][-1]["thing"] = thing
        return thing
    slot = "subject" if span.role == "S" else "object"
    known: _Part = pattern.setdefault(slot, thing)
    asked, other = (thing, known) if span.is_asked else (known, thing)
    if (
        asked is not other
        and asked["asked"]
        and asked["name"].lower() in ("who", "what")
        and not is_anything(other["name"])
    ):
        clause.topic = dict(other, asked=False)  # "Mine is the blue car. What hit it?"
        pattern[slot] = dict(asked)
        return clause.topic
    # In "which of the cars" and "the nurse, did she leave", the fuller noun is kept.
    is_asked = known["asked"] or span.is_asked
    known.update({} if is_pronoun(name) or is_anything(name) else thing, asked=is_asked)
    return known


def _describe(thing: _Part, span: Word) -> None:
    if span.role == "D":
        thing.setdefault("details", []).append(span.text)
    else:
        thing.update({"owner": span.text} if span.role == "W" else {"other": True})


def _add_preposition(links: list[_Part], text: str) -> None:
    """A noun that came first gets it. In "who is he next to at home", there are two."""
    stranded = next((link for link in links if "preposition" not in link), None)
    if stranded is None:
        links.append({"preposition": text})
        return
    said = text.split()
    cut = len(said) - (len(said) > 1 and text not in PLACES and said[-1] not in ("to", "of"))
    stranded["preposition"] = " ".join(said[:cut])
    links += [{"preposition": word} for word in said[cut:]]


def _add_mark(plan: _Part, clause: _Clause, span: Word) -> None:
    pattern, text = clause.pattern, span.text.lower()
    match span.role:
        case "V":
            pattern["predicate"] = f"{pattern.get('predicate', '')} {text}".strip()
            pattern["means"] = pattern.get("means") or _VERBS.get(span.meaning, span.meaning)
        case "P":
            _add_preposition(pattern["links"], text)
        case "M":
            pattern["manner"] = text
        case "A":
            plan["attribute"] = text
        case "T" if found := amounts.stretches(text):
            plan["periods"] = [stretch._asdict() for stretch in found]
        case "NUM" if values := amounts.seconds(text) or amounts.numbers(text):
            is_times = text.endswith(("once", "twice", "times"))
            of = "seconds" if amounts.seconds(text) else "times" if is_times else "things"
            least, most = amounts.bounds(text, values[0]) or (
                values[0],
                values[0] if is_times else None,
            )
            pattern["amount"] = {"of": of, "least": least, "most": most}
        case "T" | "NUM":
            plan["setting"] = text
        case "NOT" | "AGAIN":
            pattern["negated" if span.role == "NOT" else "again"] = True
        case "JUST":
            plan["directly"] = True
        case role:
            pattern[_FLAGS[role]] = role.lower()


def _joined(clauses: list[_Clause], asks: str) -> _Part:
    main, conditions, alternatives = clauses[0], [], []
    previous = main
    for clause in clauses:
        _finish(clause)
    if asks in ("thing", "count", "attribute") and not any(t.get("asked") for t in main.things()):
        slot = "object" if "subject" in main.pattern and asks == "thing" else "subject"
        main.pattern.setdefault(slot, {})["asked"] = True
    for clause in (c for c in clauses[1:] if c.pattern.get("predicate") or c.things()):
        pattern, kind = clause.pattern, previous.kind if clause.kind == "and" else clause.kind
        if kind == "or":
            alternatives.append(_alternative(main.pattern, pattern))
        elif kind == "that" or (kind == "main" and "subject" not in pattern):
            head = main.pattern.setdefault("subject", {}) if kind == "main" else clause.head
            _open_slot(clause)
            (head or {}).setdefault("that", []).append(pattern)
        elif (
            main.pattern.get("means") == "collide"
            and _is_bare(pattern)
            and "object" not in main.pattern
        ):
            main.pattern["object"] = pattern["subject"]  # "Did the van and the bus collide?"
        else:
            if pattern.get("negated") and _is_bare(pattern):  # "without his cane"
                pattern["links"] = [{"preposition": "with", "thing": pattern.pop("subject")}]
            if (
                main.pattern.get("amount", {}).get("of") == "seconds"
                and pattern.get("means") == "fall"
            ):
                kind = "after"  # "within a minute of falling"
            if pattern.get("means") == "alone":  # "without anyone there"
                pattern = {"predicate": "alone"}
            if clause.kind == "and" and "subject" in previous.pattern:
                pattern.setdefault("subject", previous.pattern["subject"])
            conditions.append({"relation": kind.replace("main", "while"), "pattern": pattern})
        previous = previous if clause.kind in ("and", "that") else clause
    return {"pattern": main.pattern, "conditions": conditions, "alternatives": alternatives}


def _refers_back(main: _Part, said: _Part) -> bool:
    is_empty = is_anything(main.get("subject", {}).get("name", "")) and not main["links"]
    return is_empty and bool(said.get("predicate")) and not main.get("predicate")


def _is_bare(pattern: _Part) -> bool:
    return "subject" in pattern and not (pattern.get("predicate") or pattern["links"])


def _finish(clause: _Clause) -> None:
    """Find a place for what has no partner."""
    pattern = clause.pattern
    for link in pattern["links"]:
        is_stranded = "thing" not in link and clause.kind != "that" and len(pattern["links"]) == 1
        if is_stranded and "object" in pattern:
            link["thing"] = pattern.pop("object")
        link.setdefault("thing", {"name": ""})
        link.setdefault("preposition", "")
    if {"object", "subject", "predicate"} & pattern.keys() == {"object"} and clause.kind != "or":
        pattern["subject"] = pattern.pop("object")  # "Was a van involved?"
    for thing in clause.things():
        if clause.topic and (thing.get("name") == "it" or is_pronoun(thing.get("name", ""))):
            thing.update(clause.topic)
    if clause.waiting:
        (clause.things() or [pattern.setdefault("subject", {})])[-1].update(clause.waiting)


def _open_slot(clause: _Clause) -> None:
    """Mark the slot that the described thing fills."""
    gaps = [
        t
        for t in clause.things()
        if t.get("name", "-").lower() in ("", "that", "who", "whom", "which")
    ]
    slot = "object" if "subject" in clause.pattern else "subject"
    (gaps[0] if gaps else clause.pattern.setdefault(slot, {})).update(name="", asked=True)


def _alternative(main: _Part, rival: _Part) -> _Part:
    """The main pattern, with the slots that an `or` clause names in place of its own."""
    if rival.get("predicate"):
        return {key: main[key] for key in ("subject", "at", "order") if key in main} | rival
    merged = main | rival | {"links": main["links"]}
    if "subject" in rival and "name" not in rival["subject"]:  # "Is it red or blue?"
        slot = "object" if "details" in main.get("object", ()) else "subject"
        merged |= {"subject": main.get("subject", {})} | {
            slot: main.get(slot, {}) | rival["subject"]
        }
    for link in rival["links"][:1]:
        own = (main["links"] or [link])[-1]
        named = {
            "preposition": link["preposition"],
            "thing": link["thing"].get("name") and link["thing"],
        }
        merged["links"] = [*main["links"][:-1], own | {k: v for k, v in named.items() if v}]
    return merged
