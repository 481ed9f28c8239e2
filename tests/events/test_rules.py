import re
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sgraph.errors import FormatError
from sgraph.events.matching import find_events
from sgraph.events.rules import load_rules
from sgraph.events.rules.parsing import parse_rules
from sgraph.graph import Clip, Entity, Fact, Graph

DOCS = Path(__file__).parents[2] / "docs" / "events.md"


def graph(text, clip_id="", **attributes):
    """A graph from `subject predicate [object] start end; ...`, where a label is its id."""
    facts = []
    for row in filter(str.strip, text.split(";")):
        subject, predicate, *target, start_s, end_s = row.split()
        target = target[0] if target else None
        facts.append(
            Fact(subject=subject, predicate=predicate, object=target, start_s=start_s, end_s=end_s)
        )
    ids = {name for fact in facts for name in (fact.subject, fact.object) if name} | {*attributes}
    entities = [Entity(id=i, label=i, attributes=attributes.get(i, {})) for i in sorted(ids)]
    return Graph(clip=Clip(name="c", duration_s=100, id=clip_id), entities=entities, facts=facts)


def starts(kind, text, rules=None):
    return [e.start_s for e in find_events(graph(text), rules or load_rules()) if e.kind == kind]


def rules_of(text):
    return parse_rules(text, "my.rule", {})


@pytest.mark.parametrize(
    ("text", "onsets"),
    [
        ("person standing 0 5; person lying 5.8 20", [5]),
        ("Elderly_Woman_2 Walking 0 5; Elderly_Woman_2 LYING_ON kitchen_floor 5 9", [5]),
        ("man sitting 0 5; man sitting_on chair 0 5; man lying 6 9", [5]),
        ("man lying 0 20; man on bed 0 5; man on ground 5.5 20", [5]),
        ("man lying_on bed 0 5; man lying_on_the_floor 6 20", [5]),
        ("man sitting 0 5; man sitting_on sofa 0 5; man lying 5 9; man lyingOn floor 5 9", [5]),
        ("man standing 0 5; man sitting 5 5.5; man lying 5.5 9; man on floor 0 9", [5]),
        ("man standing 0 5; man falling 5 7; man lying 7 9", [5]),
        ("man standing 0 5; man lying 5 9; man walking 12 15; man lying 16 20", [5, 15]),
        ("man standing 0 1; man standing 1 2; man lying 2 3; man lying 3 4", [2]),
        ("man standing 0 5; man sitting 5 20", []),
        ("man standing 0 5; man bending 5 7; man standing 7 9", []),
        ("man lying 0 20; man lying_on floor 0 20", []),
        ("man lying 0 5; man standing 5 9", []),
        ("man standing 0 5; man lying 9 20", []),
        ("man standing 0 5; man sitting 5 8; man lying 8 20; man on bed 5 20", []),
        ("man standing 0 5; man lying 5 20; man Lying_On Couch 6 20", []),
        ("man sitting 0 5; man sitting_on floor 0 5; man lying_on floor 5 9", []),
        ("man lying 0 5; man on bed 0 5; man standing 5 9; man on floor 5 9", []),
        ("man standing 0 5; woman lying 5 9", []),
        ("dog standing 0 5; dog lying 5 9", []),
    ],
)
def test_falls(text, onsets):
    assert starts("fall", text) == onsets


@pytest.mark.parametrize(
    ("text", "onsets"),
    [
        ("person lying_on floor 0 0", [0]),
        ("person standing 0 5; person lying 12 20; person on floor 0 20", [12]),
        ("person lying 0 20; person on bed 0 5; person on floor 9 20", [9]),
        ("person lying 3 20; person lying_on floor 3 20; person on floor 3 20", [3]),
        ("person standing 0 20; person on floor 0 20", []),
        ("person lying 0 20; person lying_on bed 0 20", []),
        ("towel lying_on floor 0 20", []),
    ],
)
def test_people_on_the_floor(text, onsets):
    assert starts("person_on_floor", text) == onsets


