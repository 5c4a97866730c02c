"""A cached DataFrame follows writes to its path."""

import shutil
from pathlib import Path

import pytest
from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F


@pytest.mark.parametrize(("mode", "rows", "positive"), [("overwrite", 5, 4), ("append", 7, 5), ("ignore", 2, 1)])
def test_a_write_refreshes_what_is_cached(
    spark: SparkSession, tmp_path: Path, mode: str, rows: int, positive: int
) -> None:
    path = str(tmp_path / "numbers")
    spark.range(2).write.csv(path)
    frame = spark.read.csv(path).cache()
    dependant = frame.filter("_c0 > 0").cache()
    uncached = frame.limit(100)
    assert (frame.count(), dependant.count()) == (2, 1)

    spark.range(5).write.mode(mode).csv(path)
    assert (dependant.count(), frame.count(), uncached.count()) == (positive, rows, rows)
    assert frame.storageLevel.useMemory

    Path(path, "outside.csv").write_text("9\n")
    spark.range(1).write.csv(path + "2")
    spark.range(1).write.mode("ignore").csv(path)
    assert frame.count() == rows
    spark.catalog.refreshByPath(path)
    assert (frame.count(), dependant.count()) == (rows + 1, positive + 1)
    assert frame.unpersist().count() == rows + 1


def test_new_partition_folders_are_found_even_in_an_empty_folder(spark: SparkSession, tmp_path: Path) -> None:
    path = str(tmp_path)
    empty = spark.read.schema("id long").csv(path).cache()
    assert empty.count() == 0
    writer = spark.range(2).withColumn("k", F.col("id") + 1).write.partitionBy("k")
    writer.mode("append").csv(path)
    assert empty.count() == 2

    frame = spark.read.schema("id long").option("path", path).format("csv").load().cache()
    spark.range(7, 8).withColumn("k", F.lit(3)).write.partitionBy("k").mode("append").csv(f"file:{path}")
    assert sorted(frame.collect()) == [(0, 1), (1, 2), (7, 3)]


def test_another_path_with_the_same_files_does_not_get_the_new_rows(spark: SparkSession, tmp_path: Path) -> None:
    (tmp_path / "a.csv").write_text("1\n")
    folder = spark.read.csv(str(tmp_path)).cache()
    assert spark.read.csv(f"{tmp_path}/").storageLevel.useMemory
    spark.range(5).write.mode("append").csv(str(tmp_path))
    assert (folder.count(), spark.read.csv(str(tmp_path / "a.csv")).count()) == (6, 1)


def test_a_path_that_is_gone_fails_the_read_and_not_the_refresh(spark: SparkSession, tmp_path: Path) -> None:
    path = str(tmp_path / "numbers")
    spark.range(2).write.csv(path)
    frame = spark.read.csv(path).cache()
    assert frame.count() == 2
    shutil.rmtree(path)
    spark.catalog.refreshByPath(path)
    with pytest.raises(AnalysisException, match="PATH_NOT_FOUND"):
        frame.count()
    spark.range(3).write.csv(path)
    assert frame.count() == 3
