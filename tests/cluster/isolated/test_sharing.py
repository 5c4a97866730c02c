"""Applications, and workers that come and go, on one cluster."""

import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from pyspark.sql.connect.session import SparkSession as RemoteSession
from pyspark.sql.types import LongType

from tests.cluster.isolated.watching import (
    SUM_BY_SHUFFLE,
    assert_sums,
    executor_folders,
    executors,
    run_sql,
    session,
    wait_until,
)
from tools.minio import ACCESS_KEY, BUCKET, SECRET_KEY, Minio
from tools.project import ROOT
from tools.standalone import Standalone


@pytest.fixture(autouse=True)
def no_application(cluster: Standalone) -> None:
    wait_until(lambda: not executors() and "3 of 3 cores" in status())


def status() -> str:
    return subprocess.check_output(["firesteel", "cluster", "status"], text=True)


def test_two_applications_share_the_cores(cluster: Standalone) -> None:
    with session(cluster.url, cores_max="2") as spark:
        assert "1 of 3 cores" in status()
        assert_sums(run_sql(cluster.url, "--conf", "spark.executor.cores=1"))
        assert spark.sql(SUM_BY_SHUFFLE).first()[0] == 100_000


def test_an_application_waits_for_another_to_end(cluster: Standalone) -> None:
    with ThreadPoolExecutor() as threads:
        with session(cluster.url):
            second = threads.submit(run_sql, cluster.url)
            time.sleep(3)
            assert not second.done()
        assert_sums(second.result())


def test_an_executor_that_fits_nowhere_is_explained(cluster: Standalone) -> None:
    flags = ["--conf", "spark.executor.memory=64g", "--conf", "spark.firesteel.cluster.executorWait=12s"]
    result = run_sql(cluster.url, *flags)
    assert result.returncode == 1
    assert "1 free core and 65536 MiB, and the cluster has 3 workers" in result.stderr


def test_workers_join_and_leave_during_a_job(cluster: Standalone, tmp_path: Path) -> None:
    def hold(number: int) -> tuple[int, int]:
        (tmp_path / f"on-{os.getppid()}").touch()
        while not (tmp_path / "go").exists():
            time.sleep(0.01)
        return number % 2, number

    with session(cluster.url) as spark, ThreadPoolExecutor() as threads:
        sums = spark.sparkContext.parallelize(range(40), 40).map(hold).reduceByKey(int.__add__)
        job = threads.submit(sums.collectAsMap)
        try:
            wait_until(lambda: len(list(tmp_path.glob("on-*"))) == 3)
            cluster.add_worker()
            wait_until(lambda: len(list(tmp_path.glob("on-*"))) == 4)
            cluster.stop_worker(cluster.workers[0])
        finally:
            (tmp_path / "go").touch()
        assert job.result() == {0: 380, 1: 400}


def test_a_server_on_the_cluster(cluster: Standalone) -> None:
    command = ["firesteel", "server", "--master", cluster.url, "--no-auth", "--port", "0", "--exit-with-stdin"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        spark = RemoteSession.builder.remote(server.stdout.readline().split()[-1]).create()
        where = spark.udf.register("executor_process", lambda: os.getppid(), LongType())
        assert spark.range(1).select(where()).first()[0] in [executor.pid for executor in executors()]
        spark.stop()
    wait_until(lambda: not executors() and not executor_folders(cluster.folder), seconds=15)


def test_executors_reach_s3_as_the_driver_does(cluster: Standalone, tmp_path: Path) -> None:
    keys = {"AWS_ACCESS_KEY_ID": ACCESS_KEY, "AWS_SECRET_ACCESS_KEY": SECRET_KEY}
    table = f"CREATE TABLE t USING parquet LOCATION 's3a://{BUCKET}/t' AS SELECT * FROM range(0, 100000, 1, 6)"
    command = ["firesteel", "sql", "--master", cluster.url, "--conf", "spark.hadoop.fs.s3a.path.style.access=true"]
    command += ["--format", "csv", "-e", f"{table}; SELECT count(DISTINCT id) FROM t"]
    with Minio(tmp_path / "store") as store:
        environment = os.environ | keys | {"AWS_ENDPOINT_URL": store.endpoint}
        assert_sums(subprocess.run(command, env=environment, capture_output=True, text=True))


def test_a_cpp_application_is_shipped(cluster: Standalone, tmp_path: Path) -> None:
    (tmp_path / "text").write_text("Flint and steel strike 5 fine sparks\n" * 1000)
    command = ["firesteel", "submit", "--master", cluster.url, shutil.which("first-letters"), "text"]
    assert "reduceByKey: s 3000, f 2000, a 1000" in subprocess.check_output(command, text=True)


def test_the_sql_tests_with_every_shuffle_forced(cluster: Standalone) -> None:
    command = ["firesteel_logic_tests", "--master", cluster.url, "--mode", "shuffled", "tests/sql"]
    assert subprocess.run(command, cwd=ROOT).returncode == 0
