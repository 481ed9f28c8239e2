"""Putting tagged words together into a plan."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from sgraph.answer.plan import Plan
from sgraph.answer.planner.checks import passed_over, repaired
from sgraph.answer.planner.tags import Word
from sgraph.language import amounts
from sgraph.language.meaning import ANYONE, PLACES, action, is_anything, is_person, is_pronoun, noun
from sgraph.language.paraphrases import answering

_Part = dict[str, Any]
_NOUNS = ("S", "O", "X")
_FLAGS = {
    **dict.fromkeys("FIRST SECOND THIRD LAST LONGEST SHORTEST MOST".split(), "order"),
    **dict.fromkeys("START END ALWAYS".split(), "at"),
    **dict.fromkeys("BEGIN FINISH".split(), "phase"),
}
_VERBS = {"rise": "stand up", "put": "put down", "look": "look at"}
_DOING = ("predicate", "means", "object", "links")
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
    opening: str = ""
    surplus: list[str] = field(default_factory=list)
    """Nouns for a slot that is taken."""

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
        previous = next((s for s in reversed(earlier) if s.role), span)
        # The main clause goes on after any other, and so does a clause after a relative one.
        resumes = span.clause == "main" or (
            index and spans[index - 1].clause in (span.clause, "that")
        )
        clause = next((c for c in reversed(clauses) if c.kind == span.clause and resumes), None)
        if clause is None:
            # A relative clause that follows no noun, as in "the parked van", is about the next.
            follows_noun = earlier and (earlier[-1].role in _NOUNS or earlier[-1].text == ",")
            clauses.append(clause := _Clause(span.clause, last if follows_noun else None))
            clause.opening = span.text.split()[0].lower()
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
            is_its_own = is_else or (
                not leads and (previous.role != "V" or previous.clause != span.clause)
            )
            _describe(last if last and is_its_own else clause.waiting, span)
        elif span.role:
            _add_mark(plan, clause, span)
    plan |= _joined(clauses, plan["asks"])
    _fit_to_intent(plan, intent)
    unread = [*passed_over(words), *(name for clause in clauses for name in clause.surplus)]
    plan["unread"] = unread[:8] if intent in ("whether", "thing") else []
    return Plan.model_validate(plan)


def _fit_to_intent(plan: _Part, intent: str) -> None:
    """Move parts between the main pattern and the conditions, as what is asked needs."""
    if intent in ("duration", "when", "clock", "times") and plan["conditions"]:
        said = plan["conditions"][0]["pattern"]
        if _refers_back(plan["pattern"], said):  # "She read. How long did that last?"
            plan["pattern"] = plan["conditions"].pop(0)["pattern"]
    main = plan["pattern"]
    if intent == "action" and "phase" in main and not plan["conditions"]:  # "How did he finish?"
        main.setdefault("order", "first" if main.pop("phase") == "begin" else "last")
    rests = [link for link in main["links"] if link["preposition"] in ("on", "in")]
    if intent == "action" and rests and "subject" in main:  # "What did he do in his chair?"
        there = {"subject": main["subject"], "links": rests}
        plan["conditions"].append({"relation": "while", "pattern": there})
        main["links"] = [link for link in main["links"] if link not in rests]
    if intent == "count" and main.get("predicate") and main.get("subject") == {"asked": True}:
        plan["asks"] = "times"  # "How many falls?"
    if intent == "gap" and not main.get("predicate") and plan["conditions"]:
        plan["pattern"] = _later(main, plan["conditions"])
    elif intent == "gap" and main.get("order") == "second":  # It is the next after the first.
        del main["order"]
    is_contest = intent == "either" or (intent == "order" and main.get("order"))
    if is_contest and plan["conditions"] and not plan["alternatives"]:  # "Which came first?"
        plan["alternatives"] = [_alternative(main, plan["conditions"].pop()["pattern"])]
        plan["asks"], main["order"] = "either", main.get("order", "first")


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
    if _is_noun(name) and _is_noun(known["name"]) and noun(known["name"]) != "person":
        clause.surplus += [name] * (noun(name) != noun(known["name"]))
    elif _is_noun(name):
        known.update(thing)
    known["asked"] = is_asked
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
    main, conditions, alternatives = clauses[0], list[_Part](), []
    previous = main
    for clause in clauses:
        _finish(clause)
    if asks in ("thing", "count", "attribute") and not any(t.get("asked") for t in main.things()):
        slot = "object" if "subject" in main.pattern and asks == "thing" else "subject"
        main.pattern.setdefault(slot, {})["asked"] = True
    for clause in (c for c in clauses[1:] if c.pattern.get("predicate") or c.things()):
        pattern, kind = clause.pattern, previous.kind if clause.kind == "and" else clause.kind
        if kind == "or":
            if previous.kind == "while" and conditions:  # "Does he eat sitting or standing?"
                manner = conditions.pop()["pattern"]
                conditions.append({"relation": "while", "pattern": main.pattern})
                main.pattern = {"subject": main.pattern.get("subject", {})} | manner
                previous = main
            alternatives.append(_alternative(main.pattern, pattern))
        elif kind == "except":
            things = main.things() or [main.pattern.setdefault("subject", {})]
            open_ones = (t for t in things if t.get("asked") or _is_open(t.get("name", "")))
            next(open_ones, things[0]).update(besides=clause.things()[:2], other=False)
        elif kind == "after" and _is_bare(pattern) and _takes_after(main.pattern):
            main.pattern["predicate"] += " after"
            main.pattern["object"] = pattern["subject"]
        elif kind == "between":
            conditions += [
                {"relation": "after", "pattern": pattern | {"order": "first", "amount": None}},
                {"relation": "before", "pattern": pattern | {"order": "second", "amount": None}},
            ]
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
            if (
                main.pattern.get("amount", {}).get("of") == "seconds"
                and pattern.get("means") == "fall"
            ):
                kind = "after"  # "within a minute of falling"
            pattern = _condition(clause, main)
            if clause.kind == "and" and "subject" in previous.pattern:
                pattern.setdefault("subject", previous.pattern["subject"])
            conditions.append({"relation": kind.replace("main", "while"), "pattern": pattern})
        previous = previous if clause.kind in ("and", "that", "or") else clause
    return {"pattern": main.pattern, "conditions": conditions, "alternatives": alternatives}


def _condition(clause: _Clause, main: _Clause) -> _Part:
    pattern = clause.pattern
    _refer(clause, main)
    if pattern.get("means") == "alone":  # "without anyone there"
        return {"predicate": "alone", "links": []}
    if pattern.get("negated") and _is_bare(pattern):  # "without his cane"
        pattern["links"] = [{"preposition": "with", "thing": pattern.pop("subject")}]
    if clause.opening == "and" and _is_bare(pattern):  # "Did he and she sit at once?"
        pattern |= {key: main.pattern[key] for key in _DOING if key in main.pattern}
    return pattern


def _refer(clause: _Clause, main: _Clause) -> None:
    """In a condition, "it" and "them" are the thing that the main clause names."""
    named = [t for t in main.things() if _is_noun(t.get("name", "")) and not t["asked"]]
    things = [t for t in named if not (is_person(t["name"]) or t["name"].istitle())]
    for thing in clause.things():
        if things and thing.get("name", "").lower() in ("it", "them"):
            thing.update(things[0])


def _later(main: _Part, conditions: list[_Part]) -> _Part:
    """In "from the first fall to the second", the end of the gap is another fall."""
    if len(conditions) > 1 and conditions[-1]["relation"] == "before" and "subject" not in main:
        main = conditions.pop()["pattern"]
    return conditions[0]["pattern"] | {"order": None} if main.get("order") else main


def _takes_after(pattern: _Part) -> bool:
    """As "run" does, in "run after the dog"."""
    verb = action(pattern.get("predicate", "")).phrase
    return "object" not in pattern and bool(answering(f"{verb} after", "verbs"))


def _is_noun(name: str) -> bool:
    return not (is_pronoun(name) or _is_open(name))


def _is_open(name: str) -> bool:
    return is_anything(name) or name.lower() in ANYONE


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
        if "preposition" not in link and "object" not in pattern and pattern.get("predicate"):
            pattern["object"] = link.pop("thing")  # The verb has the preposition: "got out of bed".
        link.setdefault("preposition", action(pattern.get("predicate", "")).link or "at")
    pattern["links"] = [link for link in pattern["links"] if "thing" in link]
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
