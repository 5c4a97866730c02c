"""What crosses the sockets of the driver and of each executor. src/cluster/frames.h has the same numbers."""

import asyncio
import enum
import struct
from collections import deque
from typing import NamedTuple

HEADER = struct.Struct("=IiQ")
CALL_BYTES = 8 << 20
"""The most that one call to or from an actor carries."""


class Kind(enum.IntEnum):
    START = 0
    SETTLED = 1
    FAILED = 2
    READY = 3
    MESSAGE = 4
    LOST = 5
    DISMISS = 6


class Frame(NamedTuple):
    kind: Kind
    executor: int = 0
    body: bytes = b""

    def header(self) -> bytes:
        return HEADER.pack(self.kind, self.executor, len(self.body))

    def encode(self) -> bytes:
        return self.header() + self.body


async def read_frame(reader: asyncio.StreamReader) -> Frame | None:
    """None once the other end has closed."""
    try:
        kind, executor, size = HEADER.unpack(await reader.readexactly(HEADER.size))
        return Frame(Kind(kind), executor, await reader.readexactly(size))
    except (asyncio.IncompleteReadError, ConnectionError):
        return None


class Outbox:
    """Frames that wait for the next call to Ray. Those that arrive during one call all go with the next."""

    def __init__(self) -> None:
        self._waiting: deque[memoryview] = deque()
        self._has_any = asyncio.Event()

    def put(self, frame: Frame) -> None:
        self._waiting += map(memoryview, (frame.header(), frame.body))
        self._has_any.set()

    async def take(self) -> bytes:
        """It may end inside a frame."""
        await self._has_any.wait()
        taken = bytearray()
        while self._waiting and (room := CALL_BYTES - len(taken)):
            part = self._waiting.popleft()
            taken += part[:room]
            if len(part) > room:
                self._waiting.appendleft(part[room:])
        if not self._waiting:
            self._has_any.clear()
        return bytes(taken)
