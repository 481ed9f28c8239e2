"""Time-respecting paths: there are instants t1 <= t2 <= … with each inside its fact's interval."""

import heapq
import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from itertools import accumulate, islice, repeat

from sgraph.graph.types import Fact, in_time_order, named_ids

Path = tuple[Fact, ...]


def nearest_paths(
    links: Callable[[Set[str]], Iterable[Fact]],
    sources: Set[str],
    targets: Set[str],
    max_hops: int,
    limit: int,
) -> list[Path]:
    """As `shortest_paths`, fetching outwards from both ends only until there are enough.

    `links` gives the facts that join any of some entities to another.
    """
    facts: list[Fact] = []
    found: list[Path] = []
    asked: set[str] = set()
    frontier = {*sources, *targets}
    for hops in range(2, max_hops + 2, 2):
        if frontier:
            new = [f for f in links(frontier) if f.subject not in asked and f.object not in asked]
            facts += new
            asked |= frontier
            frontier = named_ids(new) - asked
        found = shortest_paths(facts, sources, targets, min(hops, max_hops), limit)
        if len(found) == limit:
            break
    return found


def shortest_paths(
    facts: Iterable[Fact], sources: Set[str], targets: Set[str], max_hops: int, limit: int
) -> list[Path]:
    """Paths that visit no entity twice, by length and then by the time order of their facts."""
    search = _Search(facts, targets)

    def distinct() -> Iterator[Path]:
        seen = set()
        for hops in range(1, max_hops + 1):
            for ranks in search.paths(sources, hops):
                # A fact between two entities that are both source and target is found twice.
                if ranks not in seen:
                    seen.add(ranks)
                    yield tuple(search.facts[rank] for rank in ranks)

    return list(islice(distinct(), limit))


class _Link:
    """The facts between two entities, in time order."""

    def __init__(self, ranks: list[int], facts: Path) -> None:
        self.ranks = ranks
        self._starts_s = [facts[rank].start_s for rank in ranks]
        self._last_ends_s = list(accumulate((facts[rank].end_s for rank in ranks), max))

    def begun_by(self, time_s: float) -> list[int]:
        return self.ranks[: bisect_right(self._starts_s, time_s)]

    def last_crossing_s(self, deadline_s: float) -> float:
        begun = bisect_right(self._starts_s, deadline_s)
        return min(deadline_s, self._last_ends_s[begun - 1]) if begun else -math.inf


class _Search:
    """A depth-first search that only takes steps from which a target can still be reached."""

    def __init__(self, facts: Iterable[Fact], targets: Set[str]) -> None:
        self.facts = in_time_order(dict.fromkeys(facts))
        self._targets = targets
        pairs: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        for rank, fact in enumerate(self.facts):
            if fact.object is not None and fact.object != fact.subject:
                pairs[tuple(sorted((fact.subject, fact.object)))].append(rank)
        self._links: defaultdict[str, dict[str, _Link]] = defaultdict(dict)
        for (one, other), ranks in pairs.items():
            self._links[one][other] = self._links[other][one] = _Link(ranks, self.facts)

    def paths(self, sources: Set[str], hops: int) -> Iterator[tuple[int, ...]]:
        """In order. The search from a source begins only once its first step could come next."""
        deadlines_s = self._deadlines_s((), hops - 1)
        queue: list[tuple[tuple[int, ...], bool, str]] = [
            ((first[0],), False, source)
            for source in sources
            if (first := next(self._steps(source, deadlines_s, 0.0), None))
        ]
        heapq.heapify(queue)
        searches = {source: self._onward((source,), 0.0, hops) for *_, source in queue}
        while queue:
            ranks, is_path, source = heapq.heappop(queue)
            if is_path:
                yield ranks
            if following := next(searches[source], None):
                heapq.heappush(queue, (following, True, source))

    def _steps(
        self, start: str, deadlines_s: dict[str, float], now_s: float
    ) -> Iterator[tuple[int, str]]:
        steps = (
            zip(link.begun_by(deadlines_s[entity]), repeat(entity))
            for entity, link in self._links[start].items()
            if deadlines_s.get(entity, -math.inf) >= now_s
        )
        return heapq.merge(*steps)

    def _onward(
        self, visited: tuple[str, ...], now_s: float, hops: int
    ) -> Iterator[tuple[int, ...]]:
        """The ways on from the last visited entity to a target in exactly `hops` facts."""
        if hops == 0:
            yield ()
            return
        deadlines_s = self._deadlines_s(visited, hops - 1)
        for rank, entity in self._steps(visited[-1], deadlines_s, now_s):
            fact = self.facts[rank]
            if fact.end_s >= now_s:
                for rest in self._onward((*visited, entity), max(now_s, fact.start_s), hops - 1):
                    yield (rank, *rest)

    def _deadlines_s(self, visited: tuple[str, ...], hops: int) -> dict[str, float]:
        """The last time at each entity from which `hops` facts reach a target, avoiding `visited`.

        These walks may repeat an entity, but each that does holds a shorter path. Those were all
        found earlier and number under the limit, so the search meets few dead ends.
        """
        deadlines_s = {target: math.inf for target in self._targets if target not in visited}
        for _ in range(hops):
            earlier: dict[str, float] = {}
            for entity, deadline_s in deadlines_s.items():
                for other, link in self._links[entity].items():
                    crossing_s = link.last_crossing_s(deadline_s)
                    if other not in visited and crossing_s > earlier.get(other, -math.inf):
                        earlier[other] = crossing_s
            deadlines_s = earlier
        return deadlines_s
