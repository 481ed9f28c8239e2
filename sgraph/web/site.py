"""What the routes share, and the parameters that several take."""

from dataclasses import dataclass, field
from typing import Annotated
from urllib.parse import quote

from anyio import CapacityLimiter
from fastapi import Depends, Path, Request, Response

from sgraph import Clip, Scope
from sgraph.corpus.uploads import UploadCorpus
from sgraph.web.jobs import Jobs


@dataclass(frozen=True)
class Site:
    corpus: UploadCorpus
    model: str
    max_upload_bytes: int
    ingests: Jobs = field(default_factory=Jobs)
    copies: Jobs = field(default_factory=Jobs)
    # Slow requests queue on these, and so leave the shared threads to browsing.
    asking: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(1))
    decoding: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(3))


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


TheSite = Annotated[Site, Depends(_site)]


def _clip(site: TheSite, clip: Annotated[str, Path(description="A clip's name or id.")]) -> Clip:
    return site.corpus.clip(clip)


TheClip = Annotated[Clip, Depends(_clip)]
"""Always a stored clip: no request can name a file for the server to read."""
TheScope = Annotated[Scope, Depends(Scope)]


def download(text: str, name: str, media_type: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(text, media_type=media_type, headers={"Content-Disposition": disposition})
