"""A context's way to its engine. Sessions add a Spark Connect client each, which is slow to import."""

import io
import json
import pickle
import threading
import weakref
from collections import deque
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from pyspark.errors import PySparkException

from firesteel.engine import Engine
from firesteel.errors import as_from_the_jvm

if TYPE_CHECKING:
    from pyspark.accumulators import Accumulator

    from firesteel.client import Client

CHANNEL_OPTIONS = [
    ("grpc.max_send_message_length", -1),
    ("grpc.max_receive_message_length", -1),
    ("grpc.enable_retries", 0),
    ("grpc.use_local_subchannel_pool", 1),  # The next engine may have the same address.
    ("SingleThreadedUnaryStream", 1),  # Else each query starts a thread to read its results.
]
_MESSAGE_BYTES = 4 << 20


class Connection:
    def __init__(self, engine: Engine) -> None:
        import grpc  # Workers import this module, and need no gRPC.

        self.engine = engine
        self.clients: weakref.WeakSet[Client] = weakref.WeakSet()
        """Those of sessions. Any thread may call them at any time."""
        self.accumulators: dict[int, Accumulator[Any]] = {}
        self.unused_rdds: deque[int] = deque()
        """The engine is told to release these with the next call."""
        self._merging = threading.Lock()
        self._channel = grpc.insecure_channel(engine.address(), CHANNEL_OPTIONS)

    def stream(self, method: str, fields: dict[str, Any], parts: Sequence[bytes] = ()) -> Iterator[bytes]:
        """Calls a method of the service in src/connect/rdd_service.cpp. Closing the iterator cancels the call."""
        import grpc

        self.engine.address()  # Raises if it has been stopped.
        request = json.dumps({**fields, "parts": list(map(len, parts)), "release": list(drain(self.unused_rdds))})
        path = f"/firesteel.Rdds/{method}"
        if parts:
            call = self._channel.stream_stream(path)(_messages(request.encode(), parts))
        else:
            call = self._channel.unary_stream(path)(request.encode())
        try:
            yield from call
        except grpc.RpcError as error:
            self._raise(error)
        finally:
            call.cancel()

    def ask(self, method: str, fields: dict[str, Any], parts: Sequence[bytes] = ()) -> Any:
        return json.loads(b"".join(self.stream(method, fields, parts)) or "null")

    def merge_accumulators(self) -> None:
        """Adds what the tasks that have succeeded since the last call added."""
        if not self.accumulators or self.engine.is_stopped:
            return
        with self._merging:
            data = b"".join(
                [*self.stream("TakeUpdates", {}), *(client.take_updates() for client in list(self.clients))]
            )
            updates = io.BytesIO(data)
            while updates.tell() < len(data):
                for identity, term in pickle.load(updates):
                    if accumulator := self.accumulators.get(identity):
                        accumulator.add(term)

    def close(self) -> None:
        for client in list(self.clients):
            client.close()
        self._channel.close()
        self.engine.stop()

    def _raise(self, error: Exception) -> NoReturn:
        """As Apache's client turns it into one of PySpark's exceptions."""
        from firesteel.client import Client

        client = Client(self)
        try:
            client._handle_rpc_error(error)
        except PySparkException as converted:
            raise as_from_the_jvm(converted) from None
        finally:
            client.close()


def drain(queue: deque[Any]) -> Iterator[Any]:
    """Other threads may add and take at the same time."""
    try:
        while True:
            yield queue.popleft()
    except IndexError:
        return


def _messages(request: bytes, parts: Sequence[bytes]) -> Iterator[bytes]:
    yield request
    for part in parts:
        for start in range(0, len(part), _MESSAGE_BYTES):
            yield part[start : start + _MESSAGE_BYTES]
