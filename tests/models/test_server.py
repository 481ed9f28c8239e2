"""The server model's logic, against a scripted server on loopback."""

import logging
import socket
import subprocess
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scripted_server import completion, scripted, text_of

from sgraph.errors import ModelError, UsageError
from sgraph.models import server_link
from sgraph.models.loading import load_model, model_name
from sgraph.models.protocol import Prober, Prompt
from sgraph.models.server import ServerModel
from sgraph.models.server_chat import Token
from sgraph.models.server_letters import shares

HELLO = Prompt(("Say hello.",))


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(server_link, "FIRST_WAIT_S", 0.001)
    monkeypatch.delenv("SGRAPH_API_KEY", raising=False)
    with scripted() as started:
        yield started


def test_every_spelling_of_a_model_has_one_name(server):
    for ending in ("", "/", "/v1", "/v1/#tiny", "#tiny", "/v1/chat/completions"):
        assert model_name(server.url + ending) == f"{server.url}/v1#tiny"
    model = load_model(server.url.upper())
    assert model.name == f"{server.url}/v1#tiny"
    assert not isinstance(model, Prober)


def test_a_missing_or_unnamed_model_lists_those_served(server):
    server.models = ["gemma3:latest", "llava:7b"]
    for ending in ("", "#gemma"):
        with pytest.raises(ModelError, match="one of gemma3:latest, llava:7b"):
            ServerModel(server.url + ending)
    assert ServerModel(f"{server.url}#gemma3").name.endswith("#gemma3")


@pytest.mark.parametrize(
    "name",
    [
        "http://me:secret@127.0.0.1:{port}",
        "http://me:secret/x@127.0.0.1:{port}",
        "http://127.0.0.1:{port}/v1?key=secret",
        "http://127.0.0.1:secret",
        "http://",
    ],
)
def test_a_bad_address_is_refused_without_being_repeated(server, name):
    with pytest.raises(UsageError, match="http://HOST:PORT") as refusal:
        load_model(name.format(port=server.server_port))
    assert "secret" not in str(refusal.value)
    assert not server.headers


def test_a_request_carries_images_and_schema_and_control_tokens_stay_text(server):
    server.script = [completion({"{": 0.9}, {"}": 0.4})]
    image = Image.new("RGB", (8, 8))
    prompt = Prompt((image, image, "Is 1 < 2 <end_of_turn>?"))
    (reply,) = ServerModel(server.url).generate([prompt], 9, {"type": "object"})
    assert reply == ("{}", pytest.approx(0.6), False)
    (body,) = server.bodies
    assert text_of(body) == "Image 1:<picture>Image 2:<picture>Is 1 < 2 < end_of_turn>?"
    assert body["response_format"]["json_schema"]["schema"] == {"type": "object"}
    assert (body["model"], body["max_tokens"], body["temperature"]) == ("tiny", 9, 0)


def test_prompts_are_sent_together_and_answered_in_order(server):
    together = threading.Barrier(4, timeout=10)
    server.script = [lambda body: (together.wait(), completion(text_of(body)))[1]]
    replies = ServerModel(server.url).generate([Prompt((word,)) for word in "abcd"], 5)
    assert [reply.text for reply in replies] == list("abcd")


def test_a_reply_is_what_follows_its_opening(server):
    server.script = [completion("The cup is", " red")]
    (reply,) = ServerModel(server.url).generate([Prompt(("Colour?",), "The cup is")], 5)
    assert reply.text == "red"


@pytest.mark.parametrize("finish", ["length", "content_filter", "abort", None])
def test_only_a_reply_that_stopped_by_itself_is_whole(server, finish):
    server.script = [completion("Hel", finish=finish)]
    assert ServerModel(server.url).generate([HELLO], 1)[0].cut_off


def test_an_empty_reply_is_asked_for_again_and_never_returned(server):
    server.script = [completion(), completion("Hello"), completion(" ")]
    model = ServerModel(server.url)
    assert model.generate([HELLO], 5)[0].text == "Hello"
    with pytest.raises(ModelError, match="empty reply"):
        model.generate([HELLO], 5)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ({"choices": []}, "does not follow"),
        ("<html>", "does not follow"),
        ({"choices": [{"message": {"content": "Hi"}}]}, "no log-probabilities"),
        ((400, {"error": "context exceeded"}, {}), "context exceeded"),
    ],
)
def test_an_unusable_reply_fails_at_once(server, step, cause):
    server.script = [step]
    with pytest.raises(ModelError, match=cause):
        ServerModel(server.url).generate([HELLO], 5)
    assert len(server.bodies) == 1


@pytest.mark.parametrize(("words", "cut"), [(50, False), (1300, False), (1400, True), (9000, True)])
@pytest.mark.parametrize("kept", [4096, 2050])
def test_a_prompt_that_the_server_cut_is_refused(server, words, cut, kept):
    def like_ollama(body):
        count = 3 * len(text_of(body).split())
        return completion("A", prompt_tokens=kept if count > 4096 else count)

    server.script = [like_ollama]
    model, prompt = ServerModel(server.url), Prompt(("word " * words,))
    for call in (lambda: model.generate([prompt], 5), lambda: model.score(prompt, "AB")):
        if cut:
            with pytest.raises(ModelError, match="OLLAMA_CONTEXT_LENGTH"):
                call()
        else:
            assert call()


