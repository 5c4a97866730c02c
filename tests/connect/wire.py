"""Speaks the protocol directly, for what the PySpark client never sends."""

import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import grpc
import pyarrow as pa
from pyspark.sql.connect import proto
from pyspark.sql.connect.client import DefaultChannelBuilder

SERVICE = "/spark.connect.SparkConnectService/"
ENDLESS_SQL = "SELECT sum(hash(id)) FROM range(1000000000000000)"


class Wire:
    """One session over one connection."""

    def __init__(self, url: str) -> None:
        self.channel = DefaultChannelBuilder(url, [("grpc.max_send_message_length", -1)]).toChannel()
        self.stub = proto.SparkConnectServiceStub(self.channel)
        self.session_id = str(uuid.uuid4())

    def request(self, sql: str, reattachable: bool = True) -> proto.ExecutePlanRequest:
        request = proto.ExecutePlanRequest(session_id=self.session_id, operation_id=str(uuid.uuid4()))
        request.plan.root.sql.query = sql
        request.request_options.add().reattach_options.reattachable = reattachable
        return request

    def reattach(self, request: proto.ExecutePlanRequest, last_response_id: str | None = None) -> Any:
        return self.stub.ReattachExecute(
            proto.ReattachExecuteRequest(
                session_id=self.session_id, operation_id=request.operation_id, last_response_id=last_response_id
            )
        )

    def configure(self, key: str, value: str) -> None:
        request = proto.ConfigRequest(session_id=self.session_id)
        request.operation.set.pairs.add(key=key, value=value)
        self.stub.Config(request)

    def execute_bytes(self, request: bytes) -> list[bytes]:
        return list(self.channel.unary_stream(SERVICE + "ExecutePlan")(request))

    def execute_plan_bytes(self, plan: bytes) -> list[bytes]:
        return self.execute_bytes(field(1, self.session_id.encode()) + field(3, plan))


def field_header(number: int, size: int) -> bytes:
    """What precedes a string or a message."""

    def varint(value: int) -> bytes:
        return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)

    return varint(number << 3 | 2) + varint(size)


def field(number: int, content: bytes) -> bytes:
    return field_header(number, len(content)) + content


def first_column(responses: Any) -> list[Any]:
    batches = (response.arrow_batch.data for response in responses if response.HasField("arrow_batch"))
    return [value for data in batches for value in pa.ipc.open_stream(data).read_all()[0].to_numpy().tolist()]


def refusal(call: Callable[[], object]) -> Any:
    try:
        call()
    except grpc.RpcError as error:
        return error
    raise AssertionError("the call succeeded")


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def resident_megabytes(pid: int) -> float:
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status["RssAnon"].split()[0]) / 1024


def is_idle(pid: int) -> bool:
    """Whether none of its threads wants to run, however busy the machine is."""

    def states() -> set[str]:
        time.sleep(0.01)
        return {path.read_text().rpartition(")")[2].split()[0] for path in Path(f"/proc/{pid}/task").glob("*/stat")}

    try:
        return all("R" not in states() for _ in range(5))
    except (FileNotFoundError, ProcessLookupError):  # A thread has just ended.
        return False
