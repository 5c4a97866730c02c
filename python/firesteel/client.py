"""The Spark Connect client of one session."""

import atexit
import re
import uuid
from collections import deque
from collections.abc import Iterator
from typing import Any, NoReturn

import grpc
from pyspark.errors.exceptions.connect import SparkConnectException
from pyspark.sql.connect import proto
from pyspark.sql.connect.client import ChannelBuilder, SparkConnectClient
from pyspark.sql.connect.client.core import ConfigResult

from firesteel import threads
from firesteel.connection import CHANNEL_OPTIONS, Connection

_MAY_CHANGE_SETTINGS = re.compile(r"\b(set|reset|execute)\b", re.IGNORECASE)


class _SocketChannel(ChannelBuilder):
    """An sc:// address cannot name a Unix socket."""

    host = "localhost"
    userAgent = "firesteel"

    def __init__(self, address: str, session_id: str | None) -> None:
        super().__init__(CHANNEL_OPTIONS, {self.PARAM_SESSION_ID: session_id} if session_id else None)
        self._address = address

    def toChannel(self) -> grpc.Channel:
        return self._insecure_channel(self._address)


class Client(SparkConnectClient):
    """Leaves out what guards against a network: retries, reattachment and compression."""

    def __init__(self, connection: Connection, session_id: str | None = None) -> None:
        super().__init__(_SocketChannel(connection.engine.address(), session_id), use_reattachable_execute=False)
        atexit.unregister(self._cleanup_ml_cache)
        self.set_retry_policies([])
        self._plan_compression_threshold, self._plan_compression_algorithm = -1, "NONE"
        self._connection = connection
        self._known_settings: dict[bytes, ConfigResult] = {}
        self.unused_frames: deque[str] = deque()
        """The engine is told to release these with the next DataFrame that is bound."""

    def call(self, method: str, request: proto.ConfigRequest) -> bytes:
        """A method of Firesteel's own service, which is in src/connect/context_service.cpp."""
        try:
            response: bytes = self._channel.unary_unary(f"/firesteel.Context/{method}")(request.SerializeToString())
        except grpc.RpcError as error:
            self._handle_error(error)
        return response

    def configure(self, settings: list[tuple[str, str]]) -> None:
        """Unlike conf.set(), takes the master and static settings."""
        request = self._config_request_with_metadata()
        request.operation.set.pairs.extend(proto.KeyValue(key=key, value=text) for key, text in settings)
        try:
            self.call("ConfigureSession", request)
        finally:
            self._known_settings = {}

    def set(self, key: str, text: str) -> None:
        operation = proto.ConfigRequest.Operation()
        operation.set.pairs.add(key=key, value=text)
        self.config(operation)

    def unset(self, key: str) -> None:
        operation = proto.ConfigRequest.Operation()
        operation.unset.keys.append(key)
        self.config(operation)

    def take_updates(self) -> bytes:
        """What this session's functions have added to accumulators."""
        return self.call("TakeAccumulatorUpdates", self._config_request_with_metadata())

    def close(self) -> None:
        self._connection.clients.discard(self)
        super().close()

    def config(self, operation: proto.ConfigRequest.Operation) -> ConfigResult:
        """PySpark looks settings up for nearly every action. Only this client can change them, so it remembers them."""
        if operation.WhichOneof("op_type") in ("set", "unset") or self.is_closed:
            try:
                return super().config(operation)
            finally:
                self._known_settings = {}
        known, key = self._known_settings, operation.SerializeToString()
        if key not in known:
            known[key] = super().config(operation)
        return known[key]

    def _execute_plan_request_with_metadata(self, operation_id: str | None = None) -> proto.ExecutePlanRequest:
        request = super()._execute_plan_request_with_metadata(operation_id)
        request.operation_id = operation_id or str(uuid.uuid4())  # Ctrl-C interrupts by this id.
        request.tags.extend(threads.current.request_tags())
        return request

    def _execute_and_fetch_as_iterator(self, req: Any, *arguments: Any, **named: Any) -> Iterator[Any]:
        try:
            yield from super()._execute_and_fetch_as_iterator(req, *arguments, **named)
        finally:
            if _MAY_CHANGE_SETTINGS.search(_sql_text(req.plan.command)):
                self._known_settings = {}
        self._connection.merge_accumulators()

    def _display_server_stack_trace(self) -> bool:
        return False

    def _handle_rpc_error(self, rpc_error: grpc.RpcError) -> NoReturn:
        if rpc_error.code() == grpc.StatusCode.UNAVAILABLE:
            fate = self._connection.engine.fate()
            raise SparkConnectException(
                f"The connection to Firesteel's engine is lost: it {fate}. Call spark.stop() and make a new session."
            ) from None
        super()._handle_rpc_error(rpc_error)


def _sql_text(command: proto.Command) -> str:
    relation = command.sql_command.input
    return relation.sql.query or relation.with_relations.root.sql.query
