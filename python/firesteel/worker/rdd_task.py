"""Runs an RDD's program for one partition. src/connect/python_rdd_task.cpp is the other half.

MORE names a stream, which is a partition of an input. ROWS from the worker is a block and then its target.
"""

import contextlib
import functools
import itertools
import pickle
import struct
from collections import deque
from collections.abc import Iterator

from firesteel.rdd import memory
from firesteel.rdd.programs import Program
from firesteel.worker.channel import Channel, Kind, Stopped
from firesteel.worker.conversation import Conversation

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


class _Conversation(Conversation):
    def __init__(self, channel: Channel) -> None:
        super().__init__(channel)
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
        self._send_rows(block + struct.pack("=I", target))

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
