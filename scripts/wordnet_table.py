"""Write sgraph/language/wordnet.sqlite: the part of WordNet 3.0 about what can be seen.

    python scripts/wordnet_table.py /usr/share/wordnet

The folder is WordNet's `dict`, which Debian's wordnet-base installs there.
"""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

OUT = Path(__file__).parents[1] / "sgraph/language/wordnet.sqlite"
# WordNet's files for the top nouns, animals, artefacts, the body, food, places, natural objects,
# people, plants and substances.
VISIBLE = {3, 5, 6, 8, 13, 15, 17, 18, 20, 27}
PERSON = 18
# "Staff" and "crowd" are groups, but what one sees of them is people.
GROUPS_OF_PEOPLE = {"personnel", "people", "crowd", "crew", "family", "team", "audience"}
# Later senses are rare ones, such as "cat" for a whip.
MOST_SENSES = {"noun": 4, "verb": 3}


def records(path):
    lines = path.read_text("ascii").splitlines()
    return [line.partition(" | ")[0].split() for line in lines if not line.startswith(" ")]


def read_synsets(path, part):
    """By offset: the topic file, the words that are no proper names, and the parents."""
    synsets, groups = {}, set()
    for offset, topic, _, count, *rest in records(path):
        words, pointers = rest[: 2 * int(count, 16) : 2], rest[2 * int(count, 16) + 1 :]
        parents = [pointers[i + 1] for i, symbol in enumerate(pointers) if symbol == "@"]
        common = {word.lower() for word in words if not word.istitle() and word[-1].isalpha()}
        if topic == "14" and GROUPS_OF_PEOPLE & common:
            groups.add(offset)
        if groups.intersection((offset, *parents)):
            topic = PERSON
        if common and (part == "verb" or int(topic) in VISIBLE):
            synsets[offset] = int(topic), common, parents
    return synsets


def main(folder):
    OUT.unlink(missing_ok=True)
    with closing(sqlite3.connect(OUT)) as db:
        db.executescript("""
            CREATE TABLE word(text TEXT, part TEXT, senses TEXT, PRIMARY KEY(text, part))
                WITHOUT ROWID;
            CREATE TABLE sense(id INTEGER PRIMARY KEY, topic INTEGER, parents TEXT);
        """)
        first_id = 0
        for part, most in MOST_SENSES.items():
            synsets = read_synsets(folder / f"data.{part}", part)
            ids = {offset: str(first_id + i) for i, offset in enumerate(synsets)}
            first_id += len(ids)
            for offset, (topic, _, parents) in synsets.items():
                above = " ".join(ids[parent] for parent in parents if parent in ids)
                db.execute("INSERT INTO sense VALUES (?, ?, ?)", (ids[offset], topic, above))
            for word, _, count, *rest in records(folder / f"index.{part}"):
                senses = [ids[o] for o in rest[-int(count) :] if o in ids and word in synsets[o][1]]
                if senses and word.count("_") < 3:
                    row = word.replace("_", " ").replace("-", " "), part[0], " ".join(senses[:most])
                    db.execute("INSERT OR IGNORE INTO word VALUES (?, ?, ?)", row)
        db.commit()
        db.execute("VACUUM")
    header = (folder / "data.verb").read_text("ascii").splitlines()
    licence = [line[5:].strip() if line[3] != " " else line[4:].strip() for line in header[:29]]
    OUT.with_name("wordnet-LICENSE.txt").write_text("\n".join(licence) + "\n", "ascii")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
