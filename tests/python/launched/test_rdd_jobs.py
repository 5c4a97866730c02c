"""When RDDs are computed, and what happens when that goes wrong."""

import os
import pickle
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from operator import add
from pathlib import Path

import pytest
from pyspark import SparkContext, TaskContext
from pyspark.errors import PySparkException, PythonException
from pyspark.sql import SparkSession, functions


def test_nothing_runs_before_an_action_and_take_reads_only_what_it_needs(sc: SparkContext) -> None:
    seen = sc.accumulator(0)
    rdd = sc.range(10**12, numSlices=100).map(lambda n: seen.add(1) or n)
    missing = sc.textFile("/no/such/file").keyBy(len).reduceByKey(add, 2)
    assert seen.value == 0
    assert (rdd.take(3), seen.value) == ([0, 1, 2], 3)
    with pytest.raises(PySparkException, match="PATH_NOT_FOUND"):
        missing.count()


def test_a_function_sees_its_variables_as_they_were_at_the_next_shuffle(sc: SparkContext) -> None:
    rdd = sc.parallelize([(0, 0)], 1)
    for term in (1, 10):
        rdd = rdd.map(lambda pair: (0, pair[1] + term)).reduceByKey(add)  # noqa: B023
    assert rdd.collect() == [(0, 11)]


def test_a_cache_a_shuffle_and_a_checkpoint_are_computed_once(sc: SparkContext, tmp_path: Path) -> None:
    seen = sc.accumulator(0)

    def counted():
        return sc.range(10, numSlices=2).map(lambda n: seen.add(1) or (n, n))

    sc.setCheckpointDir(tmp_path)
    cached, shuffled, saved = counted().cache(), counted().groupByKey(), counted()
    saved.checkpoint()
    for _ in range(2):
        assert cached.count() == shuffled.count() == saved.keys().count() == 10
    assert seen.value == 30
    assert saved.isCheckpointed() and b"ParallelCollectionRDD" not in saved.toDebugString()
    assert (cached.unpersist().count(), seen.value) == (10, 40)


@pytest.mark.parametrize("stage", ["map", "reduce"])
def test_a_killed_worker_changes_neither_the_result_nor_an_accumulator(sc: SparkContext, stage: str) -> None:
    seen = sc.accumulator(0)

    def visit(where: str, pair: tuple[int, int]) -> tuple[int, int]:
        seen.add(1)
        if where == stage and pair[0] == 15_000 and TaskContext.get().attemptNumber() == 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return pair

    pairs = sc.range(40_000, numSlices=4).map(lambda n: visit("map", (n % 20_000, 1))).cache()
    counts = pairs.reduceByKey(add).map(lambda pair: visit("reduce", pair))
    assert sorted(counts.collect()) == [(n, 2) for n in range(20_000)]
    assert seen.value == 60_000
    status = sc.statusTracker()
    job = status.getJobInfo(status.getJobIdsForGroup(sc.getLocalProperty("spark.jobGroup.id"))[0])
    assert job.status == "SUCCEEDED"
    assert any(status.getStageInfo(each).numFailedTasks for each in job.stageIds)


def test_a_dataframe_between_two_rdds_is_retried_with_their_task(spark: SparkSession, sc: SparkContext) -> None:
    in_rdd, in_udf = sc.accumulator(0), sc.accumulator(0)

    def die_once(rows):
        numbers = [row[0] for row in rows]
        if TaskContext.get().attemptNumber() == 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return numbers

    frame = sc.range(10).repartition(1).map(lambda n: in_rdd.add(1) or (n,)).toDF("n long")
    doubled = frame.select(functions.udf(lambda n: in_udf.add(1) or 2 * n, "long")("n"))
    assert (doubled.rdd.mapPartitions(die_once).sum(), in_rdd.value, in_udf.value) == (90, 10, 10)


def test_threads_share_a_checkpoint_and_not_their_failures(sc: SparkContext, tmp_path: Path) -> None:
    seen = sc.accumulator(0)
    sc.setCheckpointDir(tmp_path)
    saved = sc.range(10).map(lambda n: seen.add(1) or n)
    saved.checkpoint()

    def work(_: int) -> int:
        with pytest.raises(PySparkException, match="PATH_NOT_FOUND"):
            sc.textFile("/no/such/file").count()
        return saved.sum()

    with ThreadPoolExecutor(4) as pool:
        assert (list(pool.map(work, range(24))), seen.value) == ([45] * 24, 10)


