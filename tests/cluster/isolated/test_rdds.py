"""RDDs on real executors, which do not share the driver's temporary folder."""

import os
import random
import signal
import zipfile
from collections.abc import Iterator
from operator import add
from pathlib import Path

import pytest
from pyspark import SparkContext, SparkFiles, TaskContext
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from tests.cluster.isolated.watching import executors, session, wait_until
from tools.standalone import Standalone


@pytest.fixture(scope="module")
def spark(cluster: Standalone) -> Iterator[SparkSession]:
    with session(cluster.url) as started:
        yield started


@pytest.fixture
def sc(spark: SparkSession) -> SparkContext:
    wait_until(lambda: len(executors()) == 3)
    return spark.sparkContext


def test_files_and_broadcasts_are_copies(sc: SparkContext, spark: SparkSession) -> None:
    Path("words.txt").write_text("amber")
    with zipfile.ZipFile("library.zip", "w") as archive:
        archive.writestr("zipped_module.py", "SUFFIX = '!'\n")
    sc.addFile("words.txt")
    sc.addPyFile("library.zip")
    large = sc.broadcast(bytes(20 << 20))

    def describe(_: int) -> str:
        import zipped_module

        return f"{Path(SparkFiles.get('words.txt')).read_text()}{zipped_module.SUFFIX}{len(large.value) >> 20}"

    assert set(sc.range(6, numSlices=6).map(describe).collect()) == {"amber!20"}
    assert {row[0] for row in spark.range(6).select(F.udf(lambda number: describe(number))("id")).collect()} == {
        "amber!20"
    }
    roots = sc.range(6, numSlices=6).map(lambda _: SparkFiles.getRootDirectory()).collect()
    assert SparkFiles.getRootDirectory() not in roots


def test_tasks_go_to_the_cache_which_is_recomputed_and_counted_once(sc: SparkContext) -> None:
    calls = sc.accumulator(0)

    def note_executor(number: int) -> int:
        calls.add(1)
        return os.getppid()

    cached = sc.range(60, numSlices=6).map(note_executor).cache()
    holder = cached.first()
    assert calls.value == 10
    assert cached.map(lambda pid: pid == os.getppid()).collect() == [True] * 60
    os.kill(holder, signal.SIGKILL)
    wait_until(lambda: holder not in cached.collect())
    assert (cached.count(), calls.value) == (60, 60)


def test_keys_that_differ_each_time_lose_no_row(sc: SparkContext, tmp_path: Path) -> None:
    victim, killed = executors()[0].pid, tmp_path / "killed"
    seen = sc.accumulator(0)

    def kill_once(pairs: Iterator[tuple[int, int]]) -> Iterator[int]:
        if TaskContext.get().partitionId() == 4 and not killed.exists():
            killed.touch()
            os.kill(victim, signal.SIGKILL)
        for _, number in pairs:
            seen.add(1)
            yield number

    keyed = sc.range(3000, numSlices=6).keyBy(lambda _: random.SystemRandom().randrange(100))
    out = tmp_path / "out"
    keyed.partitionBy(9).mapPartitions(kill_once).saveAsTextFile(str(out))
    assert sorted(map(int, sc.textFile(str(out)).collect())) == list(range(3000))
    assert seen.value == 3000
    assert {file.name for file in out.iterdir()} == {"_SUCCESS", *(f"part-0000{part}" for part in range(9))}


def test_only_a_checkpoint_in_files_survives_its_executor(sc: SparkContext) -> None:
    sc.setCheckpointDir("checkpoints")
    safe, quick = (sc.range(6, numSlices=6).map(lambda _: os.getppid()) for _ in range(2))
    safe.checkpoint()
    quick.localCheckpoint()
    before, holder = safe.collect(), quick.collect()[0]
    os.kill(holder, signal.SIGKILL)
    assert safe.collect() == before
    with pytest.raises(Exception, match="CHECKPOINT_RDD_BLOCK_ID_NOT_FOUND"):
        quick.count()


def test_to_and_from_data_frames(sc: SparkContext, spark: SparkSession) -> None:
    sums = sc.range(1000, numSlices=4).map(lambda n: (n % 3, n)).reduceByKey(add).toDF("key long, total long")
    doubled = sums.groupBy().agg(F.sum("total") * 2).rdd.map(lambda row: row[0])
    assert doubled.collect() == [999_000]
    assert spark.range(0, 10, 1, 5).rdd.glom().map(len).collect() == [2] * 5
    assert spark.read.json(sc.parallelize(['{"n": 1}', '{"n": 2}'])).groupBy().sum("n").first()[0] == 3
