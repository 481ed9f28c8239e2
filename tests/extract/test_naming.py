import pytest

from sgraph.errors import FormatError
from sgraph.language.naming import Namer, Thing
from sgraph.language.vocabulary import Vocabulary, read_vocabulary

NAMER = Namer(Vocabulary())


@pytest.mark.parametrize(
    ("phrase", "thing"),
    [
        ("a sofa", Thing("couch")),
        ("black cell phone", Thing("phone", "black")),
        ("pair of white shoes", Thing("shoe", "white")),
        ("jar of chips", Thing("jar")),
        ("plastic water bottle", Thing("bottle")),
        ("elderly woman", Thing("person")),
        ("two giraffes", Thing("giraffe")),
        ("large", None),
        ("black object", None),
        ("", None),
    ],
)
def test_things(phrase, thing):
    assert NAMER.thing(phrase) == thing


@pytest.mark.parametrize(
    ("phrase", "predicate", "thing"),
    [
        ("seated in a blue armchair", "sitting on", "chair"),
        ("was laying on the ground", "lying on", "floor"),
        ("picking up a mug", "took", "cup"),
        ("drinking from a water bottle", "drinking from", "bottle"),
        ("standing in front of a table", "near", "table"),
        ("juggles oranges", "juggling", "orange"),
        ("dancing", "dancing", None),
    ],
)
def test_actions(phrase, predicate, thing):
    action = NAMER.action(phrase)
    assert (action.predicate, action.thing and action.thing.name) == (predicate, thing)


def test_a_users_names_come_first():
    namer = Namer(
        Vocabulary(objects=("Zimmer frame, walker", "sofa"), actions=("mobilising, walking",))
    )
    assert namer.thing("a walker").name == "zimmer frame"
    assert namer.thing("the sofa").name == "sofa"
    assert namer.action("walking").predicate == "mobilising"


def test_vocabulary_files(tmp_path):
    (tmp_path / "a.toml").write_bytes(b'\xef\xbb\xbfObjects = [" walker "]\r\n')
    (tmp_path / "a.JSON").write_text('{"objects": ["walker"]}')
    assert (
        read_vocabulary(tmp_path / "a.toml")
        == read_vocabulary(tmp_path / "a.JSON")
        == Vocabulary(objects=("walker",))
    )
    for text, message in [
        ("things = ['a']", "no such field"),
        ("walker\ncane", "line 1"),
        ("", "names nothing"),
    ]:
        (tmp_path / "b.toml").write_text(text)
        with pytest.raises(FormatError, match=message):
            read_vocabulary(tmp_path / "b.toml")
