"""Takes in a whole request, has a thread answer it, and sends the reply."""

import logging
import time
from collections.abc import Callable
from http import HTTPStatus
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIRequest
from django.http import FileResponse, StreamingHttpResponse
from granian.rsgi import RSGIReadError, Scope

from deploy import limits, problems
from deploy.http import environ, replies, sockets, streams
from deploy.http.budgets import MIN_BYTES_A_SECOND, Budget, Transfer
from deploy.http.environ import Environ
from deploy.http.threads import Threads

MB = 2**20
SMALL_BODY_BYTES = 32 * 1024  # Read in one step, into memory.
SMALL_REPLY_BYTES = 96 * 1024  # Handed over whole. The kernel's buffer takes most of it.
ASK_AGAIN_SECONDS = 30  # An upload then counts as activity, and ends if its sign-in does.

logger = logging.getLogger(__name__)


class AnsweredError(Exception):
    """Django has answered without the body, so the rest of it is not wanted."""


class Front:
    """An RSGI application around Django's WSGI one."""

    def __init__(self, django: Callable[..., Any]) -> None:
        self.django, self.has_limited_sockets = django, False
        sending, reading = settings.STALLED_BODY_SECONDS, settings.STALLED_REPLY_SECONDS
        self.threads, self.upload_thread = Threads(4), Threads(1)
        self.bodies = Budget(capacity=128 * MB, patience=sending)
        self.uploads = Budget(capacity=2048 * MB, patience=sending)
        self.contents = Budget(capacity=8 * MB, patience=reading)
        self.files = streams.Lane(threads=2, budget=Budget(capacity=128 * MB, patience=reading))
        self.exports = streams.Lane(threads=2, budget=Budget(capacity=512 * MB, patience=reading))

    async def __call__(self, scope: Scope, protocol: Any) -> None:
        request = environ.of(scope)
        if not self.has_limited_sockets:  # The listener does not exist before the first request.
            self.has_limited_sockets = True
            port, seconds = int(request["SERVER_PORT"]), settings.STALLED_REPLY_SECONDS
            sockets.limit_unread_replies(port=port, seconds=seconds)
        if "CONTENT_LENGTH" not in request and "HTTP_TRANSFER_ENCODING" not in request:
            await self._answer(request, protocol, self.threads)
            return
        with Transfer(self.bodies) as transfer, SpooledTemporaryFile(SMALL_BODY_BYTES) as body:
            try:
                await self._receive(request, protocol, body, transfer)
                body.flush()
            except AnsweredError:
                return
            except RSGIReadError:
                _refuse(request, protocol, 400, "The request’s body was cut short or malformed.")
                return
            except TimeoutError:
                _refuse(request, protocol, 408, "The request arrived too slowly. Send it again.")
                return
            except OSError:
                logger.exception("The temporary folder cannot hold a request.")
                _refuse(request, protocol, 503, "The server has no room for this. Send it again.")
                return
            request |= {"wsgi.input": body, "CONTENT_LENGTH": str(body.tell())}
            body.seek(0)
            is_upload = transfer.budget is self.uploads
            await self._answer(request, protocol, self.upload_thread if is_upload else self.threads)

    async def _receive(
        self, request: Environ, protocol: Any, body: IO[bytes], transfer: Transfer
    ) -> None:
        """Read the body into `body`. Past the ordinary limit, only if Django allows this caller."""
        size = int(request.get("CONTENT_LENGTH", 0))  # With chunks, it grows as they come.
        if 0 < size <= SMALL_BODY_BYTES:
            transfer.hold(size)
            transfer.patience += size / MIN_BYTES_A_SECOND  # Its progress cannot be seen.
            body.write(await transfer.wait(protocol.read()))
            return
        limit, ask_at = settings.MAX_BODY_BYTES, float("inf")
        reader, is_complete = protocol.reader(), False
        while True:
            if size > limit or time.monotonic() > ask_at:
                limit = await self._ask_for_limit(request, protocol, size)
                ask_at = time.monotonic() + ASK_AGAIN_SECONDS
                transfer.move_to(self.uploads)
            transfer.hold(body.tell())
            if is_complete:
                return
            piece, is_complete = await transfer.wait(reader.read())
            transfer.credit(len(piece))
            body.write(piece)
            size = max(size, body.tell())

    async def _ask_for_limit(self, request: Environ, protocol: Any, size: int) -> int:
        question: Environ = request | {"CONTENT_LENGTH": str(size), limits.BODY_AWAITED: True}
        await self._answer(question, protocol, self.threads)
        if limits.BODY_LIMIT not in question:
            raise AnsweredError
        return question[limits.BODY_LIMIT]

    async def _answer(self, request: Environ, protocol: Any, threads: Threads) -> None:
        caller = environ.caller(request)
        reply = await threads.run(self._call_django, request, protocol, caller=caller)
        if isinstance(reply, replies.Content):
            await replies.send_content(reply, protocol, self.contents)
        elif reply is not None:
            lane = self.files if isinstance(reply, FileResponse) else self.exports
            await lane.send(reply, protocol, caller=caller)

    def _call_django(
        self, request: Environ, protocol: Any
    ) -> replies.Content | StreamingHttpResponse | None:
        """Runs on a thread. Returns the reply if it is too large to hand over at once."""
        response = self.django(request, lambda status, headers: None)
        if response.streaming:
            return response
        try:
            if len(response.content) > SMALL_REPLY_BYTES:
                return replies.Content(replies.head_of(response), response.content)
            if response.status_code != HTTPStatus.CONTINUE:
                replies.send_whole(response, protocol)
            return None
        finally:
            response.close()


def _refuse(request: Environ, protocol: Any, status: int, detail: str) -> None:
    headers = {"Connection": "close", "Cache-Control": "no-store", **problems.RETRY_AFTER}
    replies.send_whole(
        problems.for_program(WSGIRequest(request), status, detail, headers), protocol
    )