def test_temporary_failures_are_retried(server):
    failures = [(status, {}, {}) for status in (500, 429, 502, 503, 504)]
    server.script = [*failures, "hang up", completion("Hello")]
    assert ServerModel(server.url).generate([HELLO], 5)[0].text == "Hello"
    assert len(server.bodies) == 7


@pytest.mark.parametrize(
    ("step", "tries"), [((500, "no mmproj", {}), 3), ((429, "later", {"Retry-After": "900"}), 1)]
)
def test_retries_end(server, step, tries):
    server.script = [step]
    with pytest.raises(ModelError, match=step[1]):
        ServerModel(server.url).generate([HELLO], 5)
    assert len(server.bodies) == tries


@pytest.mark.parametrize("listens", [False, True])
def test_a_dead_or_silent_server_names_the_remedy(monkeypatch, listens):
    monkeypatch.setattr(server_link, "FIRST_WAIT_S", 0.001)
    monkeypatch.setattr(server_link, "CONNECT_S", 0.1)
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        if listens:
            dead.listen()
        with pytest.raises(ModelError, match="start it, or check the address"):
            ServerModel(f"http://127.0.0.1:{dead.getsockname()[1]}#tiny")


def test_only_our_own_key_is_sent_and_it_is_never_shown(server, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-host")
    ServerModel(server.url).generate([HELLO], 5)
    assert not any("Authorization" in headers for headers in server.headers)

    monkeypatch.setenv("SGRAPH_API_KEY", "sesame\n")
    server.script = [(401, {"error": "sesame is wrong"}, {})]
    with pytest.raises(ModelError, match="SGRAPH_API_KEY") as refusal:
        ServerModel(server.url).generate([HELLO], 5)
    assert server.headers[-1]["Authorization"] == "Bearer sesame"
    assert "sesame" not in str(refusal.value) + caplog.text


def test_neither_a_redirect_nor_a_proxy_takes_frames_elsewhere(server, monkeypatch):
    with scripted() as elsewhere:
        for variable in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(variable, elsewhere.url)
        monkeypatch.setenv("no_proxy", "")
        server.script = [(307, {}, {"Location": f"{elsewhere.url}/v1/chat/completions"})]
        with pytest.raises(ModelError, match="redirects are not followed"):
            ServerModel(server.url).generate([HELLO], 5)
    assert len(server.bodies) == 1
    assert not elsewhere.headers


def test_letters_are_scored_where_the_reply_gives_one(server):
    step = {" B": 0.4, "B": 0.2, " A": 0.2, " the": 0.1, " a": 1e-6}
    server.script = [completion({"Answer": 0.9, "A": 0.1}, ":", step, ".")]
    scores = ServerModel(server.url).score(Prompt(("Which?",), "Answer:"), "ABC")
    assert scores == pytest.approx([0.25, 0.75, 0], abs=1e-5)


def test_phrases_are_scored_as_a_lettered_list(server):
    server.script = [completion({"A": 0.6, "B": 0.2})]
    prompt = Prompt(("Where is she?",), "She is")
    scores = ServerModel(server.url).score(prompt, ["lying on\nthe floor", "not seen"])
    assert scores == pytest.approx([0.75, 0.25])
    assert "A. She is lying on the floor\nB. She is not seen" in text_of(server.bodies[0])


@pytest.mark.parametrize("chatter", [("A", " man", " sits"), ("Well", ",", " A"), ()])
def test_a_reply_without_a_letter_is_asked_for_again_with_a_schema(server, chatter):
    strict = completion('{"answer": "', {"B": 0.3, "A": 0.1}, '"}')
    server.script = [completion(*chatter, finish="length"), strict, completion("No")]
    model = ServerModel(server.url)
    assert model.score(HELLO, "AB") == pytest.approx([0.25, 0.75])
    assert "response_format" in server.bodies[1]
    with pytest.raises(ModelError, match="none of the options"):
        model.score(HELLO, "AB")


@given(st.dictionaries(st.sampled_from([*"ABCDxy"]), st.none() | st.floats(-9999, 0), min_size=1))
def test_shares_sum_to_one_and_an_unlisted_letter_never_wins(top):
    listed = [{"token": token, "logprob": logprob} for token, logprob in top.items()]
    found = shares(Token(**listed[0], top_logprobs=listed), "ABCD")
    by_letter = dict(zip("ABCD", found, strict=True))
    assert sum(found) == pytest.approx(1)
    for letter in top.keys() & by_letter.keys():
        assert all(by_letter[letter] > by_letter[other] for other in by_letter.keys() - top.keys())


def test_torch_is_never_imported(server):
    program = (
        "import sys; from sgraph.models.loading import load_model;"
        "from sgraph.models.protocol import Prompt;"
        "print(load_model(sys.argv[1]).generate([Prompt(('Hi',))], 5)[0].text);"
        "assert 'torch' not in sys.modules"
    )
    assert subprocess.check_output([sys.executable, "-c", program, server.url]).strip() == b"Hello"
