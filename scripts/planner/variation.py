"""New questions from the written ones, so that the tagger learns shapes and not words."""

import random
from collections import defaultdict
from itertools import groupby, pairwise

import lemminflect
from markup import Example

from sgraph.answer.planner.tags import Word, split_words
from sgraph.language.meaning import is_anything, is_person, is_pronoun
from sgraph.language.names import names

CONDITIONS = ("after", "before", "while")
VERB_FORMS = ("VBG", "VBZ", "VB", "VBD", "VBN")


def spans(words):
    return [list(run) for _, run in groupby(words, lambda word: word[1:])]


def asides(example):
    """The statements beside a question that have no part in it."""
    runs = [list(run) for _, run in groupby(example.words, lambda word: word.text in ".?!")]
    if not any(word.role for word in example.words):
        return []
    return [
        [*run, end[0]]
        for run, end in pairwise(runs)
        if end[0].text == "."
        and len(run) > 2
        and not any(w.role or w.clause != "main" for w in run)
    ]


def verb_form(text):
    first = text.lower()
    for base in lemminflect.getAllLemmas(first, "VERB").get("VERB", ()):
        for form in VERB_FORMS:
            if first in lemminflect.getInflection(base, form):
                return base, form
    return None, None


def slot_class(span, verb_pieces):
    """Spans of one class can stand for each other. None for those that must stay."""
    role, text = span[0].role, " ".join(word.text for word in span).lower()
    if role in ("S", "O", "X"):
        if is_pronoun(text) or is_anything(text) or text.startswith(("wh", "any", "some", "no")):
            return None
        return "noun", is_person(text), text.endswith("s")
    if role == "V":
        base, form = verb_form(span[0].text)
        is_noun = form == "VB" and bool(lemminflect.getAllLemmas(base, "NOUN"))
        return ("verb", form, is_noun) if form and verb_pieces == 1 else None
    if role == "D":
        return "detail", span[0].text.lower() in ("in", "with", "wearing", "on")
    return (role,) if role in ("T", "M", "P") else None


class Variation:
    def __init__(self, examples, seed):
        self.random = random.Random(seed)
        self.slots = [self._slots(example) for example in examples]
        self.examples, self.fillers, self.conditions = examples, defaultdict(list), []
        self.relatives = defaultdict(list)
        self.asides = [aside for example in examples for aside in asides(example)]
        for example, slots in zip(examples, self.slots, strict=True):
            for span, kind in slots:
                self.fillers[kind].append(span)
            last = [word for word in example.words if word.text not in "?.!"]
            tail = [word for word in last if word.clause in CONDITIONS]
            for head, run in pairwise(list(run) for _, run in groupby(last, lambda w: w.clause)):
                if run[0].clause == "that" and head[-1].role in ("S", "O", "X"):
                    self.relatives[is_person(head[-1].text)].append(run)
            opens_well = tail and tail[0].text.lower() in (*CONDITIONS, "when", "once", "as")
            if opens_well and last[-len(tail) :] == tail and example.intent != "order":
                self.conditions.append(tail)
        for name, said in names().objects.items():
            kind = "noun", is_person(name), False
            self.fillers[kind] += [[*map(Word, split_words(s))] for s in said if not is_pronoun(s)]

    @staticmethod
    def _slots(example):
        found = spans(example.words)
        pieces = [span[0].clause for span in found if span[0].role == "V"]
        return [(span, slot_class(span, pieces.count(span[0].clause))) for span in found]

    def epoch(self):
        """Each written question once, most of them changed."""
        for example, slots in zip(self.examples, self.slots, strict=True):
            words = [word for span, kind in slots for word in self._swapped(span, kind)]
            words = self._with_condition(example.intent, words)
            if words[-1].text == "?" and self.random.random() < 0.05:
                aside = self.random.choice(self.asides)
                words = self.random.choice([aside + words, words + aside])
            if self.random.random() < 0.3:
                words = [word for word in words if word.text not in "?.,!"] or words
            yield Example(example.intent, [self._mistyped(word) for word in words])

    def _swapped(self, span, kind):
        if kind is None or self.random.random() > (0.45 if kind[0] == "noun" else 0.25):
            return span
        new = self.random.choice(self.fillers[kind])
        new = [span[0]._replace(text=word.text, meaning=word.meaning) for word in new]
        takes_clause = kind[0] == "noun" and not kind[2] and not span[0].is_asked
        if takes_clause and new[0].text.islower() and self.random.random() < 0.06:
            return new + self.random.choice(self.relatives[kind[1]])
        return new

    def _with_condition(self, intent, words):
        is_simple = all(word.clause == "main" and word.text != "." for word in words)
        takes_one = intent in ("whether", "thing", "action", "count", "where", "times")
        if not (is_simple and takes_one and self.random.random() < 0.15):
            return words
        condition = self.random.choice(self.conditions)
        if self.random.random() < 0.4:
            return [*condition, Word(","), *words]
        return [*(word for word in words if word.text != "?"), *condition, Word("?")]

    def _mistyped(self, word):
        text = word.text
        if "'" in text[1:] and self.random.random() < 0.2:
            return word._replace(text=text.replace("'", ""))
        if len(text) < 4 or not text.isalpha() or self.random.random() > 0.015:
            return word
        at = self.random.randrange(1, len(text) - 1)
        middle = self.random.choice(
            [text[at + 1], text[at + 1] + text[at], text[at] * 2 + text[at + 1]]
        )
        return word._replace(text=text[:at] + middle + text[at + 2 :])
