"""Produces a streamed reply as fast as it can, into temporary files that wait for the client."""

import asyncio
import os
import time
from collections.abc import Iterator
from contextlib import closing
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.db import close_old_connections
from django.http import StreamingHttpResponse
from django.utils import translation
from granian.rsgi import RSGIProtocolClosed

from deploy.http import replies
from deploy.http.budgets import Budget, Transfer
from deploy.http.threads import Threads

PART_BYTES, PART_SECONDS = 4 * 2**20, 0.5  # A part is sent once it reaches either.


class Lane:
    """Threads for one kind of stream, so that it never keeps other requests waiting."""

    def __init__(self, *, threads: int, budget: Budget) -> None:
        self.threads, self.budget = Threads(threads), budget

    async def send(self, response: StreamingHttpResponse, protocol: Any, *, caller: str) -> None:
        with (
            Transfer(self.budget) as transfer,
            closing(_Backlog(transfer)) as backlog,
            replies.writing(replies.head_of(response), protocol) as writer,
        ):
            job = asyncio.create_task(self.threads.run(_produce, response, backlog, caller=caller))
            job.add_done_callback(lambda job: backlog.parts.put_nowait(None))
            hang_up = asyncio.ensure_future(protocol.watch())
            hang_up.add_done_callback(lambda hang_up: backlog.close())
            try:
                while part := await backlog.parts.get():
                    with part:
                        await replies.send_file(part, writer, transfer)
                        backlog.count(-part.tell())
                if not backlog.is_wanted:
                    raise RSGIProtocolClosed
                await job  # For its error, if it had one.
            finally:
                hang_up.cancel()


class _Backlog:
    """The parts that the client has yet to take. Only the event loop changes it."""

    def __init__(self, transfer: Transfer) -> None:
        self.transfer, self.size, self.is_wanted = transfer, 0, True
        self.loop = asyncio.get_running_loop()
        self.parts: asyncio.Queue[IO[bytes] | None] = asyncio.Queue()

    def add(self, part: IO[bytes]) -> None:
        if not self.is_wanted:
            part.close()
            return
        self.count(part.seek(0, os.SEEK_END))
        part.seek(0)
        self.parts.put_nowait(part)

    def count(self, change: int) -> None:
        self.size += change
        self.transfer.hold(self.size)
        self.transfer.budget.make_room()

    def close(self) -> None:
        self.is_wanted = False
        while not self.parts.empty():
            if part := self.parts.get_nowait():
                part.close()
        self.parts.put_nowait(None)


def _produce(response: Any, backlog: _Backlog) -> None:
    """Runs on a lane's thread, which has a language and a database connection of its own."""
    close_old_connections()
    try:
        with translation.override(response.get("Content-Language")):
            chunks = iter(response)
            while backlog.is_wanted and (part := _next_part(chunks)):
                backlog.loop.call_soon_threadsafe(backlog.add, part)
    finally:
        response.close()


def _next_part(chunks: Iterator[bytes]) -> IO[bytes] | None:
    part = SpooledTemporaryFile(replies.PIECE_BYTES)  # noqa: SIM115 (the backlog closes it)
    deadline = time.monotonic() + PART_SECONDS
    for chunk in filter(None, chunks):
        part.write(chunk)
        if part.tell() >= PART_BYTES or time.monotonic() > deadline:
            break
    if not part.tell():
        part.close()
        return None
    part.flush()
    return part
