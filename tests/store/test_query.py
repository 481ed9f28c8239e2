import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from store.samples import fact, graph, kitchen

from sgraph.errors import StoreError, UsageError
from sgraph.store.guard import check_read_only

PAGE = (Path(__file__).parents[2] / "docs/cypher.md").read_text(encoding="utf-8")
COOKBOOK = dict(re.findall(r"### (.*?)\n.*?```cypher\n(.*?)```", PAGE, re.DOTALL))


def test_the_cookbook(store):
    street = [
        fact("pedestrian_1", "on", "crosswalk_1", 3, 9),
        fact("car_1", "approaching", "crosswalk_1", 5, 7),
        fact("car_2", "approaching", "crosswalk_1", 12, 15),
    ]
    store.write([kitchen(camera="hall"), graph(2, street)])
    found = {
        title: [tuple(row.values()) for row in store.query(cypher).rows]
        for title, cypher in COOKBOOK.items()
    }
    assert found == {
        "What the corpus says most": [
            ("car", "approaching", "crosswalk", 2),
            ("liquid", "on", "floor", 1),
            ("pedestrian", "on", "crosswalk", 1),
            ("person", "holding", "cup", 1),
            ("person", "on", "floor", 1),
        ],
        "A spill before a fall": [("clip1", 31, 41, 42)],
        "A pedestrian on the crosswalk while a vehicle approaches": [
            ("clip2", "pedestrian_1", "car_1", 5)
        ],
        "Lying for over ten seconds": [("clip1", "person_1", 17)],
        "Who came after each fall": [("clip1", "person_1", None, None, None, None)],
        "Falls that await review, by camera": [("hall", 1)],
    }


def test_elements_are_plain_dicts(store):
    store.write([kitchen()])
    [row] = store.query(
        "MATCH p = (s {id: 'liquid_1'})-[f:FACT]->(o) RETURN s, f, p, {load: 'CALL x;'} AS m;"
    ).rows
    liquid = {"_label": "Entity", "attributes": "{}", "id": "liquid_1", "label": "liquid"}
    floor = liquid | {"id": "floor_1", "label": "floor"}
    on = {"_label": "FACT", "predicate": "on", "has_object": True}
    on |= {"start_s": 31, "end_s": 60, "confidence": 1}
    path = {"nodes": [liquid, floor], "relationships": [on]}
    assert row == {"s": liquid, "f": on, "p": path, "m": {"load": "CALL x;"}}


def test_values_are_json(store):
    result = store.query(
        "UNWIND [1, 2] AS i RETURN sum(i) AS n, date('2024-03-01') AS day, "
        "0.0 / 0.0 AS nan, '猫' AS t"
    )
    assert json.dumps(result.rows) == '[{"n": 3, "day": "2024-03-01", "nan": null, "t": "\\u732b"}]'


def test_the_row_limit(store):
    cypher = "UNWIND range(1, 3) AS i RETURN i"
    assert store.query(cypher, max_rows=2) == (["i"], [{"i": 1}, {"i": 2}], True)
    assert not store.query(cypher, max_rows=3).truncated
    assert store.query("MATCH (c:Clip) RETURN c.name") == (["c.name"], [], False)


def test_the_time_limit(store):
    loops = " ".join(f"UNWIND range(1, 3000) AS {name}" for name in "abcd")
    with pytest.raises(StoreError, match=r"time limit of 0\.2 s"):
        store.query(f"{loops} RETURN max(a + b * c - d)", timeout_s=0.2)
    store.write([kitchen()])


@pytest.mark.parametrize("cypher", ["MATCH (n RETURN n", "RETURN nothing", "RETURN $x"])
def test_a_faulty_query(store, cypher):
    with pytest.raises(UsageError, match=r"^the query is faulty: .+$"):
        store.query(cypher)


def test_a_refused_query_does_nothing(store, tmp_path):
    store.write([kitchen()])
    out = tmp_path / "out.csv"
    for cypher in ("MATCH (n) DETACH DELETE n", f"COPY (MATCH (c:Clip) RETURN c.name) TO '{out}'"):
        with pytest.raises(UsageError, match="refused"):
            store.query(cypher)
    assert store.read(kitchen().clip.id) == kitchen()
    assert not out.exists()


def test_the_database_itself_is_read_only(store, monkeypatch):
    monkeypatch.setattr("sgraph.store.cypher_store.check_read_only", lambda cypher: None)
    store.write([kitchen()])
    with pytest.raises(UsageError):
        store.query("MATCH (n) DETACH DELETE n")
    assert store.read(kitchen().clip.id) == kitchen()


@pytest.mark.parametrize(
    "cypher",
    [
        "",
        "// nothing",
        "CHECKPOINT",
        "EXPORT DATABASE 'out'",
        "INSTALL httpfs",
        "ATTACH 'other' AS o (dbtype lbug)",
        "match (n) set n.x = 1",
        "MATCH (n) FOREACH (x IN [1] | CREATE ())",
        "RETURN 1; RETURN 2",
        "WITH 1 AS x LOAD FROM 'a.csv' RETURN *",
        "WITH 1 AS x/**/LOAD/**/CSV FROM 'a.csv' AS r RETURN r",
        "WITH 1 AS as WITH as LOAD CSV FROM 'a.csv' AS r RETURN r",
        "WITH '\\\\' AS x LOAD FROM 'a.csv' RETURN ''",
        "WITH 1 AS x // note\rCALL db.labels() YIELD label RETURN label",
        "WITH 1 AS x \\u004cOAD CSV FROM 'a.csv' AS r RETURN r",
        "WITH 'a\\u0027 AS x CALL db.labels() YIELD label RETURN \\u0027' AS y",
        "WITH 1 AS x /* **/ ' */ LOAD FROM \"a.csv\" RETURN 1 //'",
        "RETURN 1 AS x UNION USE system RETURN 1 AS x",
        "RETURN apoc.cypher.runFirstColumnSingle('x', {})",
        "RETURN `apoc` . /* */ `version` ()",
        "RETURN `apoc.version`()",
        "RETURN 'open",
        "RETURN " + "(" * 51 + "1" + ")" * 51,
        "RETURN 1" + " " * 100_000,
    ],
    ids=lambda cypher: cypher[:40],
)
def test_the_guard_refuses(cypher):
    with pytest.raises(UsageError):
        check_read_only(cypher)


@pytest.mark.parametrize(
    "cypher",
    [
        "MATCH (n:Set {load: 'DELETE; it\\'s'}) WHERE n.call = \"create\" RETURN n.set AS merge",
        "/* LOAD */ // CALL it's\nOPTIONAL MATCH (`delete`) RETURN `delete`;  ",
        "UNWIND [1.5, .5][0..1] AS created RETURN created, duration.between(date(), date())",
        "RETURN coll.sort([2, 1])",
    ],
)
def test_the_guard_lets_names_and_strings_pass(cypher):
    assert check_read_only(cypher) is None


@given(st.lists(st.sampled_from(["'", '"', "\\", "`", "//", "/*", "*/", "\n", ";", " SET "])))
def test_a_string_hides_its_own_words_and_no_others(parts):
    literal = json.dumps("".join(parts))
    check_read_only(f"RETURN {literal}")
    with pytest.raises(UsageError, match="LOAD"):
        check_read_only(f"WITH {literal} AS x LOAD FROM {literal} RETURN x")
