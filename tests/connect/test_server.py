"""Who may connect, and what bad requests and dying clients do to the server."""

import random
import signal
import subprocess
import sys
from pathlib import Path

import grpc
import pyarrow as pa
from pyspark.sql.connect import proto

from tests.connect.wire import (
    ENDLESS_SQL,
    Wire,
    field,
    field_header,
    first_column,
    is_idle,
    refusal,
    resident_megabytes,
    wait_until,
)

MEBIBYTE = 1 << 20


def serves(wire: Wire) -> bool:
    return first_column(wire.stub.ExecutePlan(wire.request("SELECT 6 * 7", reattachable=False))) == [42]


def refused_flags(*flags: str) -> str:
    command = ["firesteel", "server", "--exit-with-stdin", *flags]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60)
    assert result.returncode != 0
    return result.stderr


def nested_limits(depth: int) -> bytes:
    """A plan that is deeper than Python's Protobuf can write."""
    parts = [proto.Relation(range={"start": 0, "end": 1, "step": 1}).SerializeToString()]
    size = len(parts[0])
    for _ in range(depth):
        for number in (proto.Limit.INPUT_FIELD_NUMBER, proto.Relation.LIMIT_FIELD_NUMBER):
            parts.append(field_header(number, size))
            size += len(parts[-1])
    return field(proto.Plan.ROOT_FIELD_NUMBER, b"".join(reversed(parts)))


def compressed(data: bytes) -> bytes:
    operation = {"data": data, "op_type": "OP_TYPE_RELATION", "compression_codec": "COMPRESSION_CODEC_ZSTD"}
    return proto.Plan(compressed_operation=operation).SerializeToString()


def test_a_token_is_needed_by_default(server) -> None:
    address, token = server.url.split("/;token=")
    assert address.startswith("sc://localhost:")
    for url in (address, f"{address}/;token={token[:-1]}", f"{address}/;token={token[::-1]}"):
        assert refusal(lambda url=url: serves(Wire(url))).code() == grpc.StatusCode.UNAUTHENTICATED
    assert serves(Wire(server.url))


def test_a_given_token_is_not_printed(start_server) -> None:
    url = start_server("--token", "sesame").url
    assert "sesame" not in url
    assert serves(Wire(f"{url}/;token=sesame"))


def test_no_auth(start_server) -> None:
    assert serves(Wire(start_server("--no-auth").url))


def test_another_address_needs_tls_and_a_token() -> None:
    address = ("--host", "0.0.0.0", "--port", "0")
    assert "TLS and a token" in refused_flags(*address)
    assert "TLS and a token" in refused_flags(*address, "--no-auth", "--tls-cert", __file__, "--tls-key", __file__)


def test_tls(start_server, tmp_path) -> None:
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    make = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=localhost"
    subprocess.run([*make.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    url = start_server("--tls-cert", str(certificate), "--tls-key", str(key), "--token", "sesame").url
    assert url.endswith("/;use_ssl=true")
    credentials = grpc.composite_channel_credentials(
        grpc.ssl_channel_credentials(certificate.read_bytes()), grpc.access_token_call_credentials("sesame")
    )
    wire = Wire(url)
    wire.stub = proto.SparkConnectServiceStub(grpc.secure_channel(url.split("/")[2], credentials))
    assert serves(wire)


def test_a_port_in_use_is_an_error(server) -> None:
    assert "CANNOT_LISTEN" in refused_flags("--port", server.url.split("/")[2].split(":")[1])


def test_a_socket_is_private_and_nothing_is_left_behind(start_server, tmp_path) -> None:
    path = tmp_path / "socket"
    server = start_server("--socket", str(path))
    assert path.stat().st_mode & 0o077 == 0
    assert "exists" in refused_flags("--socket", str(path))
    wire = Wire("sc://localhost")  # Never dialled: the stub is replaced.
    wire.stub = proto.SparkConnectServiceStub(grpc.insecure_channel(server.url))
    wire.stub.ArtifactStatus(proto.ArtifactStatusesRequest(session_id=wire.session_id, names=["files/a"]))
    wire.configure("spark.connect.progress.reportInterval", "1ms")
    stream = wire.stub.ExecutePlan(wire.request(ENDLESS_SQL))
    next(stream)
    assert any(server.temporary_folder.iterdir())

    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait(timeout=30) == 0
    assert not path.exists()
    assert not any(server.temporary_folder.iterdir())


def test_deep_and_compressed_plans_run(server) -> None:
    wire = Wire(server.url)
    assert wire.execute_plan_bytes(nested_limits(3000))
    relation = proto.Relation(sql={"query": "SELECT 5"}).SerializeToString()
    responses = wire.execute_plan_bytes(compressed(pa.compress(relation, "zstd", asbytes=True)))
    assert first_column(map(proto.ExecutePlanResponse.FromString, responses)) == [5]


def test_damaged_requests_get_errors(server, spark) -> None:
    wire = Wire(server.url)
    frame = spark.createDataFrame([(1, "a", [1.5])], "n int, s string, a array<double>")
    plan = frame.where("n > 0").groupBy("s").count()._plan.to_proto(spark.client).SerializeToString()
    randomness = random.Random(1)
    for _ in range(300):
        damaged = bytearray(plan)
        damaged[randomness.randrange(len(plan))] = randomness.randrange(256)
        try:
            wire.execute_plan_bytes(bytes(damaged))
        except grpc.RpcError as error:
            assert error.code() == grpc.StatusCode.INTERNAL
            assert "INTERNAL_ERROR" not in error.details()
    assert serves(wire)


def test_bad_requests_leave_memory_flat(start_server) -> None:
    server = start_server()
    wire = Wire(server.url)
    empty_columns = field(proto.Project.EXPRESSIONS_FIELD_NUMBER, b"") * (10 * MEBIBYTE)
    bad_plans = [
        (b"\xff" * 100, "CANNOT_PARSE"),
        (b"", "INVALID_PLAN_INPUT"),
        (nested_limits(5000), "deep"),
        (nested_limits(100_000), "deep"),
        (compressed(b"not zstd"), "CANNOT_PARSE"),
        (compressed(pa.compress(bytes(200 * MEBIBYTE), "zstd", asbytes=True)), "PLAN_SIZE_LARGER_THAN_MAX"),
        (field(1, field(proto.Relation.PROJECT_FIELD_NUMBER, empty_columns)), "PLAN_SIZE_LARGER_THAN_MAX"),
        (bytes(129 * MEBIBYTE), "larger than max"),
    ]
    assert serves(wire)
    before = resident_megabytes(server.process.pid)
    for plan, complaint in bad_plans * 2:
        assert complaint in refusal(lambda plan=plan: wire.execute_plan_bytes(plan)).details()
    assert "INVALID_HANDLE.FORMAT" in refusal(lambda: wire.execute_bytes(b"")).details()
    assert serves(wire)
    wait_until(lambda: resident_megabytes(server.process.pid) < before + 100)


def test_killed_clients_leave_the_server_serving_and_its_memory_flat(start_server) -> None:
    server = start_server("--conf", "spark.connect.execute.manager.detachedTimeout=100ms")
    assert serves(Wire(server.url))
    before = resident_megabytes(server.process.pid)
    for _ in range(2):
        crowd = [sys.executable, "-m", "tests.connect.crowd", server.url]
        subprocess.run(crowd, check=True, timeout=120, cwd=Path(__file__).parents[2])
        wait_until(lambda: is_idle(server.process.pid))
        wait_until(lambda: resident_megabytes(server.process.pid) < before + 100)
    assert serves(Wire(server.url))
