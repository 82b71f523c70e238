"""A body, read into memory within its limits. Starlette's own reading would spool a large file to disk."""

import asyncio
import json
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Any

from fastapi import HTTPException, Request
from starlette.datastructures import FormData
from starlette.formparsers import FormParser, MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

from phqlab.io.text import as_valid_json
from phqlab.server.settings import MAX_TEXT_BYTES, Settings

Fields = dict[str, Any]
"""A body's fields that hold anything, not yet checked. `audio` is always bytes, and a form's `text` too."""

MAX_JSON_BYTES = 2**20
_MAX_PARTS = 16
_JSON_PARTS = ("answers", "items", "skipped")
_PATIENCE_S = 20  # an upload holds a place in the queue, so it must keep moving
_SLOWEST_BYTES_PER_S = 16_000


async def read_fields(request: Request, settings: Settings, max_bytes: int | None = None) -> Fields:
    """Read a form or a JSON object. A browser sends an empty part for a field that is left blank."""
    limit = min(settings.max_bytes, max_bytes or settings.max_bytes)
    if is_json(request):
        fields = await _from_json(_within_limits(request, min(limit, MAX_JSON_BYTES)))
    else:
        fields = await _from_form(await _parse(request, _kind_of(request), limit))
    visits = fields.get("visits")
    for each in [fields, *(visits if isinstance(visits, list) else ())]:
        if isinstance(each, dict):
            _check_size(each)
    return fields


def is_json(request: Request) -> bool:
    """Whether the body is JSON, which is never read past `MAX_JSON_BYTES`."""
    return _kind_of(request) == "application/json"


def _kind_of(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def _check_size(fields: Fields) -> None:
    if not isinstance(fields.get("audio", b""), bytes):
        raise HTTPException(415, "JSON cannot hold a recording. Send it in a form (multipart/form-data).")
    words = (fields.get(name) or b"" for name in ("text", "answers"))
    if sum(len(each if isinstance(each, bytes) else str(each).encode()) for each in words) > MAX_TEXT_BYTES:
        raise HTTPException(413, f"The text is past the limit of {MAX_TEXT_BYTES // 1000} kB. Shorten it.")


async def _from_json(body: AsyncGenerator[bytes, None]) -> Fields:
    with suppress(ValueError, RecursionError, ClientDisconnect):
        if isinstance(fields := _decoded(b"".join([chunk async for chunk in body])), dict):
            return fields
    raise HTTPException(400, "The body is not a JSON object, or is cut short.")


def _decoded(content: bytes) -> Any:
    """Without nulls."""
    text = as_valid_json(json.loads(content))
    return json.loads(text, object_hook=lambda found: {k: v for k, v in found.items() if v is not None})


async def _from_form(form: FormData) -> Fields:
    fields: Fields = {}
    for name, part in form.multi_items():
        content = part.encode() if isinstance(part, str) else await part.read()
        if content and name in fields:
            raise HTTPException(422, "A field was sent twice. Send one answer at a time.")
        if content:
            fields[name] = content if name in ("audio", "text") else content.decode(errors="replace")
        if name in _JSON_PARTS:
            with suppress(ValueError, RecursionError):  # it is refused once its words have been heard
                fields[name] = _decoded(content)
    return fields


async def _parse(request: Request, kind: str, limit: int) -> FormData:
    body = _within_limits(request, limit)
    try:
        if kind == "multipart/form-data":
            parser = MultiPartParser(
                request.headers, body, max_files=_MAX_PARTS, max_fields=_MAX_PARTS, max_part_size=limit
            )
            parser.spool_max_size = limit + 1
            return await parser.parse()
        if kind == "application/x-www-form-urlencoded":  # what HTTP libraries send when there is no file
            longest = 3 * MAX_TEXT_BYTES + 100  # each byte may be written as %XX
            return await FormParser(
                request.headers, body, max_fields=_MAX_PARTS, max_part_size=longest
            ).parse()
    except (MultiPartException, ValueError, ClientDisconnect) as error:
        reason = getattr(error, "message", "It is damaged or cut short.")
        raise HTTPException(400, f"The form cannot be read. {reason}") from None
    raise HTTPException(415, "Send a form (multipart/form-data) or JSON (application/json).")


async def _within_limits(request: Request, limit: int) -> AsyncGenerator[bytes, None]:
    too_large = HTTPException(
        413, f"The upload is past the limit of {limit / 2**20:.3g} MB. Shorten or compress it."
    )
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    chunks, n_bytes, now_s = request.stream(), 0, asyncio.get_running_loop().time
    start_s = now_s()
    while True:
        try:
            async with asyncio.timeout_at(
                _PATIENCE_S + min(now_s(), start_s + n_bytes / _SLOWEST_BYTES_PER_S)
            ):
                chunk = await anext(chunks, None)
        except TimeoutError:
            raise HTTPException(408, "The upload stalled. Check the connection and try again.") from None
        if chunk is None:
            return
        if (n_bytes := n_bytes + len(chunk)) > limit:
            raise too_large
        yield chunk
