"""Keyframes in stores and graph files."""

import json
import random
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from store.samples import kitchen
from stores import ladybug_db, neo4j_db, neo4j_run  # noqa: F401

from sgraph import Corpus
from sgraph.errors import StoreError
from sgraph.graph import Keyframe, Window
from sgraph.graph.file import graph_text
from sgraph.store import cypher_store, open_store
from sgraph.store.engine import script
from sgraph.store.ladybug_file import LadybugFile


def pictured(number=1, count=40):
    rng = random.Random(number)
    keyframes = tuple(
        Keyframe(
            time_s=second,
            end_s=second + 1,
            entity="person_1" if second % 2 else None,
            embedding=rng.randbytes(768 if second != 7 else 4),
            caption=None if second % 3 else f"a café at {second}",
        )
        for second in range(count)
    )
    return kitchen(number).model_copy(update={"keyframes": keyframes})


@pytest.fixture
def store(db):
    with closing(open_store(db)) as opened:
        yield opened


def test_they_are_read_by_window_and_across_clips(store):
    one, two = pictured(1, 1200), pictured(2)
    store.write([two, one, kitchen(3)])
    assert store.read(one.clip.id, keyframes=True) == one
    assert store.read(one.clip.id) == kitchen(1)
    assert store.keyframes(one.clip.id, Window(519.5, 521.5)) == one.keyframes[519:522]

    def across(*clip_ids):
        return [(b.clip_id, k) for b in store.keyframe_blocks(*clip_ids) for k in b.keyframes()]

    assert across() == [(g.clip.id, k) for g in (one, two) for k in g.keyframes]
    assert across([two.clip.id]) == [(two.clip.id, k) for k in two.keyframes]
    assert across([]) == []
    store.write([kitchen(1)])
    store.remove(two.clip.id)
    store.write([kitchen(2)])
    assert across() == []


def test_they_outlast_verdicts_rules_and_edits_that_never_fetch_them(
    corpus, store, load, tmp_path, monkeypatch
):
    graph = pictured()
    assert load(graph_text(graph)).error is None
    (tmp_path / "own.rule").write_text("rule drinks\n  cup: ?x holding (cup)")
    with monkeypatch.context() as patch:
        patch.delattr(cypher_store, "_keyframe_blocks")
        (event,) = corpus.apply_rules(tmp_path / "own.rule")
        corpus.judge(event.id, "confirmed")
        corpus.why("clip1")
        shown = corpus.show("clip1")
    assert store.keyframes(graph.clip.id) == graph.keyframes
    load(shown.model_dump_json())
    assert store.keyframes(graph.clip.id) == graph.keyframes


def test_copies_and_exports_keep_them(corpus, store, tmp_path):
    store.write([graph := pictured()])
    corpus.copy_to(tmp_path / "copy")
    corpus.export_all(tmp_path / "all")
    (tmp_path / "one.json").write_text(corpus.export("clip1"), encoding="utf-8")
    for name in ("all", "one.json"):
        with Corpus(tmp_path / f"from-{name}") as other:
            other.import_graphs(tmp_path / name)
    for name in ("copy", "from-all", "from-one.json"):
        with closing(open_store(tmp_path / name)) as other:
            assert other.keyframes(graph.clip.id) == graph.keyframes


@pytest.mark.parametrize(
    ("change", "message"),
    [({"entity": "ghost"}, "ghost"), ({"embedding": "?"}, "base64"), ({"end_s": 0}, "before")],
)
def test_a_faulty_one_is_named(load, change, message):
    content = json.loads(graph_text(pictured()))
    content["keyframes"][2] |= change
    error = load(content).error
    assert "keyframes[2]" in error and message in error


def test_a_killed_write_keeps_the_old_ones_and_removal_leaves_no_trace(ladybug_db, tmp_path):  # noqa: F811
    old = pictured(1)
    new = kitchen(1).model_copy(update={"keyframes": pictured(2).keyframes})
    (tmp_path / "new.json").write_text(graph_text(new), encoding="utf-8")
    program = (
        "import os, sys, sgraph; from sgraph.store.ladybug_blocks import BlockFile as B\n"
        "B.commit = lambda self, commit=B.commit: (commit(self), os._exit(9))\n"
        "sgraph.Corpus(sys.argv[1]).import_graphs(sys.argv[2])"
    )
    with closing(open_store(ladybug_db)) as store:
        store.write([old, pictured(3)])
        command = [sys.executable, "-c", program, ladybug_db, tmp_path / "new.json"]
        assert subprocess.run(command, check=False).returncode == 9
        assert store.read(old.clip.id, keyframes=True) == old
        store.remove(old.clip.id)
        assert store.keyframes(kitchen(3).clip.id) == pictured(3).keyframes
    left = b"".join(path.read_bytes() for path in Path(ladybug_db).iterdir())
    assert not any(k.embedding[:32] in left for k in (*old.keyframes[8:], *new.keyframes[8:]))


def test_an_embedded_store_of_a_development_version_says_so(ladybug_db):  # noqa: F811
    with closing(open_store(ladybug_db)) as store:
        store.write([kitchen()])
        with closing(LadybugFile(Path(ladybug_db, "graph.lbdb"))) as file:
            file.execute("ALTER TABLE Clip DROP sgraph_blocks")
        with pytest.raises(StoreError, match="development versions"):
            store.write([kitchen()])


def test_a_neo4j_store_of_a_development_version_says_so(neo4j_db):  # noqa: F811
    with closing(open_store(neo4j_db)) as store:
        store.write([kitchen()])
    neo4j_run(neo4j_db, "DROP INDEX sgraph_block_clip")
    try:
        with pytest.raises(StoreError, match="development versions"):
            open_store(neo4j_db)
    finally:
        for statement in script("neo4j", "format_2"):
            neo4j_run(neo4j_db, statement)
