"""Finding the entities and events that a user names inside one clip."""

from sgraph.corpus.lookup import listing
from sgraph.errors import NotFoundError
from sgraph.graph import Event, Graph, Outline


def find_event(graph: Graph | Outline, name: str | None) -> Event:
    """By id or kind. Of several, the first that was not dismissed."""
    found = [e for e in graph.events if name is None or e.id == name or _same(e.kind, name)]
    if found:
        return min(found, key=lambda event: (event.verdict == "dismissed", event.start_s))
    if not graph.events:
        raise NotFoundError(
            f"{graph.clip.name} has no events; `sgraph events` lists the clips that do"
        )
    known = listing(f"{event.kind} ({event.id})" for event in graph.events)
    raise NotFoundError(f"{graph.clip.name} has no event {name!r}; it has {known}")


def find_entities(graph: Graph, name: str) -> tuple[list[str], Event | None]:
    """The entities with an id or label, or else an event's participants, and the event."""
    ids = [entity.id for entity in graph.entities if entity.id == name]
    ids = ids or [e.id for e in graph.entities if _same(e.label, name) or _same(e.id, name)]
    if ids:
        return ids, None
    if any(event.id == name or _same(event.kind, name) for event in graph.events):
        event = find_event(graph, name)
        return list(event.participants), event
    known = listing(dict.fromkeys([*(e.kind for e in graph.events), *graph.labels().values()]))
    raise NotFoundError(
        f"{graph.clip.name} has no entity or event {name!r}; it has {known or 'none'}"
    )


def _same(left: str, right: str) -> bool:
    return left.casefold().replace("_", " ") == right.casefold().replace("_", " ")
