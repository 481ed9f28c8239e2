"""Opening a store of format 1."""

import json
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from stores import neo4j_driver, neo4j_run

from sgraph import Corpus
from sgraph.graph import Graph, outline_of
from sgraph.store import open_store
from sgraph.store.engine import script
from sgraph.store.ladybug_file import LadybugFile

RECORDED = json.loads(Path(__file__).with_name("format_1.json").read_text())
GRAPHS = [Graph.model_validate(export) for export in RECORDED["exports"]]
OPEN = "import sys; from sgraph.store import open_store; open_store(sys.argv[1]).clips()"


def make_format_1(db):
    if "://" not in db:
        Path(db).mkdir()
        Path(db, "sgraph.format").write_text("1\n")
        Path(db, "sgraph.revision").write_bytes(b"1")
        # With no checkpoint, so that all of it is still in the log, as after a crash.
        with closing(LadybugFile(Path(db, "graph.lbdb"))) as file:
            for statement in script("ladybug", "format_1"):
                file.execute(statement)
            for cypher, parameters in RECORDED["writes"]:
                file.execute(cypher, **parameters)
        return
    with neo4j_driver(db) as driver:
        for kind, kinds in (("CONSTRAINT", "CONSTRAINTS"), ("INDEX", "INDEXES")):
            ours = f"SHOW {kinds} YIELD name WHERE name STARTS WITH 'sgraph_' RETURN name"
            for (name,) in driver.execute_query(ours).records:
                driver.execute_query(f"DROP {kind} {name}")
        for statement in script("neo4j", "format_1"):
            driver.execute_query(statement)
        for cypher, parameters in RECORDED["writes"]:
            driver.execute_query(cypher, parameters)


def is_format_2(db):
    if "://" in db:
        return ["sgraph_format_2"] in neo4j_run(db, "SHOW CONSTRAINTS YIELD name")
    return Path(db, "sgraph.format").read_text() == "2\n"


def check_whole(db):
    with closing(open_store(db)) as store:
        assert [store.read(clip.id) for clip in store.clips()] == GRAPHS
        for graph in GRAPHS:
            outline = store.outline(graph.clip.id)
            assert outline == outline_of(graph)
            assert store.subgraph(graph.clip.id, outline.statements).facts == graph.facts
        order = "MATCH (v:Event)-[:NEXT]->(w:Event) RETURN v.kind AS a, w.kind AS b ORDER BY a"
        looks = "MATCH (e:Entity) WHERE e.colour = 'blue' OR e.clothing = 'red coat' RETURN e.id"
        assert store.query(order).rows == [
            {"a": "door_open", "b": "fall"},
            {"a": "fall", "b": "person_on_floor"},
        ]
        assert {row["e.id"] for row in store.query(looks).rows} == {"cup_1", "person_1"}
    assert is_format_2(db)


def test_it_opens_whole_and_goes_on_working(db):
    make_format_1(db)
    with closing(open_store(db)) as store:
        store.save_rules({"a": "b"})
        store.write([GRAPHS[0]])
        store.remove(GRAPHS[0].clip.id)
        store.write([GRAPHS[0]])
        assert store.rules() == {"a": "b"}
    check_whole(db)


def test_its_facts_have_no_source_until_they_are_written_with_one(db):
    make_format_1(db)
    with closing(open_store(db)) as store:
        old = store.read(GRAPHS[1].clip.id)
        assert {fact.source for fact in old.facts} == {None}
        facts = tuple(fact.model_copy(update={"source": "probe"}) for fact in old.facts)
        store.write([old.model_copy(update={"facts": facts})])
        store.remove(GRAPHS[0].clip.id)
        new = store.read(old.clip.id)
    assert new.facts == facts
    cited = [[f in g.facts for event in g.events for f in event.evidence] for g in (old, new)]
    assert any(cited[0]) and cited[0] == cited[1]


@pytest.mark.parametrize("is_written", [False, True])
def test_a_killed_upgrade_is_done_again(db, is_written):
    """It dies inside the transaction, or once all is written but the format's number."""
    make_format_1(db)
    step = "neo4j.upgrade_clips" if is_written else "upgrade._upgrade"
    kill = f"{step} = lambda *a, f={step}: (f(*a), die()); folder.StoreFolder.mark_current = die"
    program = (
        "import os; from sgraph.store import folder, neo4j, upgrade\n"
        f"die = lambda *_: os.kill(os.getpid(), {signal.SIGTERM})\n{kill}\n{OPEN}"
    )
    assert (
        subprocess.run([sys.executable, "-c", program, db], check=False).returncode
        == -signal.SIGTERM
    )
    assert not is_format_2(db)
    check_whole(db)


def test_several_processes_can_open_it_at_once(db):
    make_format_1(db)
    processes = [subprocess.Popen([sys.executable, "-c", OPEN, db]) for _ in range(3)]
    assert [process.wait() for process in processes] == [0] * 3
    check_whole(db)


def test_a_full_disk_leaves_it_as_it_was(ladybug_db):
    resource = pytest.importorskip("resource")
    make_format_1(ladybug_db)
    with closing(LadybugFile(Path(ladybug_db, "graph.lbdb"))) as file:
        file.execute("CHECKPOINT")
    size = Path(ladybug_db, "graph.lbdb").stat().st_size
    failed = subprocess.run(
        [sys.executable, "-c", OPEN, ladybug_db],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size // 2, size // 2)),
        capture_output=True,
        check=False,
    )
    assert b"free space" in failed.stderr and not is_format_2(ladybug_db)
    check_whole(ladybug_db)


def test_its_events_gain_their_details_when_the_rules_are_applied(db):
    make_format_1(db)
    with Corpus(db) as corpus:
        corpus.apply_rules()
        roles = "MATCH (v:Event {kind: 'fall'})-[i:INVOLVES]->() RETURN i.role, v.from_posture"
        assert [tuple(row.values()) for row in corpus.cypher(roles).rows] == [("person", "walking")]


def test_its_graph_files_import_with_their_verdicts(ladybug_db, tmp_path):
    (tmp_path / "hall.json").write_text(json.dumps(RECORDED["exports"][1]))
    with Corpus(ladybug_db) as corpus:
        corpus.import_graphs(tmp_path / "hall.json")
        added = {"events": {"__all__": {"parties", "fall"}}}
        assert corpus.show("hall").model_dump(exclude=added) == GRAPHS[1].model_dump(exclude=added)
