"""Write the vectors of the phrases that every ingest needs, which saves ten seconds a command.

    python scripts/phrase_vectors.py

Run it when names.toml or extract/picture/phrases.toml changes. A phrase that the file lacks
is embedded when it is met, so an old file costs time and nothing else.
"""

from itertools import product

import numpy as np

from sgraph.extract.describe.probes import OPENABLE
from sgraph.extract.detect.colours import PAINTS
from sgraph.extract.picture.matching import POSES, phrase, shipped
from sgraph.language.names import names
from sgraph.models.vision.matcher import PHRASES
from sgraph.models.vision.texts import text_encoder

if __name__ == "__main__":
    phrases = [phrase(g, name) for g in ("thing", "place", "action") for name in shipped(g)]
    phrases += [phrase("action", way) for ways in POSES.values() for way in ways]
    phrases += [phrase("thing", words) for words in PAINTS]
    portable = [name for name in shipped("thing") if name not in names().fixed]
    phrases += [phrase("action", f"holding a {name}") for name in portable]
    states = product(("open", "closed"), ("door", *sorted(OPENABLE)))
    phrases += [
        phrase("thing", " ".join(words))
        for words in (*states, *product(("wet", "dry"), ("floor", "road")))
    ]
    phrases = list(dict.fromkeys(phrases))
    vectors = text_encoder().embed(phrases).astype(np.float16)
    np.savez_compressed(PHRASES, phrases=phrases, vectors=vectors)
    print(f"{len(phrases)} phrases in {PHRASES}")
