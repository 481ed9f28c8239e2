import json
import os
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner
from scripted import SPILL, content

from sgraph.cli import main


def run(*arguments, code=0, **options):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)
    assert result.exit_code == code, result.output
    return result


def as_json(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options).stdout)


@pytest.fixture(autouse=True)
def graph_file(private_folders, tmp_path):
    path = tmp_path / "hall.json"
    odd = ("=1+1 [red]\x1b[2J_1", "on", "table_1", 0, 60)
    path.write_text(json.dumps(content(*SPILL, odd, name="hall")))
    run("import", path)
    return path


def test_json_has_the_documented_fields():
    assert as_json("clips")[0]["name"] == "hall"
    assert as_json("show", "hall").keys() == {"format", "clip", "entities", "facts", "events"}
    assert as_json("show", "hall") == json.loads(run("export", "hall").stdout)
    event = {"id", "clip", "kind", "start_s", "end_s", "participants", "confidence", "evidence"}
    assert as_json("events", "fall", "--clip", "hall")[0].keys() >= event
    assert as_json("why", "hall")["chains"][0].keys() == {"score", "facts"}
    assert as_json("path", "hall", "liquid", "fall")[0].keys() == {"facts"}
    assert as_json("search", "lying")[0].keys() == {
        "clip",
        "start_s",
        "end_s",
        "score",
        "evidence",
        "keyframes",
    }
    assert as_json("cypher", "MATCH (c:Clip) RETURN c.name AS name") == [{"name": "hall"}]
    answer = as_json("ask", "hall", "What is he lying on?", "--choice", "bed", "--choice", "floor")
    assert answer.keys() >= {"answer", "choice", "confidence", "mode", "evidence", "seconds"}
    assert (answer["answer"], answer["choice"]) == ("floor", 1)
    assert as_json("ask", "hall", "What is he lying on?", "--to", "0:40")["answer"] is None


def test_the_timeline_shows_bars_and_labels_as_text():
    text = run("show", "hall").stdout
    assert "! fall" in text and "\u2588" in text and "0:42.5-1:00.0" in text
    assert "[red]\\x1b" in text and "\x1b" not in text


def test_a_fall_is_told_in_words_and_fields():
    told = "from walking onto the floor; down for at least 18 s; still down when the clip ended"
    assert told in run("events").stdout and told in run("why", "hall").stdout
    (fall,) = as_json("events", "fall")
    assert (fall["fall"]["down_s"], fall["parties"][0]["role"]) == (17.5, "person")


def test_ask_prints_its_evidence_and_plan():
    text = run("ask", "hall", "What is he lying on?", "--show-plan").stdout
    assert text.startswith("Asks who or what: he lie on [What?].\nthe floor\n")
    assert "0:42.5-1:00.0  person_1 lying on floor_1" in text


def test_ask_says_why_it_cannot_tell_and_loads_no_heavy_library():
    script = (
        "import sys; from sgraph.cli import main; main(standalone_mode=False); print(*sys.modules)"
    )
    command = [sys.executable, "-c", script, "ask", "hall", "Was he singing?", "--json"]
    *printed, modules = subprocess.run(
        command, capture_output=True, text=True, check=True
    ).stdout.splitlines()
    result = json.loads("".join(printed))
    assert (result["answer"], result["reason"]) == (None, 'the graph does not record "singing"')
    assert (result["mode"], result["basis"], result["plan"]["asks"]) == ("auto", "graph", "whether")
    assert not {"torch", "transformers", "av"} & set(modules.split())


def test_ask_without_a_question_takes_many():
    text = run(
        "ask",
        "hall",
        input="When did he fall?\n\nWhat is wet? | a\nWhere is the cup? | table | bed\nquit\n",
    )
    assert "at 0:42\n" in text.stdout and "\ntable\n" in text.stdout
    assert "choices" in text.stderr


def test_verdicts():
    event_id = as_json("events", "fall")[0]["id"]
    run("dismiss", event_id)
    assert "dismissed" in run("events").stdout
    assert as_json("dismiss", event_id, "--undo")["verdict"] is None


