"""Small graphs for the store's tests."""

from sgraph.graph.types import Clip, Entity, Event, Fact, Graph


def fact(subject, predicate, target, start_s, end_s, **more):
    return Fact(
        subject=subject, predicate=predicate, object=target, start_s=start_s, end_s=end_s, **more
    )


def event(id, start_s, end_s, kind="fall", participants=("person_1",), evidence=(), verdict=None):
    return Event(
        id=id,
        kind=kind,
        start_s=start_s,
        end_s=end_s,
        participants=participants,
        confidence=0.9,
        evidence=evidence,
        verdict=verdict,
    )


def graph(number, facts, events=(), **clip):
    """Entities come from the facts: `cup_1` is a cup."""
    ids = dict.fromkeys(i for f in facts for i in (f.subject, f.object) if i)
    return Graph(
        clip=Clip(**{"id": f"{number:032x}", "name": f"clip{number}", "duration_s": 60} | clip),
        entities=[Entity(id=i, label=i.rsplit("_", 1)[0]) for i in ids],
        facts=facts,
        events=events,
    )


def kitchen(number=1, **clip):
    facts = [
        fact("person_1", "holding", "cup_1", 2, 6.5, confidence=0.91, phrase="a mug"),
        fact("person_1", "walking", None, 0, 42),
        fact("liquid_1", "on", "floor_1", 31, 60),
        fact("person_1", "on", "floor_1", 41, 60),
        fact("person_1", "lying", None, 43, 60),
    ]
    fall = event(f"fall-{number}", 42, 43, evidence=(facts[1], facts[4]))
    return graph(number, facts, [fall], **clip)


def versioned(number, version, size=40):
    """A graph in which every part shows the version, so that a mix of two cannot pass as one."""
    facts = [
        fact(f"person_{version}", f"v{version}", f"cup_{i % 7}", i, i + 1) for i in range(size)
    ]
    fall = event(f"fall-{number}-{version}", 1, 2, participants=(f"person_{version}",))
    return graph(number, facts, [fall], camera=str(version))
