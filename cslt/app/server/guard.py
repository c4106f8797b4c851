"""Decide who is let in, how many at once and with how much, before any route sees a request."""

import asyncio
import re
import sys
import traceback
from hmac import compare_digest

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_BODY = 25_000_000  # bytes
LONGEST_AUDIO = 300  # seconds
LONGEST_UPLOAD = 60  # seconds
MOST_WORDS = 200_000  # to flag
MOST_WORDS_WITH_ALTERNATIVES = 10_000
LONGEST_TEXT = 1_000_000  # characters, to add noise to
LONGEST_SENTENCE = 1_000  # characters, to simulate
MOST_GUESSES = 100

LOCAL_HOST = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)


def too_large(what: str, limit: int, unit: str) -> HTTPException:
    return HTTPException(413, f"{what} is over the limit of {limit:,} {unit}")


def refusal(status: int, message: str) -> JSONResponse:
    """In the shape that OpenAI's client reads."""
    headers = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}.get(status)
    return JSONResponse({"error": {"message": message.encode(errors="replace").decode()}}, status, headers)


class Guard:
    """All work is by POST. The page, the docs and the health check need no token and never wait."""

    def __init__(self, app: ASGIApp, token: str | None, is_local: bool, workers: int, queue: int) -> None:
        self._app, self._token, self._is_local = app, token, is_local
        self._places, self._workers = asyncio.Semaphore(workers + queue), asyncio.Semaphore(workers)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            self._check_source(headers := Headers(scope=scope))
            if scope["method"] != "POST":
                return await self._app(scope, receive, send)
            self._check_token(headers)
            if self._places.locked():
                raise HTTPException(503, "the server is busy; try again shortly")
            async with self._places:
                await self._work(scope, await _whole_body(Request(scope, receive)), receive, send)
        except HTTPException as error:
            await refusal(error.status_code, error.detail)(scope, receive, send)
        except ClientDisconnect:
            pass
        except Exception as error:  # the app has answered 500; the message might quote what a user said
            print(*traceback.format_tb(error.__traceback__), type(error).__name__, sep="", file=sys.stderr)

    def _check_source(self, headers: Headers) -> None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if self._is_local and not LOCAL_HOST.fullmatch(host):
            raise HTTPException(403, "this server answers only as localhost")
        if origin not in (None, f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "other sites' pages may not use this server")

    def _check_token(self, headers: Headers) -> None:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if self._token and not (scheme.lower() == "bearer" and compare_digest(given.encode(), self._token.encode())):
            raise HTTPException(401, "send the server's token, as Authorization: Bearer TOKEN")

    async def _work(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        """Run the request once a worker is free, unless its client has hung up by then."""
        hanging_up = asyncio.ensure_future(receive())
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await hanging_up

        try:
            async with self._workers:
                if not hanging_up.done():
                    await self._app(scope, replay, send)
        finally:
            hanging_up.cancel()


async def _whole_body(request: Request) -> bytes:
    body = bytearray()
    refused = too_large("the request", LARGEST_BODY, "bytes")
    if int(request.headers.get("content-length", 0)) > LARGEST_BODY:
        raise refused
    try:
        async with asyncio.timeout(LONGEST_UPLOAD):
            async for chunk in request.stream():
                body += chunk
                if len(body) > LARGEST_BODY:
                    raise refused
    except TimeoutError:
        raise HTTPException(408, f"the request did not arrive within {LONGEST_UPLOAD} s") from None
    return bytes(body)