@pytest.mark.parametrize(
    ("text", "onsets"),
    [
        ("car touching truck 4 9; car jolted 4.2 4.2; truck jolted 4.3 4.3", [4]),
        ("car touching truck 4 9; truck moving 0 4.2; truck stopped 4.2 9", [4]),
        ("man touching car 4 5; car moving 0 9; man walking 0 4; man lying 4.5 9", [4]),
        ("car collides_with bus 4 5", [4]),
        ("car touching truck 4 5; car moving 0 9; truck moving 0 9", []),
        ("car touching truck 0 9; car stopped 0 9; truck stopped 0 9", []),
        ("car near truck 4 9; car jolted 4 4", []),
        ("man touching car 4 9; car stopped 0 9; man jolted 4 4", []),
        ("man touching bicycle 0 9; bicycle jolted 5 5", []),
    ],
)
def test_collisions(text, onsets):
    assert starts("collision", text) == onsets


def test_an_event_has_its_participants_evidence_and_weakest_confidence():
    found = graph("man standing 0 5; man holding cup 0 5; man lying 6 9")
    standing, holding, lying = found.facts
    lying = lying.model_copy(update={"confidence": 0.7})
    found = found.model_copy(update={"facts": (standing, holding, lying)})
    (event,) = find_events(found, load_rules())
    assert (event.start_s, event.end_s, event.participants) == (5, 6, ("man",))
    assert (event.confidence, event.evidence) == (0.7, (standing, lying))
    assert not find_events(found, rules_of("rule r\na: ?x lying\na.confidence >= 0.8"))


def test_ids_are_stable_and_differ_between_clips():
    text = "man standing 0 5; man lying 6 9"
    ids = [find_events(graph(text, digit * 32), load_rules())[0].id for digit in "aab"]
    assert ids[0] == ids[1] != ids[2]


@pytest.fixture
def documented(tmp_path):
    examples = re.findall(r"```rule\n(.*?)```", DOCS.read_text(encoding="utf-8"), re.DOTALL)
    (tmp_path / "site.rule").write_text("\n".join(examples), encoding="utf-8")
    return load_rules([tmp_path])


def test_the_documented_door_rule(documented):
    assert starts("door_left_open", "door open 10 40; door open 40 71", documented) == [10]
    assert starts("door_left_open", "door open 10 70; door open 75 99", documented) == []
    for attributes, count in [({"state": "Open"}, 1), ({"open": "yes"}, 1), ({"open": "no"}, 0)]:
        assert len(find_events(graph("", door=attributes), documented)) == count


def test_the_documented_crosswalk_rule(documented):
    crossing = "woman on crosswalk 3 9;"
    assert starts("crosswalk_conflict", crossing + "bus approaching woman 5 7", documented) == [5]
    assert starts("crosswalk_conflict", crossing + "bus approaching woman 10 12", documented) == []


def test_the_documented_negation(documented):
    down = "man lying_on floor 0 50;"
    assert starts("nobody_came", down + "dog near man 5 9; nurse near man 60 70", documented) == [0]
    assert starts("nobody_came", down + "nurse near man 20 30", documented) == []


def test_a_users_rule_replaces_the_shipped_one_however_the_file_was_saved(tmp_path):
    file = tmp_path / "mine.txt"
    file.write_bytes(
        "RULE Fall\r\n\r\n\t?P is $people\r\n  A : ?p  Kneeling \r\n".encode("utf-8-sig")
    )
    rules = load_rules([file])
    assert [rule.kind for rule in rules] == ["collision", "fall", "near_miss", "person_on_floor"]
    assert starts("fall", "man standing 0 5; man lying 5 9; man kneeling 9 12", rules) == [9]


