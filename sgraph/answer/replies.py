"""The part of a fact that a question does not already say, in words."""

from sgraph.answer.inquiry import Inquiry
from sgraph.answer.retrieval import MATCH, OBJECT, PREDICATE, SUBJECT, Reading, names_predicate
from sgraph.answer.threads import Thread
from sgraph.graph import Entity
from sgraph.language.terms import KIND, kind_of, terms, words

_PLACING = frozenset(("on", "in", "at", "near", "under", "behind", "above", "in front of", "by"))
# These say where things are, which is not what anyone is doing.
_BACKGROUND = _PLACING | {"present", "touch", "approach", "wear"}


def reply(inquiry: Inquiry, reading: Reading) -> str:
    """Empty if the reading has nothing to add."""
    intent, thread = inquiry.intent, reading.thread
    if (
        "which" in intent.marks
        and intent.asks == "what"
        and inquiry.index.has_kind(intent.focus[:1])
    ):
        return _which(inquiry, reading)
    if thread.is_attribute:
        asked = names_predicate(reading, intent.focus) and not _is_named(reading, OBJECT)
        return thread.object.label if thread.object and asked and intent.asks == "what" else ""
    if intent.asks == "who":
        return _who(inquiry, reading)
    if intent.asks == "where":
        return _where(inquiry, reading)
    if "action" in intent.marks or not intent.focus:
        return _action(inquiry, reading)
    return _thing(inquiry, reading)


def is_background(thread: Thread) -> bool:
    senses = (term.senses[0] for term in terms(thread.predicate) if not term.is_person)
    return next(senses, "") in _BACKGROUND


def _which(inquiry: Inquiry, reading: Reading) -> str:
    """ "Which car" and "what colour" ask for whatever their first word stands for."""
    thread, asked = reading.thread, inquiry.intent.focus[0]
    slot = int(reading.slots[:, 0].argmax())
    if reading.slots[slot, 0] < MATCH:
        return ""
    if thread.is_attribute and thread.object and slot == PREDICATE:
        return thread.object.label
    if slot == PREDICATE or (thread.is_attribute and slot == OBJECT):
        text = thread.object.label if thread.object and slot == OBJECT else thread.predicate
        return " ".join(
            w for w in words(text) if any(kind_of(t.senses[0]) in asked.senses for t in terms(w))
        )
    entity = thread.subject if slot == SUBJECT else thread.object
    return _name(entity, inquiry) if entity else ""


def _who(inquiry: Inquiry, reading: Reading) -> str:
    ends = zip((SUBJECT, OBJECT), reading.thread.entities, strict=False)
    people = sorted(
        ((_is_named(reading, s), s, e) for s, e in ends if _is_person(e)), key=lambda p: p[:2]
    )
    if people:
        return _name(people[0][2], inquiry)
    asked = names_predicate(reading, inquiry.intent.focus) and not _is_named(reading, SUBJECT)
    return _name(reading.thread.subject, inquiry) if asked else ""


def _where(inquiry: Inquiry, reading: Reading) -> str:
    thread = reading.thread
    if not inquiry.intent.focus:
        is_place = any(kind_of(term.senses[0]) == "place" for term in terms(thread.subject.label))
        return thread.subject.label if is_place else ""
    placing = [
        term.senses[0] for term in terms(f"{thread.predicate} the") if term.senses[0] in _PLACING
    ]
    if placing and thread.object and not _is_named(reading, OBJECT):
        return f"{placing[-1]} the {_name(thread.object, inquiry)}"
    return ""


def _thing(inquiry: Inquiry, reading: Reading) -> str:
    focus, thread = inquiry.intent.focus, reading.thread
    subject, target = _is_named(reading, SUBJECT), _is_named(reading, OBJECT)
    if not names_predicate(reading, focus):
        # "What is on the table?" is not answered by who sits at it.
        placed = target and any(term.senses[0] in _PLACING for term in focus)
        return _action(inquiry, reading) if subject and not placed else ""
    if thread.object and not target:
        return _name(thread.object, inquiry)
    if not subject:
        return _name(thread.subject, inquiry)
    if thread.object:
        return _action(inquiry, reading)
    # A whole action may be one predicate, as in "holding a cup".
    said = terms(thread.predicate)
    tells = len(said) > 1 and any(t.is_thing and not t.is_person and t not in focus for t in said)
    return thread.predicate.replace("_", " ") if tells else ""


def _action(inquiry: Inquiry, reading: Reading) -> str:
    thread = reading.thread
    subject = _is_named(reading, SUBJECT)
    repeats = (
        names_predicate(reading, inquiry.intent.focus) and reading.slots[PREDICATE].max() > KIND
    )
    if subject and repeats and (thread.object is None or _is_named(reading, OBJECT)):
        return ""
    action = thread.predicate.replace("_", " ")
    if thread.object:
        action += f" the {_name(thread.object, inquiry)}"
    return action if subject else f"{_name(thread.subject, inquiry)} {action}"


def _is_named(reading: Reading, slot: int) -> bool:
    return bool(reading.slots[slot].max(initial=0) >= MATCH)


def _name(entity: Entity, inquiry: Inquiry) -> str:
    """The label, and for one of several, what tells it from the others."""
    label, traits = entity.label.replace("_", " "), entity.attributes
    if "name" in traits:
        return traits["name"]
    if inquiry.labels[entity.label] == 1:
        return label
    if _is_person(entity):
        return f"{entity.id} ({', '.join(traits.values())})" if traits else entity.id
    picked_out = "which" in inquiry.intent.marks and inquiry.intent.focus[:1] == terms(label)
    return " ".join([*traits.values(), label]) if picked_out else label


def _is_person(entity: Entity) -> bool:
    return any(term.is_person for term in terms(entity.label))
