"""Messages to and from the engine.

A task begins with START. The worker then sends any number of ROWS, and MORE whenever it wants input, which the engine
answers with ROWS or END. It ends the task with DONE or ERROR. The engine may send STOP at any time, once, when it has
had enough. So only one side ever has much to send, and neither can block the other.
"""

import enum
import os
import select
import socket
import struct


class Kind(enum.IntEnum):
    START = 0
    ROWS = 1
    END = 2
    STOP = 3
    MORE = 4
    DONE = 5
    ERROR = 6


class Stopped(BaseException):
    """The engine wants no more rows. It is no Exception, so that a user's handlers let it pass."""


_HEADER = struct.Struct("=QQ")


class Channel:
    def __init__(self, descriptor: int) -> None:
        self._socket = socket.socket(fileno=descriptor)
        self._poll = select.poll()
        self._poll.register(descriptor, select.POLLIN)

    def send(self, kind: Kind, body: bytes | memoryview = b"") -> None:
        self._socket.sendall(_HEADER.pack(kind, len(body)))
        if body:
            self._socket.sendall(body)

    def receive(self) -> tuple[Kind, list[bytearray]]:
        kind, count = _HEADER.unpack(self._read(_HEADER.size))
        sizes = memoryview(self._read(8 * count)).cast("Q")
        return Kind(kind), [self._read(size) for size in sizes]

    def has_message(self) -> bool:
        return bool(self._poll.poll(0))

    def _read(self, size: int) -> bytearray:
        buffer = bytearray(size)
        rest = memoryview(buffer)
        while rest:
            received = self._socket.recv_into(rest, 0, socket.MSG_WAITALL)
            if received == 0:
                os._exit(0)  # The engine is gone.
            rest = rest[received:]
        return buffer
