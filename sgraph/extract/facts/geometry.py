"""The facts that follow from boxes alone."""

from collections.abc import Iterator, Sequence

from sgraph.extract.facts.collisions import impact_facts
from sgraph.extract.facts.motion import motion_facts
from sgraph.extract.facts.proximity import pair_facts
from sgraph.extract.track.identity import Tracks
from sgraph.extract.track.trajectories import Trajectory, trajectories
from sgraph.graph import Fact
from sgraph.graph.types import in_time_order


def geometry_facts(
    tracks: Tracks, times_s: Sequence[float], end_s: float, aspect: float
) -> list[Fact]:
    """Facts in time order. `times_s` are the looks that were tracked; `aspect` is width/height."""
    paths = trajectories(tracks, times_s, end_s, aspect)
    facts = [fact for path in paths for fact in motion_facts(path, times_s)]
    facts += [fact for one, other in _in_view_together(paths) for fact in pair_facts(one, other)]
    facts += impact_facts(_in_view_together(paths))
    return list(in_time_order(facts))


def _in_view_together(paths: Sequence[Trajectory]) -> Iterator[tuple[Trajectory, Trajectory]]:
    in_view: list[Trajectory] = []
    for path in paths:
        in_view = [other for other in in_view if other.stop > path.first]
        for other in in_view:
            yield other, path
        in_view.append(path)