def test_a_join_with_an_unpartitioned_side_does_not_rely_on_a_claim(sc: SparkContext) -> None:
    moved = sc.range(4).keyBy(int).partitionBy(2).map(lambda pair: (0, pair[1]), preservesPartitioning=True)
    assert moved.join(sc.parallelize([(0, "x")]), 2).count() == 4


def test_groups_can_be_hashed(sc: SparkContext) -> None:
    assert sc.range(4).groupBy(lambda n: n % 2).distinct().count() == 2


def test_a_partition_of_a_union_is_an_iterator(sc: SparkContext) -> None:
    both = sc.range(3, numSlices=1) + sc.parallelize([3, 4], 1).mapPartitions(list)
    assert both.mapPartitions(lambda numbers: [(next(numbers), list(numbers))]).collect() == [(0, [1, 2]), (3, [4])]


def test_an_exception_is_retried_as_often_as_the_master_says(no_session: None) -> None:
    def fail_at_first(attempts: int):
        return lambda n: n // (TaskContext.get().attemptNumber() >= attempts)

    with SparkContext("local[1,3]") as sc:
        assert sc.range(3).map(fail_at_first(2)).collect() == [0, 1, 2]
        with pytest.raises(PythonException, match="ZeroDivisionError"):
            sc.range(3).map(fail_at_first(3)).collect()


def test_what_cannot_reach_a_task_is_named(sc: SparkContext) -> None:
    lock, rdd, seen = threading.Lock(), sc.range(3), sc.accumulator(0)
    with pytest.raises(pickle.PicklingError, match=r"cannot pickle '_thread\.lock'"):
        rdd.map(lambda n: lock.locked()).count()
    with pytest.raises(pickle.PicklingError, match="RDD cannot be used inside a task"):
        rdd.map(lambda n: rdd.count()).count()
    with pytest.raises(pickle.PicklingError, match="CONTEXT_ONLY_VALID_ON_DRIVER"):
        rdd.map(lambda n: sc.range(n)).count()
    with pytest.raises(PythonException, match="VALUE_NOT_ACCESSIBLE"):
        rdd.map(lambda n: seen.value).count()


def test_mistakes_in_functions_lose_no_elements_silently(sc: SparkContext) -> None:
    def stop(*_):
        return next(iter(()))

    rdd = sc.parallelize([(1, 1), (1, 2)], 1)
    for stopped in (rdd.map(stop), rdd.filter(stop), rdd.flatMap(stop), rdd.mapValues(stop), rdd.reduceByKey(stop)):
        with pytest.raises(PythonException, match="StopIteration"):
            stopped.count()
    with pytest.raises(PythonException, match="same number of elements"):
        rdd.zip(rdd.filter(lambda pair: pair[1] > 1)).count()
    with pytest.raises(PythonException, match="ZeroDivisionError"):
        rdd.map(lambda pair: 1 // 0).pipe("cat").count()
    with pytest.raises(PythonException, match="ended with status 1"):
        rdd.pipe("false", checkCode=True).count()


def test_the_query_behind_an_rdd_is_cancelled_with_its_group(spark: SparkSession, sc: SparkContext) -> None:
    def sleep() -> None:
        sc.setJobGroup("queries", "")
        spark.range(1).groupBy(functions.udf(lambda n: time.sleep(600))("id")).count().rdd.count()

    with ThreadPoolExecutor() as pool:
        job = pool.submit(sleep)
        while not wait([job], 0.05).done:
            sc.cancelJobGroup("queries")
    assert "OPERATION_CANCELED" in str(job.exception())


def test_a_job_group_is_seen_and_cancelled(sc: SparkContext) -> None:
    def sleep() -> None:
        sc.setJobGroup("sleepers", "")
        sc.range(4).foreach(lambda n: time.sleep(600))

    status = sc.statusTracker()
    with ThreadPoolExecutor() as pool:
        job = pool.submit(sleep)
        while not (status.getActiveStageIds() or job.done()):
            time.sleep(0.01)
        assert status.getActiveJobsIds() == status.getJobIdsForGroup("sleepers")
        sc.cancelJobGroup("sleepers")
    assert "OPERATION_CANCELED" in str(job.exception())
    assert sc.range(4).count() == 4


def test_a_task_knows_its_partition_and_its_threads_properties(sc: SparkContext) -> None:
    sc.setLocalProperty("colour", "red")
    contexts = sc.range(2, numSlices=2).map(lambda _: TaskContext.get())
    described = contexts.map(lambda task: (task.partitionId(), task.getLocalProperty("colour")))
    assert described.collect() == [(0, "red"), (1, "red")]