def test_db_can_follow_any_command(graph_file, tmp_path):
    other = tmp_path / "other"
    assert as_json("clips", "--db", other) == []
    run("--db", tmp_path / "third", "import", graph_file, "--db", other)
    assert len(as_json("--db", other, "clips")) == 1
    assert all("--db" in run(command, "--help").stdout for command in main.commands)


def test_rules_are_listed_and_removed(tmp_path):
    (tmp_path / "my.rule").write_text("rule stroll\n  walk: ?who walking\n")
    assert "stroll" in run("rules", tmp_path / "my.rule").stdout
    assert run("rules", "--list").stdout == "rule stroll\n  walk: ?who walking\n"
    run("rules", "--remove", "stroll")
    assert as_json("rules", "--list") == as_json("events", "stroll") == []


@pytest.mark.parametrize(
    "command",
    [
        "export hall",
        "export hall --out file",
        "export --all folder",
        "show hall --json",
        "show hall --all",
        "report EVENT",
        "report EVENT --out file",
    ],
)
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_full_disk_is_one_line_of_error(tmp_path, command, unbuffered):
    arguments = command.replace("EVENT", as_json("events")[0]["id"]).split()
    program = (
        "import resource; from sgraph.cli import main\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600)); main()"
    )
    with (tmp_path / "stdout").open("w") as stdout:
        result = subprocess.run(
            [sys.executable, "-B", "-c", program, *arguments],
            cwd=tmp_path,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and line.startswith("Error: cannot write")
    assert not (tmp_path / "file").exists()


def test_out_writes_into_a_pipe_and_leaves_it_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    run("export", "hall", "--format", "vtt", "--out", pipe)
    assert os.read(reader, 6) == b"WEBVTT" and pipe.is_fifo()
    os.close(reader)


def test_cypher_as_csv_is_inert_and_names_its_limit():
    query = "MATCH (e:Entity) RETURN e.label AS label ORDER BY label"
    result = run("cypher", query, "--csv", "--max-rows", 2)
    assert result.stdout.splitlines()[1].startswith("'=1+1")
    assert "limit of 2 rows" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["show", "hal"], 1, "did you mean hall"),
        (["confirm", "nope"], 1, "sgraph events"),
        (["import", "missing.json"], 1, "cannot read missing.json"),
        (["ingest", "missing.mp4"], 1, "missing.mp4"),
        (["ingest", ".", "--sampling", "fps:0"], 2, "fps"),
        (["clips", "--since", "soon"], 2, "is not a time"),
        (["cypher", "MATCH (n) DELETE n"], 2, "DELETE"),
        (["export"], 2, "name one CLIP"),
    ],
)
def test_errors(arguments, code, message):
    result = run(*arguments, code=code)
    assert message in result.stderr and not result.stdout


def test_commands_that_need_no_model_never_import_torch(graph_file):
    commands = [
        ["--help"],
        ["import", str(graph_file)],
        ["clips"],
        ["show", "hall"],
        ["export", "hall"],
        ["events"],
        ["why", "hall"],
        ["path", "hall", "liquid", "fall"],
        ["search", "lying"],
        ["remove", "hall"],
    ]
    program = (
        "import sys; from sgraph.cli import main\n"
        f"for command in {commands!r}: assert not main(command, standalone_mode=False)\n"
        "assert not {'torch', 'transformers'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)


def test_every_command_writes_a_time_of_day_alike(graph_file):
    graph_file.write_text(json.dumps(content(*SPILL, recorded_at="2026-03-01T22:15:00+09:00")))
    run("import", graph_file)
    for command in (["clips"], ["show", "clip"], ["events"]):
        printed = subprocess.check_output(
            [sys.executable, "-m", "sgraph", *command],
            env=os.environ | {"TZ": "IST-5:30"},
            text=True,
        )
        assert re.search(r"2026-03-01 18:45:\d\d UTC\+05:30", printed)


@pytest.mark.parametrize("time", ["0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00"])
def test_a_clip_at_the_calendars_edge_breaks_no_listing(graph_file, time):
    graph_file.write_text(json.dumps(content(*SPILL, recorded_at=time)))
    run("import", graph_file)
    assert f"{time[:10]} {time[11:19]} UTC{time[19:]}" in run("clips").stdout
    assert "Fall" in run("report", as_json("events", "fall", "--clip", "clip")[0]["id"]).stdout
    assert "clip" in run("events").stdout
