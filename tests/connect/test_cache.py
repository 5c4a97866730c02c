"""cache(), persist() and checkpoint() through PySpark."""

import contextlib
import io
from pathlib import Path

import pytest
from pyspark import StorageLevel
from pyspark.errors import PySparkException
from pyspark.sql import functions as F
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.session import SparkSession


def reads_cache(frame: DataFrame) -> bool:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        frame.explain()
    return "InMemoryRelation" in printed.getvalue()


def test_later_plans_read_the_cache_until_unpersist(spark: SparkSession) -> None:
    frame = spark.range(100).withColumn("rest", F.col("id") % 3)
    earlier = frame.groupBy("rest").count()
    assert not reads_cache(earlier)
    frame.persist(StorageLevel.DISK_ONLY)
    assert frame.storageLevel == StorageLevel.DISK_ONLY
    assert reads_cache(earlier)
    assert reads_cache(spark.range(100).withColumn("other", F.col("id") % 3).filter("other = 1"))
    assert sorted(earlier.collect()) == [(0, 34), (1, 33), (2, 33)]
    frame.unpersist()
    assert frame.storageLevel == StorageLevel.NONE
    assert not reads_cache(earlier)


def test_local_rows_and_joins_are_recognised_in_later_requests(spark: SparkSession) -> None:
    names = spark.createDataFrame([(1, "Ada"), (2, "Bo")], "id long, name string")
    joined = names.join(spark.range(2), "id", "full").cache()
    assert reads_cache(joined.union(joined).select("name"))
    assert joined.orderBy("id").collect() == [(0, None), (1, "Ada"), (2, "Bo")]
    assert not spark.createDataFrame([(1, "Ada"), (2, "Cy")], "id long, name string").storageLevel.useMemory


def test_a_cached_python_function_runs_once_for_each_row(spark: SparkSession, tmp_path: Path) -> None:
    calls = tmp_path / "calls"

    def note(number: int) -> int:
        with calls.open("a") as log:
            log.write("x")
        return number + 1

    frame = spark.range(20).select(F.udf(note, "long")("id").alias("next")).cache()
    assert not calls.exists()
    assert frame.agg(F.sum("next")).first() == (210,)
    assert frame.join(frame.filter("next > 18"), "next").count() == 2
    assert calls.read_text() == "x" * 20


def test_random_numbers_of_a_cached_query_stay(spark: SparkSession) -> None:
    spark.sql("CACHE TABLE draws AS SELECT rand() AS r FROM range(3)")
    assert spark.table("draws").collect() == spark.sql("SELECT r FROM draws").collect()


def test_a_cached_file_is_not_read_again_until_it_is_refreshed(spark: SparkSession, tmp_path: Path) -> None:
    (tmp_path / "a.csv").write_text("1\n2\n")
    spark.catalog.createTable("cached_files", path=str(tmp_path), source="csv", schema=spark.range(1).schema)
    spark.sql("CACHE TABLE cached_files")
    (tmp_path / "a.csv").write_text("3\n")
    assert spark.table("cached_files").collect() == [(1,), (2,)]
    spark.catalog.refreshByPath(str(tmp_path))
    assert spark.table("cached_files").collect() == [(3,)]
    assert spark.catalog.isCached("cached_files")
    spark.catalog.clearCache()
    (tmp_path / "b.csv").write_text("4\n")
    assert spark.table("cached_files").count() == 2
    spark.sql("DROP TABLE cached_files")


def test_a_write_to_a_path_refreshes_a_cached_view_of_it(spark: SparkSession, tmp_path: Path) -> None:
    path = str(tmp_path / "numbers")
    spark.range(2).write.csv(path)
    frame = spark.read.csv(path).cache()
    frame.createTempView("written")
    assert (frame.count(), spark.table("written").count()) == (2, 2)
    spark.range(5).write.mode("overwrite").csv(path)
    assert (frame.count(), spark.table("written").count()) == (5, 5)
    assert reads_cache(spark.table("written"))


def test_dropping_a_view_uncaches_it(spark: SparkSession) -> None:
    frame = spark.range(3, 9)
    frame.createTempView("numbers")
    spark.catalog.cacheTable("numbers", StorageLevel.MEMORY_ONLY)
    assert frame.storageLevel == StorageLevel.MEMORY_ONLY
    assert spark.catalog.dropTempView("numbers")
    assert frame.storageLevel == StorageLevel.NONE


def test_checkpoints_keep_partitions_and_cut_long_chains(spark: SparkSession) -> None:
    frame = spark.range(0, 6, 1, 3)
    for step in range(10):
        frame = frame.withColumn("id", F.col("id") + 1)
        frame = frame.localCheckpoint(eager=step % 2 == 0) if step < 9 else frame.checkpoint()
    assert frame.select("id", F.spark_partition_id()).collect() == [(10 + n, n // 2) for n in range(6)]


def test_only_an_eager_checkpoint_computes_at_once(spark: SparkSession) -> None:
    failing = spark.range(2).select(1 / F.col("id"))
    failing.localCheckpoint(eager=False)
    with pytest.raises(PySparkException, match="DIVIDE_BY_ZERO"):
        failing.localCheckpoint()
