"""Runs an RDD's program for one partition. src/connect/python_rdd_task.cpp is the other half.

MORE names a stream, which is a partition of an input. ROWS from the worker is a block and then its target.
"""

import contextlib
import functools
import itertools
import pickle
import struct
import threading
from collections import deque
from collections.abc import Iterator

from firesteel.rdd import memory
from firesteel.rdd.programs import Program
from firesteel.worker.channel import Channel, Kind, Stopped

_load = functools.lru_cache(maxsize=1)(pickle.loads)


def run(pickled_program: bytes, split: int, channel: Channel) -> None:
    program: Program = _load(pickled_program)
    memory.begin_task(program.allowance)
    conversation = _Conversation(channel)
    try:
        with contextlib.suppress(Stopped):
            for block, target in program.encode(program.compute(split, conversation.read)):
                conversation.emit(block, target)
    finally:
        conversation.close()


class _Conversation:
    """A function may read its input from a thread of its own, as pipe() does."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._turn = threading.Lock()
        self._stopped = False
        self._stream_numbers = itertools.count()
        self._dropped: deque[int] = deque()

    def read(self, index: int, partition: int) -> Iterator[bytearray]:
        stream = next(self._stream_numbers)
        try:
            while parts := self._ask(stream, index, partition):
                yield parts.pop()
        finally:
            self._dropped.append(stream)

    def emit(self, block: bytes, target: int) -> None:
        with self._turn:
            if not self._stopped:
                self._channel.send(Kind.ROWS, block + struct.pack("=I", target))
            if self._stopped or self._channel.has_message():
                self._stopped = True
                raise Stopped

    def close(self) -> None:
        with self._turn:
            self._stopped = True

    def _ask(self, *request: int) -> list[bytearray]:
        with self._turn:
            if not self._stopped:
                numbers = [*request, *(self._dropped.popleft() for _ in range(len(self._dropped)))]
                self._channel.send(Kind.MORE, struct.pack(f"={len(numbers)}I", *numbers))
                kind, parts = self._channel.receive()
                if kind != Kind.STOP:
                    return parts
            self._stopped = True
            raise Stopped
