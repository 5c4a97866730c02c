"""The short test of a real cluster."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

import grpc
import psutil
import pytest
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from tests.cluster.isolated.watching import executor_folders, executors, processes, session, wait_until
from tools.standalone import Standalone


@pytest.fixture(scope="class")
def spark(cluster: Standalone) -> Iterator[SparkSession]:
    with session(cluster.url, sql_autoBroadcastJoinThreshold="-1") as started:
        yield started


class TestOneApplication:
    def test_each_worker_has_an_executor(self, spark: SparkSession, cluster: Standalone) -> None:
        assert spark.sparkContext.defaultParallelism == len(executors()) == 3
        assert len({folder.parent for folder in executor_folders(cluster.folder)}) == 3

    def test_a_join_a_sort_and_a_write(self, spark: SparkSession, tmp_path: Path) -> None:
        out = str(tmp_path / "out")
        left = spark.range(0, 30_000, 1, 6).withColumn("key", F.col("id") % 100)
        right = spark.range(0, 100, 1, 3).select(F.col("id").alias("key"), (F.col("id") % 7).alias("group"))
        left.join(right, "key").write.partitionBy("group").parquet(out)
        counts = spark.read.parquet(out).groupBy("group").count().orderBy("group").collect()
        assert [tuple(row) for row in counts] == [(group, 300 * len(range(group, 100, 7))) for group in range(7)]

    def test_python_runs_in_executors(self, spark: SparkSession, tmp_path: Path) -> None:
        (tmp_path / "shipped.py").write_text("def triple(n):\n    return 3 * n\n")
        context = spark.sparkContext
        context.addPyFile("shipped.py")
        (tmp_path / "shipped.py").unlink()
        offset, seen = context.broadcast(5), context.accumulator(0)

        def work(number: int) -> tuple[int, int]:
            import shipped

            seen.add(1)
            return os.getppid(), shipped.triple(number) + offset.value

        sums = context.parallelize(range(600), 6).map(work).reduceByKey(int.__add__).collectAsMap()
        assert (sum(sums.values()), seen.value) == (3 * sum(range(600)) + 3000, 600)
        assert sums.keys() <= {executor.pid for executor in executors()}

    @pytest.mark.parametrize("header", [(), (("authorization", "Bearer " + "0" * 64),)])
    def test_a_peer_without_the_token_is_refused(self, spark: SparkSession, header: tuple[tuple[str, str]]) -> None:
        (port,) = [each.laddr for each in executors()[0].net_connections() if each.status == psutil.CONN_LISTEN]
        assert port.ip.endswith("127.0.0.1")
        with grpc.insecure_channel(f"127.0.0.1:{port.port}") as channel, pytest.raises(grpc.RpcError) as refusal:
            channel.unary_unary("/firesteel.Shuffle/Fetch")(b"", metadata=header, timeout=10)
        assert refusal.value.code() == grpc.StatusCode.UNAUTHENTICATED


def test_a_killed_driver_leaves_nothing(cluster: Standalone) -> None:
    endless = "SELECT 'up'; SELECT count(DISTINCT id % 1000) FROM range(0, 1000000000000000, 1, 6)"
    command = ["firesteel", "sql", "--master", cluster.url, "--conf", "spark.cores.max=1", "-e", endless]
    wait_until(lambda: not executors())
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as driver:
        wait_until(lambda: any(executor.cpu_times().user > 0.3 for executor in executors()))
        driver.kill()
    words = ("firesteel-server", "python/firesteel/cluster", "ray::Executor", "firesteel-executor-")
    wait_until(lambda: not any(map(processes, words)) and not executor_folders(cluster.folder), seconds=15)
