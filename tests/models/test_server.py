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
from sgraph.models.loading import load_model, model_name
from sgraph.models.protocol import UNRATED, Prober, Prompt
from sgraph.models.server import link
from sgraph.models.server.chat import Token
from sgraph.models.server.letters import shares
from sgraph.models.server.model import ServerModel

HELLO = Prompt(("Say hello.",))


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(link, "FIRST_WAIT_S", 0.001)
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


def dropping_parts(body):
    """Ollama drops parts from the front until it reckons that the rest fit in 4,096 tokens."""
    words = [
        len(p["text"].split()) if "text" in p else None for p in body["messages"][0]["content"]
    ]
    while len(words) > 1 and sum(768 if count is None else count for count in words) > 4096:
        words.pop(0)
    return completion("A", prompt_tokens=sum(64 if count is None else count for count in words))


@pytest.mark.parametrize(("frames", "words"), [(6, 5), (5, 300), (20, 5)])
def test_dropped_frames_are_noticed(server, frames, words):
    server.script = [dropping_parts]
    model, image = ServerModel(server.url), Image.new("RGB", (8, 8))
    fitting = Prompt((*[image] * 5, "word " * 5))
    assert model.score(fitting, "AB") and model.score(fitting, "AB")
    assert len(server.bodies) == 3
    with pytest.raises(ModelError, match="OLLAMA_CONTEXT_LENGTH"):
        model.score(Prompt((*[image] * frames, "word " * words)), "AB")


def test_a_server_that_does_not_really_count_is_not_refused(server):
    assert ServerModel(server.url).generate([Prompt((Image.new("RGB", (8, 8)),) * 5)], 5)


def test_adjacent_texts_are_sent_as_one(server):
    image = Image.new("RGB", (8, 8))
    ServerModel(server.url).generate([Prompt(("See", image, image, "a <", "b>\n", "c"), "It")], 5)
    texts = [part.get("text") for part in server.bodies[0]["messages"][0]["content"]]
    assert texts == [
        "See\nImage 1:",
        None,
        "Image 2:",
        None,
        "a < b>\nc\nBegin your reply with: It",
    ]


THOUGHT = ("The", " options", " are", {" A": 0.9, " B": 0.1}, ",", " B", ".", *[" Hmm"] * 40)


def thinker(field):
    """A model that always thinks. Its thought goes in `field`, or stays in the content."""

    def reply(body):
        steps = ("<think>", *THOUGHT, "</think>", "\n", {"B": 0.8, "A": 0.2})
        finish = "stop" if len(steps) <= body["max_tokens"] else "length"
        response = completion(*steps[: body["max_tokens"]], finish=finish)
        message = response["choices"][0]["message"]
        if field:
            thought, _, text = message["content"].removeprefix("<think>").partition("</think>")
            message |= {field: thought, "content": text}
        return response

    return reply


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content", None])
def test_thinking_is_never_taken_for_the_answer(server, field):
    server.script = [thinker(field)]
    model = ServerModel(server.url)
    assert model.score(HELLO, "AB") == pytest.approx([0.2, 0.8])
    assert model.generate([HELLO], 5) == [("B", pytest.approx(0.8), False)]
    assert len(server.bodies) == 3


@pytest.mark.parametrize(
    "refused", [(), ("reasoning_effort",), ("reasoning_effort", "chat_template_kwargs")]
)
def test_thinking_is_turned_off_in_every_way_that_the_server_takes(server, refused):
    def reply(body):
        unknown = [key for key in refused if key in body]
        return (400, {"error": f"bad field {unknown[0]}"}, {}) if unknown else completion("Hi")

    server.script = [reply]
    assert ServerModel(server.url).generate([HELLO], 5)[0].text == "Hi"
    ways = {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}
    for key, value in ways.items():
        assert server.bodies[-1].get(key) == (None if key in refused else value)


@pytest.mark.parametrize(
    ("words", "finish"),
    [
        (("The", " options", " are", " A", ",", " B", "."), "stop"),
        (("The", " options", " are", " A", ","), "length"),
        (("A", " or", " B"), "stop"),
    ],
)
def test_letters_that_are_only_discussed_are_no_answer(server, words, finish):
    strict = completion('{"answer": "', {"C": 0.8, "A": 0.1, "B": 0.1}, '"}')
    server.script = [completion(*words, finish=finish), strict]
    assert ServerModel(server.url).score(HELLO, "ABC") == pytest.approx([0.1, 0.1, 0.8])


def test_a_server_without_probabilities_works_and_says_so(server, caplog):
    choice = {"message": {"content": "Answer: B."}, "finish_reason": "stop", "logprobs": None}
    server.script = [{"choices": [choice]}]
    model = ServerModel(server.url)
    assert model.generate([HELLO], 5) == [("Answer: B.", UNRATED, False)]
    assert model.score(HELLO, "ABC") == [0.125, 0.75, 0.125]
    assert caplog.text.count("gives no log-probabilities") == 1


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
    monkeypatch.setattr(link, "FIRST_WAIT_S", 0.001)
    monkeypatch.setattr(link, "CONNECT_S", 0.1)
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
