"""Seeded runs that kill or freeze an executor or a whole worker, in the middle of a scan, a shuffle or a write."""

import itertools
import os
import random
import signal
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

from tests.cluster.isolated.watching import executors, session, signal_all, tree, wait_until
from tools.standalone import Standalone

RUNS = 50
ROWS, FILES, KEYS = 6000, 6, 40
PHASES = ("scan", "shuffle", "write")
FAULTS = list(itertools.product(PHASES, ("executor", "worker"), ("kill", "freeze")))

type Tripwire = Callable[[str], Callable[[int], int]]
type Record = tuple[int, int, int]  # A row's id, its random key, and how many rows have that key.


@pytest.fixture(scope="module")
def spark(cluster: Standalone) -> Iterator[SparkSession]:
    settings = {
        "network_timeout": "3s",
        "executor_heartbeatInterval": "500ms",
        "sql_shuffle_partitions": "6",
        "sql_adaptive_coalescePartitions_enabled": "false",
        "sql_files_maxPartitionBytes": "1m",
    }
    with session(cluster.url, **settings) as started:
        yield started


@pytest.fixture(scope="module")
def source(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("source")
    for number in range(FILES):
        ids = range(number, ROWS, FILES)
        pq.write_table(pa.table({"id": ids}), folder / f"{number}.parquet")
        (folder / f"{number}.txt").write_text("".join(f"{each}\n" for each in ids))
    return folder


def with_data_frames(spark: SparkSession, source: Path, out: Path, tripwire: Tripwire) -> list[Record]:
    scan, shuffle, write = (F.udf(tripwire(phase), "long").asNondeterministic() for phase in PHASES)
    rows = spark.read.parquet(f"{source}/*.parquet").select(scan("id").alias("id")).repartition(5)
    keyed = rows.select(shuffle("id").alias("id"), F.floor(F.rand() * KEYS).alias("key"))
    counted = keyed.withColumn("n", F.count("*").over(Window.partitionBy("key")))
    counted.withColumn("id", write("id")).write.parquet(str(out))
    return [(row["id"], row["key"], row["n"]) for file in parts_of(out) for row in pq.read_table(file).to_pylist()]


def with_rdds(spark: SparkSession, source: Path, out: Path, tripwire: Tripwire) -> list[Record]:
    """Unlike rand(), these keys differ each time that a task runs."""
    scan, shuffle, write = map(tripwire, PHASES)
    rows = spark.sparkContext.textFile(f"{source}/*.txt").map(lambda line: scan(int(line))).repartition(5)
    groups = rows.map(lambda each: (random.SystemRandom().randrange(KEYS), shuffle(each))).groupByKey(6)
    groups.flatMap(lambda group: [f"{write(each)} {group[0]} {len(group[1])}" for each in group[1]]).saveAsTextFile(
        str(out)
    )
    lines = [line.split() for file in parts_of(out) for line in file.read_text().splitlines()]
    return [(int(each), int(key), int(count)) for each, key, count in lines]


def parts_of(out: Path) -> list[Path]:
    """The folder holds nothing else, and nothing lies beside it."""
    assert [path.name for path in out.parent.iterdir()] == [out.name]
    parts = sorted(out.glob("part-*"))
    assert {*out.iterdir()} - {*parts} == {out / "_SUCCESS"}
    return parts


@dataclass
class Trap:
    """The first task that comes to one row in one phase names its executor, and waits until the fault has struck."""

    spark: SparkSession
    phase: str
    row: int
    folder: Path

    def __post_init__(self) -> None:
        self.counters = {phase: self.spark.sparkContext.accumulator(0) for phase in PHASES}

    def tripwire(self, phase: str) -> Callable[[int], int]:
        counter, folder, fatal_row = self.counters[phase], self.folder, self.row if phase == self.phase else None

        def passing(row: int) -> int:
            counter.add(1)
            if row == fatal_row and not (folder / "struck").exists():
                (folder / f"reached-{os.getppid()}").touch()
                while not (folder / "struck").exists():
                    time.sleep(0.01)
            return row

        return passing

    def await_executor(self, job: Future[list[Record]]) -> psutil.Process:
        wait_until(lambda: job.done() or any(self.folder.glob("reached-*")))
        assert not job.done(), job.result()
        return psutil.Process(int(next(self.folder.glob("reached-*")).name.partition("-")[2]))


@pytest.mark.parametrize("seed", range(RUNS))
def test_a_fault_changes_nothing(cluster: Standalone, spark: SparkSession, source: Path, tmp_path: Path, seed: int):
    chance = random.Random(seed)
    phase, level, harm = FAULTS[seed % len(FAULTS)]
    run = (with_data_frames, with_rdds)[seed // len(FAULTS) % 2]
    trap = Trap(spark, phase, chance.randrange(ROWS), tmp_path)
    out = tmp_path / "results/out"
    out.parent.mkdir()
    wait_until(lambda: len(executors()) >= 2)

    with ThreadPoolExecutor() as threads:
        job = threads.submit(run, spark, source, out, trap.tripwire)
        waiting = trap.await_executor(job)
        # Another executor holds outputs that the waiting task, or a later one, needs.
        executor = waiting if chance.random() < 0.6 else chance.choice(executors())
        (worker,) = {parent.pid for parent in executor.parents()} & {*cluster.workers}
        victims = tree(worker) if level == "worker" else [executor]
        signal_all(victims, signal.SIGKILL if harm == "kill" else signal.SIGSTOP)
        (tmp_path / "struck").touch()
        if level == "worker":
            cluster.workers.remove(worker)
            threads.submit(cluster.add_worker)
        try:
            records = job.result(timeout=120)
            signal_all(victims, signal.SIGCONT)  # A task that was given up goes on, and must spoil nothing.
            time.sleep(0.2 if harm == "freeze" else 0)
        finally:
            signal_all(victims, signal.SIGKILL)

    assert sorted(each for each, _, _ in records) == list(range(ROWS))
    sizes = Counter(key for _, key, _ in records)
    assert all(count == sizes[key] for _, key, count in records)
    assert {name: counter.value for name, counter in trap.counters.items()} == dict.fromkeys(PHASES, ROWS)
    assert parts_of(out)
