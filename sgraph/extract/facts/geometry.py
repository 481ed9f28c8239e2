"""The facts that follow from boxes and their flow."""

from sgraph.extract.facts.collisions import incident_facts
from sgraph.extract.facts.motion import motion_facts
from sgraph.extract.facts.proximity import is_busy, pair_facts
from sgraph.extract.track.identity import Tracks
from sgraph.extract.track.tracklets import tracklets
from sgraph.extract.track.trajectories import in_view_together, trajectories
from sgraph.graph import Fact


def geometry_facts(tracks: Tracks, end_s: float, aspect: float) -> list[Fact]:
    times_s = [look.time_s for look in tracks.looks]
    paths = trajectories(tracks, end_s, aspect)
    incidents = list(incident_facts(tracklets(tracks, aspect)))
    busy = is_busy(paths, len(times_s))
    facts = [fact for path in paths for fact in motion_facts(path, times_s)]
    for one, other in in_view_together(paths):
        met_s = [f.start_s for f in incidents if {f.subject, f.object} == {one.id, other.id}]
        facts += pair_facts(one, other, busy, met_s)
    return [*facts, *incidents]
