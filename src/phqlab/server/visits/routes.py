"""The routes of a patient's page. Its key reaches one visit, and nothing else."""

import re
import secrets
from contextlib import nullcontext
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.concurrency import run_in_threadpool

from phqlab.server.clinic.links import digest, gone
from phqlab.server.gate import VISIT, bearer
from phqlab.server.queue import Queue, bytes_to_read
from phqlab.server.schemas import body_of, checked, refusals
from phqlab.server.scorer import Given
from phqlab.server.settings import Settings
from phqlab.server.uploads import read_fields
from phqlab.server.visits import schemas
from phqlab.server.visits.visits import Visit, Visits

_KEY = re.compile(r"[A-Za-z0-9_-]{32,128}")
_SHORT_BYTES = 4_000


def _key(request: Request) -> str:
    """The page makes its own key, so that it can open its link again if the reply is lost."""
    if not _KEY.fullmatch(key := bearer(request.headers)):
        message = "Send the visit's key as the bearer token: 32 to 128 random letters, digits, - and _."
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
    return digest(key)


Key = Annotated[str, Depends(_key)]


def visit_routes(visits: Visits, queue: Queue, settings: Settings) -> APIRouter:
    """Return the routes under /visit. Each call can be repeated without harm."""
    routes = APIRouter(prefix=VISIT, responses=refusals(400, 408, 409, 410, 413, 415, 422, 503))

    def under_way(key: Key) -> Visit:
        if visit := visits.find(key):
            return visit
        raise gone()

    @routes.post("/open", openapi_extra=body_of(schemas.Opening))
    async def open_visit(request: Request, key: Key) -> schemas.State:
        """Start a visit. A link works for the first key that opens it, and for no other."""
        opening = checked(schemas.Opening, await read_fields(request, settings, _SHORT_BYTES))
        given = (opening.token or "").encode()
        if (
            opening.link is None
            and settings.token
            and not secrets.compare_digest(given, settings.token.encode())
        ):
            raise HTTPException(401, "This server needs a link from staff, or its token.")
        visit = await run_in_threadpool(visits.open, key, opening.link)
        return await queue.short.run(lambda: visits.state(visit))

    @routes.post("/consent", openapi_extra=body_of(schemas.Agreement))
    async def consent(request: Request, visit: Annotated[Visit, Depends(under_way)]) -> schemas.State:
        """Record that the person agrees to take part, and whether to their answers being collected."""
        agreement = checked(schemas.Agreement, await read_fields(request, settings, _SHORT_BYTES))
        async with visit.turn:
            return await queue.short.run(lambda: visits.agree(visit, agreement))

    @routes.post("/answers", openapi_extra=body_of(schemas.Reply))
    async def answer(request: Request, key: Key) -> schemas.State:
        """Answer or skip one question. It is taken even if the page is closed while it waits."""
        visit = visits.find(key)
        # Words that come too late still get their help, but a stranger gets no work out of the model.
        if not visit and settings.token and not await run_in_threadpool(visits.had_link, key):
            raise gone()
        async with queue.place(request):
            fields = await read_fields(request, settings)
            audio, text, prompt = fields.get("audio", b""), fields.get("text", ""), fields.get("prompt")
            typed = text.decode(errors="replace") if isinstance(text, bytes) else str(text)
            given = Given(audio, typed=typed, prompt=prompt if isinstance(prompt, str) else None)
            lane = queue.recordings if audio else queue.lane_for(bytes_to_read(fields))
            heard = await lane.run(lambda: visits.interviewer.scorer.hear([given])) if audio or typed else ()
            async with visit.turn if visit else nullcontext():
                earlier = visit.progress.heard.values() if visit else ()
                lane = queue.lane_for(bytes_to_read({"prompt": prompt}, [*earlier, *heard]))
                return await lane.run(lambda: visits.answer(visit, fields, heard, request.state))

    @routes.get("")
    async def state(visit: Annotated[Visit, Depends(under_way)]) -> schemas.State:
        """Where the visit stands."""
        return await queue.short.run(lambda: visits.state(visit))

    @routes.delete("", status_code=204)
    async def end(key: Key) -> None:
        """End the visit, and wipe its words from memory."""
        visits.end(key)

    return routes
