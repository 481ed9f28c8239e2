"""Whether an answer is right, and how near an open one comes."""

import re
from collections.abc import Sequence
from statistics import fmean

from sgraph.evaluate.items import NOT_SEEN, Item

VQA_VOTES_NEEDED = 3
_ARTICLES = ("a", "an", "the")
_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DIGITS = {word: str(number) for number, word in enumerate(_NUMBERS)} | {"none": "0"}


def normalise(text: str | None) -> str:
    """After VQA's rules: no case, articles or punctuation, and digits for numbers up to ten."""
    lowered = (NOT_SEEN if text is None else text).casefold()
    joined = re.sub(r"['\u2019]|(?<=\d),(?=\d)", "", lowered)
    words = re.findall(r"\d+(?:[.:]\d+)+|[^\W_]+", joined)
    kept = [word for word in words if word not in _ARTICLES] or words
    return " ".join(_DIGITS.get(word, word) for word in kept) or lowered.strip()


def bare_answer(text: str | None) -> str | None:
    """Without what a reference answer never has: the grounds of a yes or no, and entity ids."""
    return text and re.sub(r"^(yes|no),.*| \(\S+\)", r"\1", text)


def is_correct(item: Item, choice: int | None, answer: str | None) -> bool | None:
    if not item.answers:
        return None
    if item.question.choices:
        # By text, since a data set now and then offers the right choice twice.
        return choice is not None and item.question.choices[choice] in item.answers
    return normalise(answer) in map(normalise, item.answers)


def vqa_accuracy(answer: str | None, votes: Sequence[str]) -> float:
    """Full marks when three annotators agree, averaged over leaving out each in turn."""
    given = normalise(answer)
    agrees = [normalise(vote) == given for vote in votes]
    return fmean(min(1.0, (sum(agrees) - left_out) / VQA_VOTES_NEEDED) for left_out in agrees)


def bleu(answers: Sequence[str], references: Sequence[Sequence[str]], order: int) -> float:
    """Corpus BLEU from 0 to 1, over the n-gram lengths up to `order` that the answers reach."""
    from sacrebleu.metrics.bleu import BLEU

    # sacreBLEU wants one stream for each reference, with None where a question has fewer.
    streams = [
        [normalise(given[index]) if index < len(given) else None for given in references]
        for index in range(max(map(len, references)))
    ]
    metric = BLEU(tokenize="none", max_ngram_order=order, effective_order=True)
    score = metric.corpus_score([a and normalise(a) for a in answers], streams)  # type: ignore[arg-type]
    return min(1.0, score.score / 100)


class _Words:
    """rouge-score's own tokenizer drops every letter outside a to z."""

    def tokenize(self, text: str) -> list[str]:
        return normalise(text).split()


def rouge_l(answers: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """The mean F-measure of each answer against its nearest reference."""
    from rouge_score.rouge_scorer import RougeScorer

    scorer = RougeScorer(["rougeL"], tokenizer=_Words())
    return fmean(
        scorer.score_multi(given, answer)["rougeL"].fmeasure
        for answer, given in zip(answers, references, strict=True)
    )
