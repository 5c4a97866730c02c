import random
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from pyspark.errors import PythonException
from pyspark.sql import Window
from pyspark.sql import functions as F


@pytest.fixture
def readings(spark):
    rng = random.Random(5)
    values = [(rng.choice([None, *range(20)]), row, rng.randrange(100)) for row in range(400)]
    return spark.createDataFrame(values, "key int, at int, value long")


@pytest.fixture(params=["pandas", "arrow"])
def total(request, spark):
    def with_pandas(values: pd.Series) -> int:
        return values.sum() if len(values) else None

    def with_arrow(values: pa.Array) -> pa.Scalar:
        return pc.sum(values)

    return F.pandas_udf(with_pandas, "long") if request.param == "pandas" else F.arrow_udf(with_arrow, "long")


def test_aggregates_agree_with_sum(spark, readings, total, rows):
    for grouped in (readings.groupBy("key"), readings.groupBy(), readings.rollup("key")):
        result = rows(grouped.agg(total(F.col("value") + 1), F.sum(F.col("value") + 1)))
        assert result
        assert all(row[-2] == row[-1] for row in result)
    spark.udf.register("total", total)
    assert rows(spark.sql("SELECT id % 2, total(id) FROM range(5) GROUP BY 1 HAVING total(values => id) > 4")) == [
        (0, 6)
    ]


def test_windows_agree_with_sum(readings, total, rows):
    by_key = Window.partitionBy("key")
    ordered = by_key.orderBy("at")
    for window in (
        by_key,
        ordered,
        ordered.rowsBetween(-3, -1),
        ordered.rangeBetween(-40, 40),
        Window.orderBy("value"),
    ):
        result = rows(readings.select(total("value").over(window), F.sum("value").over(window)))
        assert len(result) == 400
        assert all(mine == builtin for mine, builtin in result)


def test_apply_in_pandas_gets_each_group_whole_and_in_order(readings, rows):
    def describe(key, group):
        assert list(group.index) == list(range(len(group)))
        return pd.DataFrame({"ats": [group["at"].tolist()], "key": [key[0]], "dtype": [str(group.key.dtype)]})

    result = rows(readings.groupBy("key").applyInPandas(describe, "key int, ats array<int>, dtype string"))
    assert {key: ats for key, ats, _ in result} == dict(rows(readings.groupBy("key").agg(F.collect_list("at"))))
    assert all(dtype == "int32" for key, _, dtype in result if key is not None)


def test_small_results_keep_their_values_when_they_are_joined(spark, rows):
    reused = pd.DataFrame({"n": [0]})

    def exact(group):
        if group.id[0] % 50 == 0:
            return pd.DataFrame({"n": [float("nan")]})
        reused.loc[0, "n"] = 2**60 + group.id[0]
        return reused

    expected = [(None if n % 50 == 0 else 2**60 + n,) for n in range(200)]
    assert rows(spark.range(200).groupBy("id").applyInPandas(exact, "n long")) == expected


def test_the_columns_of_a_result_are_checked(spark, rows):
    grouped = spark.range(1).groupBy("id")
    assert rows(grouped.applyInPandas(lambda _: pd.DataFrame([(1, 2)]), "a int, b int")) == [(1, 2)]
    assert rows(grouped.applyInPandas(lambda _: pd.DataFrame(), "a int")) == []
    with pytest.raises(PythonException, match=r"Missing: \['b'\]. Unexpected: \['c'\]"):
        grouped.applyInPandas(lambda _: pd.DataFrame({"a": [1], "c": [2]}), "a int, b int").collect()
    with pytest.raises(PythonException, match=r"must return a pandas\.DataFrame, not int"):
        grouped.applyInPandas(lambda _: 1, "a int").collect()


