"""Joining the pieces of a fact that lasts from one chunk into the next."""

from collections.abc import Container, Sequence

from sgraph.graph import Fact, Window, in_time_order


class Ongoing:
    def __init__(self) -> None:
        self._facts: dict[tuple[str, str, str | None], Fact] = {}
        self._subjects: set[str] = set()

    def facts(self) -> list[Fact]:
        return list(self._facts.values())

    def advance(
        self, found: Sequence[Fact], due: Window, may_return: Container[str], is_last: bool
    ) -> list[Fact]:
        """Takes what a chunk says of the time that is due, and gives the facts that have ended."""

        left_s = {f.subject: f.start_s for f in in_time_order(found) if f.predicate == "leaves"}

        def is_hidden(fact: Fact) -> bool:
            """What is hidden and shows again was present all along, unless it was seen to leave."""
            has_left = left_s.get(fact.subject, -1) >= fact.end_s
            return fact.predicate == "present" and fact.subject in may_return and not has_left

        earlier, self._facts = self._facts, {}
        ended = []
        for fact in in_time_order(found):
            is_past = fact.start_s < due.start_s and fact.end_s <= due.start_s
            if is_past or (fact.start_s >= due.end_s and not is_last):
                continue
            # The chunk before has had its say on the past, but not of a subject that is new.
            start_s = max(fact.start_s, due.start_s if fact.subject in self._subjects else 0)
            end_s = fact.end_s if is_last else min(fact.end_s, due.end_s)
            fact = fact.model_copy(update={"start_s": start_s, "end_s": end_s})
            key = fact.subject, fact.predicate, fact.object
            if key in earlier and (start_s == due.start_s or fact.predicate == "present"):
                fact = _joined(earlier.pop(key), fact)
            if (end_s == due.end_s or is_hidden(fact)) and not is_last and key not in self._facts:
                self._facts[key] = fact
            else:
                ended.append(fact)
        for key, fact in earlier.items():
            if is_hidden(fact) and not is_last:
                self._facts[key] = fact
            else:
                ended.append(fact)
        self._subjects = {fact.subject for fact in found}
        return ended


def _joined(first: Fact, second: Fact) -> Fact:
    first_s, second_s = first.end_s - first.start_s, second.end_s - second.start_s
    share = second_s / (first_s + second_s or 1)
    confidence = round(first.confidence + share * (second.confidence - first.confidence), 3)
    surer = max(first, second, key=lambda fact: fact.confidence)
    return surer.model_copy(
        update={"start_s": first.start_s, "end_s": second.end_s, "confidence": confidence}
    )
