"""Pictures and video of stored clips."""

import asyncio
from typing import Annotated

from anyio.to_thread import run_sync
from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse

from sgraph import Clip, SgraphError
from sgraph.corpus import footage
from sgraph.video.playback import jpeg_at
from sgraph.web.jobs import Job
from sgraph.web.site import Site, TheClip, TheSite

router = APIRouter(tags=["footage"])
Copy = Annotated[bool, Query(alias="copy", description="Use a WebM copy, whatever the format.")]


@router.get("/clips/{clip}/poster", response_class=Response)
async def poster(site: TheSite, clip: TheClip) -> Response:
    """A small JPEG that stands for the clip."""
    picture = await run_sync(footage.poster, clip, limiter=site.decoding)
    return Response(picture, media_type="image/jpeg")


@router.get("/clips/{clip}/frame", response_class=Response)
async def frame(
    site: TheSite,
    clip: TheClip,
    time_s: Annotated[float, Query(ge=0, allow_inf_nan=False)] = 0,
    max_side: Annotated[int, Query(ge=16, le=4096)] = 320,
) -> Response:
    """The frame on show at a time, as JPEG."""
    picture = await run_sync(
        lambda: jpeg_at(footage.opened(clip), time_s, max_side), limiter=site.decoding
    )
    return Response(picture, media_type="image/jpeg")


@router.post("/clips/{clip}/playback")
def playback(site: TheSite, clip: TheClip, as_copy: Copy = False) -> Job | None:
    """Get the video ready. Returns the job that is converting it, or null once it is ready."""
    if footage.playable(clip, copy=as_copy):
        return None
    for job in site.copies.all():
        if job.id == clip.id and job.error:
            site.copies.forget(job.id)
            raise SgraphError(job.error)
    return _convert(site, clip)


@router.get("/clips/{clip}/video", response_class=FileResponse)
async def video(site: TheSite, clip: TheClip, as_copy: Copy = False) -> FileResponse:
    """The video in a form that browsers play, with ranges. Waits for any conversion."""
    while not (found := await run_sync(lambda: footage.playable(clip, copy=as_copy))):
        job = _convert(site, clip)
        await asyncio.wait([asyncio.wrap_future(job.future)])
        if job.error:
            raise SgraphError(job.error)
    return FileResponse(found.path, media_type=found.media_type)


def _convert(site: Site, clip: Clip) -> Job:
    def work(job: Job) -> str:
        job.advance(0)
        footage.make_copy(clip, lambda time_s: job.advance(time_s / (clip.duration_s or 1)))
        return clip.id

    return site.copies.start(clip.name, work, job_id=clip.id)