def test_apply_in_arrow_and_the_iterator_forms(spark, rows):
    def whole(key, table):
        return pa.table({"n": [table.num_rows], "key": [key[0].as_py()]})

    def arrow_batches(key: tuple[pa.Scalar, ...], batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        yield pa.record_batch({"key": [key[0].as_py()], "n": [sum(map(len, batches))]})

    def frames(batches: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        group = pd.concat(batches)
        yield pd.DataFrame({"key": [group.id[0] % 2], "n": [len(group)]})

    grouped = spark.range(5).groupBy(F.col("id") % 2)
    for apply, function in [
        (grouped.applyInArrow, whole),
        (grouped.applyInArrow, arrow_batches),
        (grouped.applyInPandas, frames),
    ]:
        assert sorted(rows(apply(function, "key long, n long"))) == [(0, 3), (1, 2)]


def test_cogroup_pairs_groups_even_when_one_side_has_none(spark, rows):
    left = spark.createDataFrame([(1, "a"), (2, "b"), (1, "c"), (None, "d")], "k int, l string")
    right = spark.createDataFrame([(10, 1), (30, 3), (40, None)], "r int, k long")
    paired = left.groupBy("k").cogroup(right.groupBy("k"))
    schema = "k long, l array<string>, r array<int>"
    expected = [(None, ["d"], [40]), (1, ["a", "c"], [10]), (2, ["b"], []), (3, [], [30])]
    with_pandas = paired.applyInPandas(lambda k, a, b: pd.DataFrame([(k[0], list(a.l), list(b.r))]), schema)
    assert rows(with_pandas.orderBy("k")) == expected
    with_arrow = paired.applyInArrow(
        lambda k, a, b: pa.table({"k": [k[0].as_py()], "l": [a["l"].to_pylist()], "r": [b["r"].to_pylist()]}), schema
    )
    assert rows(with_arrow.orderBy("k")) == expected
    itself = left.groupBy("k").cogroup(left.groupBy("k"))
    assert itself.applyInPandas(lambda a, b: a.merge(b, on="k")[["k"]], "k int").count() == 6


def test_map_functions_see_each_partition_once(spark, rows):
    def count_frames(frames):
        from pyspark import TaskContext

        yield pd.DataFrame({"n": [sum(map(len, frames))], "partition": [TaskContext.get().partitionId()]})

    numbers = spark.range(0, 150_000, 1, 3).union(spark.range(0, 5, 1, 1))
    expected = [(0, 50_000), (1, 50_000), (2, 50_000), (3, 5)]
    assert rows(numbers.mapInPandas(count_frames, "partition int, n long")) == expected
    evens = numbers.mapInArrow(lambda batches: (b.filter(pc.field("id") < 2) for b in batches), "id long")
    assert rows(evens) == [(0,), (1,), (0,), (1,)]


def test_map_functions_see_the_empty_partitions_that_spark_has(spark, tmp_path):
    def count_frames(frames):
        yield pd.DataFrame({"n": [sum(map(len, frames))]})

    def count_batches(batches):
        yield pa.record_batch({"n": [sum(map(len, batches))]})

    for frame, sizes in [
        (spark.range(0), []),
        (spark.range(0).coalesce(1), [0]),
        (spark.range(0).repartition(3), [0, 0, 0]),
        (spark.range(0, 2, 1, 4), [0, 1, 0, 1]),
        (spark.range(0, 4, 1, 2).filter("id > 9"), [0, 0]),
        (spark.range(1).repartition(3, "id"), [0, 1, 0]),
        (spark.range(1).repartition("id"), [1]),
        (spark.range(0, 1, 1, 4).groupBy("id").count(), [1]),
        (spark.range(0, 1, 1, 4).orderBy(F.desc("id")).limit(1), [1]),
    ]:
        assert [row.n for row in frame.mapInPandas(count_frames, "n long").collect()] == sizes
        assert [row.n for row in frame.mapInArrow(count_batches, "n long").collect()] == sizes

    called = tmp_path / "called"
    spark.range(0).coalesce(1).foreachPartition(lambda rows: called.write_text(str(list(rows))))
    assert called.read_text() == "[]"


def test_barrier_tasks_run_but_cannot_wait_for_one_another(spark):
    def wait(batches):
        from pyspark import BarrierTaskContext

        BarrierTaskContext.get().barrier()
        return batches

    assert spark.range(3).mapInArrow(lambda batches: batches, "id long", barrier=True).count() == 3
    with pytest.raises(PythonException, match="BarrierTaskContext is not supported"):
        spark.range(3).mapInArrow(wait, "id long", barrier=True).count()


def test_a_limit_stops_an_endless_function_and_keeps_its_worker(spark, rows):
    def endless(_):
        import os

        while True:
            yield pd.DataFrame({"pid": [os.getpid()]})

    first_rows = spark.range(0, 1, 1, 1).mapInPandas(endless, "pid int").limit(2)
    assert rows(first_rows) == rows(first_rows)
