"""Clips, search, events and queries."""

from datetime import timedelta, timezone
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, Response

from sgraph import Clip, ClipEvent, Explanation, Graph, ListedClip, Moment, Route
from sgraph.corpus.reporting import report_html
from sgraph.events.dismissed import dismissed_facts
from sgraph.graph import Verdict
from sgraph.graph.exports import FORMATS
from sgraph.graph.wording import display_names
from sgraph.store import Expected
from sgraph.web.site import TheClip, TheScope, TheSite, download

router = APIRouter()
Limit = Annotated[int, Query(ge=1, le=1000)]


@router.get("/clips", tags=["clips"])
def clips(site: TheSite, scope: TheScope) -> list[ListedClip]:
    return site.corpus.clips(scope)


@router.get("/clips/{clip}", tags=["clips"])
def show(site: TheSite, clip: TheClip) -> Graph:
    """The whole graph, as a graph file."""
    return site.corpus.show(clip.id)


@router.delete("/clips/{clip}", tags=["clips"])
def remove(site: TheSite, clip: TheClip) -> Clip:
    """Erase the graph, the caches, and an uploaded video that no other store needs."""
    site.copies.forget(clip.id)
    return site.corpus.remove(clip.id)


@router.get("/clips/{clip}/names", tags=["clips"])
def names(site: TheSite, clip: TheClip) -> dict[str, str]:
    """What to call each entity, by id."""
    return display_names(site.corpus.show(clip.id).entities)


@router.get("/clips/{clip}/dismissed", tags=["events"])
def dismissed(site: TheSite, clip: TheClip) -> list[int]:
    """The positions, in the graph's `facts`, of those that only restate a dismissed event."""
    if not any(event.verdict == "dismissed" for event in site.corpus.events(clip=clip.id)):
        return []
    graph = site.corpus.show(clip.id)
    gone = dismissed_facts(graph.facts, graph.events)
    return [position for position, fact in enumerate(graph.facts) if fact in gone]


@router.get("/clips/{clip}/export", tags=["clips"], response_class=Response)
def export(
    site: TheSite,
    clip: TheClip,
    format: Annotated[str, Query(json_schema_extra={"enum": list(FORMATS)})] = "json",
) -> Response:
    text = site.corpus.export(clip.id, format)
    return download(text, f"{clip.name}.{format}", FORMATS[format].media_type)


@router.get("/search", tags=["queries"])
def search(
    site: TheSite, text: Annotated[str, Query(max_length=2000)], scope: TheScope, limit: Limit = 10
) -> list[Moment]:
    """Moments in all clips, by their facts and keyframes, best first."""
    return site.corpus.search(text, limit=limit, scope=scope)


@router.get("/clips/{clip}/similar", tags=["queries"])
def similar(
    site: TheSite,
    clip: TheClip,
    scope: TheScope,
    time_s: float = 0,
    entity: str | None = None,
    limit: Limit = 10,
) -> list[Moment]:
    """Moments in all clips that look like this frame, or like one entity in it."""
    return site.corpus.similar(clip.id, time_s, entity=entity, limit=limit, scope=scope)


@router.get("/clips/{clip}/path", tags=["queries"])
def path(
    site: TheSite,
    clip: TheClip,
    source: str,
    target: str,
    max_hops: Annotated[int, Query(ge=1, le=8)] = 4,
    limit: Limit = 10,
) -> list[Route]:
    """Paths that run forward in time, between entities or events."""
    return site.corpus.path(clip.id, source, target, max_hops=max_hops, limit=limit)


@router.post("/cypher", tags=["queries"])
def cypher(
    site: TheSite,
    query: Annotated[str, Body()],
    max_rows: Annotated[int, Body(ge=1, le=100_000)] = 1000,
) -> dict[str, Any]:
    """One read-only query. Returns `columns`, `rows` and `truncated`."""
    return site.corpus.cypher(query, max_rows=max_rows)._asdict()


@router.get("/events", tags=["events"])
def events(
    site: TheSite, scope: TheScope, kind: str | None = None, clip: str | None = None
) -> list[ClipEvent]:
    return site.corpus.events(kind, clip=clip, scope=scope)


@router.get("/clips/{clip}/why", tags=["events"])
def why(site: TheSite, clip: TheClip, event: str | None = None, limit: Limit = 5) -> Explanation:
    """What came before an event, named by id or kind."""
    return site.corpus.why(clip.id, event, limit=limit)


@router.put("/events/{event_id}/verdict", tags=["events"])
def judge(
    site: TheSite,
    event_id: str,
    verdict: Annotated[Verdict | None, Body()] = None,
    expected: Annotated[Expected, Body(description="The verdict that you last saw.")] = "any",
) -> ClipEvent:
    """Confirm or dismiss an event, or with null, take that back. 409 if not as `expected`."""
    return site.corpus.judge(event_id, verdict, expected=expected)


@router.get("/events/{event_id}/report", tags=["events"], response_class=Response)
def report(
    site: TheSite,
    event_id: str,
    utc_offset_min: Annotated[int | None, Query(gt=-1440, lt=1440)] = None,
) -> Response:
    """One HTML page with the event's frames and chains. Its zone is by default the server's."""
    zone = None if utc_offset_min is None else timezone(timedelta(minutes=utc_offset_min))
    event = site.corpus.event(event_id)
    page = report_html(site.corpus.show(event.clip), event, zone)
    return download(page, f"event-{event_id}.html", "text/html")
