import shutil
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from store.samples import event, fact, graph, kitchen
from stores import neo4j_run

from sgraph.errors import StoreError, UsageError
from sgraph.store import open_store


def contents(folder):
    return {p: (p.stat().st_mode, p.is_file() and p.read_bytes()) for p in Path(folder).rglob("*")}


def write(db, *graphs):
    with closing(open_store(db)) as store:
        store.write(graphs)


def test_the_default_store(tmp_path, monkeypatch):
    monkeypatch.setattr("sgraph.folders.data_folder", lambda: tmp_path / "data")
    monkeypatch.setenv("SGRAPH_DB", str(tmp_path / "named"))
    write(None, kitchen(1))
    monkeypatch.delenv("SGRAPH_DB")
    write(None, kitchen(2))
    for number, folder in ((1, "named"), (2, "data/store")):
        with closing(open_store(tmp_path / folder)) as store:
            assert store.clips() == [kitchen(number).clip]


def test_only_the_chosen_driver_is_imported(db):
    code = (
        "import sys; from sgraph.store import open_store; open_store(sys.argv[1]).clips();"
        "print(*{'ladybug', 'neo4j', 'torch'} & set(sys.modules))"
    )
    imported = subprocess.check_output([sys.executable, "-c", code, db], text=True).split()
    assert imported == ["neo4j" if "://" in db else "ladybug"]


def test_reading_creates_nothing_and_sees_the_store_come_and_go(ladybug_db):
    with closing(open_store(ladybug_db)) as store:
        assert store.clips() == store.query("MATCH (c:Clip) RETURN c").rows == []
        assert not Path(ladybug_db).exists()
        write(ladybug_db, kitchen())
        assert store.clips() == [kitchen().clip]
        shutil.rmtree(ladybug_db)
        assert store.clips() == []


def test_the_store_is_private(tmp_path):
    tmp_path.chmod(0o755)
    write(tmp_path, kitchen())
    assert {path.stat().st_mode & 0o077 for path in (tmp_path, *tmp_path.iterdir())} == {0}


@pytest.mark.parametrize("name", ["notes.txt", "notes.txt/store", "."])
def test_other_files_are_left_alone(tmp_path, name):
    (tmp_path / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(StoreError, match="--db"):
        open_store(tmp_path / name)
    assert contents(tmp_path) == before


def test_an_unwritable_place_is_refused_on_opening(tmp_path, monkeypatch):
    # Modes do not bind root, who often runs the tests.
    monkeypatch.setattr("os.access", lambda path, mode: False)
    with pytest.raises(StoreError, match="not writable"):
        open_store(tmp_path / "new")


def test_a_damaged_database_is_reported_and_kept(ladybug_db):
    write(ladybug_db, kitchen())
    database = Path(ladybug_db, "graph.lbdb")
    database.write_bytes(b"x" * 10_000)
    with closing(open_store(ladybug_db)) as store, pytest.raises(StoreError, match="backup"):
        store.clips()
    assert database.read_bytes() == b"x" * 10_000


def test_a_newer_embedded_store_is_refused_untouched(ladybug_db):
    write(ladybug_db, kitchen())
    Path(ladybug_db, "sgraph.format").write_text("3\n")
    before = contents(ladybug_db)
    with pytest.raises(StoreError, match=r"format 3.*upgrade"):
        open_store(ladybug_db)
    assert contents(ladybug_db) == before


@pytest.mark.parametrize("name", ["back\\slash", "it's [a] * 猫 $folder;"])
def test_a_removed_clip_leaves_no_text_on_disk(tmp_path, name):
    word = "zanzibar"
    secret = graph(2, [fact(word, word, None, 0, 1, phrase=word)], [event(word, 0, 1)], name=word)

    def traces():
        return [p for p, (_, data) in contents(tmp_path).items() if word.encode() in (data or b"")]

    with closing(open_store(tmp_path / name)) as store:
        store.write([kitchen(), secret])
        store.write([secret])
        assert traces()
        store.remove(secret.clip.id)
        assert not traces()
        assert store.read(kitchen().clip.id) == kitchen()


def test_a_newer_neo4j_store_is_refused(neo4j_db):
    neo4j_run(neo4j_db, "CREATE CONSTRAINT sgraph_format_3 FOR (n:Later) REQUIRE n.id IS UNIQUE")
    try:
        with pytest.raises(StoreError, match=r"format 3.*upgrade"):
            open_store(neo4j_db)
    finally:
        neo4j_run(neo4j_db, "DROP CONSTRAINT sgraph_format_3")


def test_other_data_in_neo4j_is_neither_seen_nor_changed(neo4j_db):
    theirs = (
        f"(:Clip {{id: '{kitchen().clip.id}', name: 'clip1'}})-[:HAS]->(:Event {{kind: 'fall'}})"
        "-[:INVOLVES]->(:Entity {id: 'person_1'})-[:FACT {predicate: 'x'}]->(:Entity {id: 'b'})"
    )
    neo4j_run(neo4j_db, f"CREATE {theirs}")
    with closing(open_store(neo4j_db)) as store:
        store.write([kitchen()])
        store.write([kitchen()])
        assert store.read(kitchen().clip.id) == kitchen()
        store.remove(kitchen().clip.id)
        assert store.clips() == store.events() == store.statements() == []
    assert neo4j_run(neo4j_db, f"MATCH {theirs} RETURN count(*)") == [[1]]
    assert neo4j_run(neo4j_db, "MATCH (n) RETURN count(n)") == [[4]]


@pytest.mark.parametrize("password", ["not-the-password", ""])
def test_a_wrong_or_missing_password(neo4j_db, monkeypatch, password):
    monkeypatch.setenv("NEO4J_PASSWORD", password)
    with pytest.raises(StoreError, match="NEO4J_PASSWORD") as caught:
        open_store(neo4j_db)
    assert "not-the-password" not in str(caught.value)


@pytest.mark.parametrize("scheme", ["neo4j", "bolt", "bolt+s"])
@pytest.mark.parametrize("listens", [False, True])
def test_a_dead_or_silent_server(scheme, listens, monkeypatch):
    monkeypatch.setattr("sgraph.store.neo4j.CONNECT_S", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        with pytest.raises(StoreError, match=r"cannot reach.*start the server"):
            open_store(f"{scheme}://127.0.0.1:{silent.getsockname()[1]}")


@pytest.mark.parametrize(
    "url", ["neo4j://me:hunter2@example.invalid", "http://example.invalid", "bolt://x.invalid:port"]
)
def test_a_faulty_address(url):
    with pytest.raises(UsageError) as caught:
        open_store(url)
    assert "hunter2" not in str(caught.value)
