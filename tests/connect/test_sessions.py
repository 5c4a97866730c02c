"""Sessions, their settings and their artifacts."""

import uuid
import zlib

import grpc
import pytest
from pyspark.errors import AnalysisException, IllegalArgumentException, SparkNoSuchElementException
from pyspark.sql.connect import proto

from tests.connect.wire import Wire, refusal, wait_until


def upload(wire: Wire, name: str, data: bytes, crc: int | None = None) -> proto.AddArtifactsResponse:
    request = proto.AddArtifactsRequest(session_id=wire.session_id)
    request.batch.artifacts.add(name=name, data={"data": data, "crc": zlib.crc32(data) if crc is None else crc})
    return wire.stub.AddArtifacts(iter([request]))


def has_artifact(wire: Wire, name: str) -> bool:
    request = proto.ArtifactStatusesRequest(session_id=wire.session_id, names=[name])
    return wire.stub.ArtifactStatus(request).statuses[name].exists


def test_sessions_share_only_global_views(server, spark) -> None:
    other = server.connect()
    spark.conf.set("some.key", "mine")
    spark.range(2).createTempView("private")
    spark.range(3).createOrReplaceGlobalTempView("public")
    assert other.conf.get("some.key", None) is None
    with pytest.raises(AnalysisException, match="TABLE_OR_VIEW_NOT_FOUND"):
        other.table("private").collect()
    assert other.table("global_temp.public").count() == 3
    spark.sql("DROP VIEW global_temp.public")


def test_a_clone_starts_as_its_original_and_then_goes_its_own_way(spark) -> None:
    spark.conf.set("some.key", "before")
    spark.range(2).createTempView("numbers")
    clone = spark.cloneSession()
    spark.conf.set("some.key", "after")
    spark.range(5).createOrReplaceTempView("numbers")
    assert (clone.conf.get("some.key"), clone.table("numbers").count()) == ("before", 2)
    with pytest.raises(grpc.RpcError, match="TARGET_SESSION_ID_ALREADY_EXISTS"):
        spark.cloneSession(clone.session_id)


def test_an_idle_session_expires_with_its_files(server) -> None:
    wire = Wire(server.url)
    name = f"{uuid.uuid4()}.txt"
    upload(wire, f"files/{name}", b"text")
    (path,) = server.temporary_folder.glob(f"*/files/{name}")
    assert path.parent.parent.stat().st_mode & 0o077 == 0
    wire.configure("spark.connect.session.manager.defaultSessionTimeout", "1ms")
    wait_until(lambda: not path.parent.parent.exists())
    assert "SESSION_CLOSED" in refusal(lambda: wire.configure("a", "b")).details()


def test_a_client_notices_that_its_session_was_lost(server) -> None:
    wire = Wire(server.url)
    request = proto.InterruptRequest(session_id=wire.session_id, interrupt_type="INTERRUPT_TYPE_ALL")
    request.client_observed_server_side_session_id = wire.stub.Interrupt(request).server_side_session_id
    wire.stub.Interrupt(request)
    wire.stub.ReleaseSession(proto.ReleaseSessionRequest(session_id=wire.session_id, allow_reconnect=True))
    assert "SESSION_CHANGED" in refusal(lambda: wire.stub.Interrupt(request)).details()


def test_settings(spark) -> None:
    assert spark.conf.get("spark.sql.shuffle.partitions") == "200"
    assert spark.conf.get("spark.sql.shuffle.partitions", "7") == "7"
    spark.conf.set("spark.sql.shuffle.partitions", 3)
    spark.conf.set("spark.executor.extraJavaOptions", "-XX:+UseG1GC")
    assert spark.conf.getAll["spark.sql.shuffle.partitions"] == "3"
    spark.conf.unset("spark.sql.shuffle.partitions")
    assert spark.conf.get("spark.sql.shuffle.partitions") == "200"
    assert spark.conf.isModifiable("spark.sql.ansi.enabled")
    assert not spark.conf.isModifiable("spark.sql.warehouse.dir")
    assert not spark.conf.isModifiable("some.key")


def test_the_warehouse_has_sparks_default(server, spark) -> None:
    assert spark.conf.get("spark.sql.warehouse.dir") == f"file:{server.folder}/spark-warehouse"


def test_bad_settings(spark) -> None:
    with pytest.raises(SparkNoSuchElementException, match="SQL_CONF_NOT_FOUND"):
        spark.conf.get("some.key")
    with pytest.raises(AnalysisException, match="CANNOT_MODIFY_STATIC_CONFIG"):
        spark.conf.set("spark.sql.warehouse.dir", "elsewhere")
    with pytest.raises(IllegalArgumentException, match="INVALID_CONF_VALUE"):
        spark.conf.set("spark.sql.ansi.enabled", "perhaps")


def test_a_large_file_arrives_whole(server, spark, tmp_path) -> None:
    path = tmp_path / f"{uuid.uuid4()}.bin"
    path.write_bytes(bytes(range(251)) * 4001)
    spark.addArtifact(str(path), file=True)
    (stored,) = server.temporary_folder.glob(f"*/files/{path.name}")
    assert stored.read_bytes() == path.read_bytes()


def test_an_artifact_is_never_damaged_or_replaced(server) -> None:
    wire = Wire(server.url)
    assert not upload(wire, "files/a", b"one", crc=1).artifacts[0].is_crc_successful
    assert not has_artifact(wire, "files/a")
    for _ in range(2):
        assert upload(wire, "files/a", b"one").artifacts[0].is_crc_successful
    assert "ARTIFACT_ALREADY_EXISTS" in refusal(lambda: upload(wire, "files/a", b"two")).details()
    assert has_artifact(wire, "files/a")
    assert not has_artifact(Wire(server.url), "files/a")


@pytest.mark.parametrize("name", ["", "files", "files/", "other/a", "../a", "files/../../a", "files/a\0b", "{tmp}/a"])
def test_an_artifact_stays_in_its_folder(server, name) -> None:
    wire = Wire(server.url)
    name = name.format(tmp=server.temporary_folder)
    assert "INVALID_ARTIFACT_PATH" in refusal(lambda: upload(wire, name, b"text")).details()
    assert not has_artifact(wire, name)
    assert not (server.temporary_folder / "a").exists()