@pytest.mark.parametrize(
    ("text", "line", "hint"),
    [
        ("a: ?x open", 1, "outside a rule"),
        ("# nothing", 1, "no rule"),
        ("\nrule r\nunless a: ?x open", 2, "asks for no fact"),
        ("rule r\na: door open", 2, "cannot read the fact"),
        ("rule r\na: ?x open\na lasts long", 3, "cannot read"),
        ("rule r\na: ?x open\na lasts over 1,5 s", 3, "cannot read"),
        ("rule r\na: ?x open\na overlaps b", 3, "no fact is named b"),
        ("rule r\n?y is door\na: ?x open", 2, "no fact uses"),
        ("rule r\na: ?x open ||", 2, "not a label"),
        ("rule r\na: ?x open or ajar", 2, "between alternatives"),
        ("rule r\na: ?x on ($flors)", 2, "no list"),
        ("rule r\na: ?x open\na: ?y open", 3, "same variables"),
        ("rule r\na: ?x p\nunless b: ?x q\nfrom a.start to b.end", 4, "has no time"),
        ("rule r\na: ?x p\nunless b: ?x q\nunless c: ?x r\nb before c", 5, "both are"),
        ("rule r\na: ?x caf\xe9", 2, "UTF-8"),
    ],
)
def test_a_faulty_rule_names_its_line(tmp_path, text, line, hint):
    file = tmp_path / "bad.rule"
    file.write_text(text, encoding="latin-1")
    with pytest.raises(FormatError, match=rf"bad\.rule:{line}: .*{hint}"):
        load_rules([file])


def test_a_missing_or_huge_file_or_an_empty_folder_is_an_error(tmp_path):
    (tmp_path / "huge.txt").write_text("#\n" * 2**20)
    for name, cause in (
        (".", "name a rule file"),
        ("absent.rule", "cannot read .*absent.rule"),
        ("huge.txt", "over the limit of 1 MiB"),
    ):
        with pytest.raises(FormatError, match=cause):
            load_rules([tmp_path / name])


def test_a_rule_that_pairs_everything_is_refused_and_one_tied_in_time_is_not():
    many = graph(";".join(f"e{n} p {2 * n} {2 * n + 1}" for n in range(800)))
    loose = "rule r\na: ?x p\nb: ?y p\na before b"
    with pytest.raises(FormatError, match=r"my\.rule:1: .*too many ways"):
        find_events(many, rules_of(loose))
    assert len(find_events(many, rules_of(loose + " within 1 s"))) == 799


RELATIONS = {
    "a overlaps b": lambda a, b: a[0] <= b[1] and b[0] <= a[1],
    "a during b within 1": lambda a, b: b[0] - 1 <= a[0] and a[1] <= b[1] + 1,
    "a before b within 3 s": lambda a, b: 0 <= b[0] - a[1] <= 3,
    "a after b": lambda a, b: a[0] >= b[1],
    "a.end > b.start - 2 seconds": lambda a, b: a[1] > b[0] - 2,
    "b.end < a.end + 0.1 min": lambda a, b: b[1] < a[1] + 6,
}
intervals = st.lists(st.lists(st.integers(0, 30), min_size=2, max_size=2).map(sorted), max_size=6)


@given(intervals, intervals, st.sampled_from(sorted(RELATIONS)))
def test_the_search_finds_what_trying_every_pair_finds(ones, others, relation):
    rows = [f"x{n} p {a} {b}" for n, (a, b) in enumerate(ones)]
    rows += [f"y{n} q {a} {b}" for n, (a, b) in enumerate(others)]
    pairs = {
        (f"x{n}", f"y{m}")
        for (n, one), (m, other) in product(enumerate(ones), enumerate(others))
        if RELATIONS[relation](one, other)
    }
    lonely = {(f"x{n}",) for n in range(len(ones))} - {pair[:1] for pair in pairs}
    for unless, expected in (("", pairs), ("unless", lonely)):
        rules = rules_of(f"rule r\na: ?x p\n{unless} b: ?y q\n{relation}")
        assert {e.participants for e in find_events(graph(";".join(rows)), rules)} == expected


def test_rules_and_detections_need_no_torch():
    code = (
        "import sys, sgraph.events.matching, sgraph.events.rules, sgraph.extract.facts.geometry;"
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_words_match_when_rule_and_graph_spell_them_alike():
    rules = rules_of("rule r\nheldUp: ?x picksUp (iPhone)\nheldUp lasts under 2 s")
    assert starts("r", "man picksUp iPhone 3 4", rules) == [3]
