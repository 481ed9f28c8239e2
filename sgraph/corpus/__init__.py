"""The Python API: a store of clips, and everything that can be done with it."""

from sgraph.corpus.corpus import Corpus

__all__ = ["Corpus"]
