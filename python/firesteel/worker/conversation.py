"""What every kind of task does alike on the channel."""

import threading

from firesteel.worker.channel import Channel, Kind, Stopped


class Conversation:
    """One task's turns on the channel. A function may read its input from a thread of its own, as pipe() does."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._turn = threading.Lock()
        self._stopped = False

    def close(self) -> None:
        with self._turn:
            self._stopped = True

    def _send_rows(self, rows: bytes | memoryview) -> None:
        with self._turn:
            if not self._stopped:
                self._channel.send(Kind.ROWS, rows)
            if self._stopped or self._channel.has_message():
                self._stopped = True
                raise Stopped
