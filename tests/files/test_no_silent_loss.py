"""Writes and reads that could lose rows, or leave them unprotected, without saying so."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest
from pyspark.errors import PySparkException
from pyspark.sql.connect.session import SparkSession


@pytest.fixture(autouse=True)
def drop_table(spark: SparkSession) -> Iterator[None]:
    yield
    spark.sql("DROP TABLE IF EXISTS guarded")


def rows(spark: SparkSession, source: str = "guarded") -> list[tuple[Any, ...]]:
    return sorted(map(tuple, spark.sql(f"SELECT * FROM {source}").collect()))


def create_partitioned(spark: SparkSession, folder: Path) -> None:
    spark.sql(f"CREATE TABLE guarded (n INT, p INT) USING parquet PARTITIONED BY (p) LOCATION '{folder}'")


def test_an_append_fails_if_its_folder_is_overwritten_meanwhile(spark: SparkSession, tmp_path: Path) -> None:
    folder, go_on = tmp_path / "out", tmp_path / "go-on"

    def pause_at_the_end(batches: Any) -> Any:
        for batch in batches:
            yield batch
        while not go_on.exists():
            time.sleep(0.01)
        yield batch

    added = spark.range(0, 10, 1, 1).mapInArrow(pause_at_the_end, "id long")
    with ThreadPoolExecutor() as pool:
        append = pool.submit(added.write.mode("append").option("maxRecordsPerFile", 10).csv, str(folder))
        try:
            while not append.done() and not any(part.stat().st_size for part in folder.glob(".firesteel-*/part-*")):
                time.sleep(0.01)
            spark.range(100, 101).write.mode("overwrite").csv(str(folder))
        finally:
            go_on.touch()
        with pytest.raises(PySparkException, match="replaced or removed during this write"):
            append.result()
    assert rows(spark, f"csv.`{folder}`") == [("100",)]


def test_racing_writes_leave_no_partition_unlisted(spark: SparkSession, tmp_path: Path) -> None:
    create_partitioned(spark, tmp_path / "out")
    with ThreadPoolExecutor() as pool:
        for _ in range(30):
            spark.sql("INSERT INTO guarded VALUES (1, 1)")
            overwrite = pool.submit(spark.sql, "INSERT OVERWRITE guarded VALUES (2, 2)")
            failure = pool.submit(spark.sql, "INSERT INTO guarded VALUES (3, 1)").exception()
            overwrite.result()
            assert failure is None or "TASK_WRITE_FAILED" in str(failure)
            assert rows(spark) == rows(spark, f"parquet.`{tmp_path}/out`")


@pytest.mark.parametrize(
    "statement",
    [
        "INSERT INTO guarded VALUES (7, 1)",
        "INSERT OVERWRITE guarded PARTITION (p = 1) VALUES (7)",
        "INSERT OVERWRITE guarded PARTITION (p = 1) SELECT 7 WHERE false",
        "LOAD DATA LOCAL INPATH '{folder}/p=1' OVERWRITE INTO TABLE guarded PARTITION (p = 1)",
    ],
)
def test_a_renamed_partition_keeps_its_folder(spark: SparkSession, tmp_path: Path, statement: str) -> None:
    create_partitioned(spark, tmp_path)
    spark.sql("INSERT INTO guarded VALUES (5, 1)")
    spark.sql("ALTER TABLE guarded PARTITION (p = 1) RENAME TO PARTITION (p = 2)")
    with pytest.raises(PySparkException, match="holds the rows of p=2"):
        spark.sql(statement.format(folder=tmp_path))
    assert rows(spark) == [(5, 2)]
    spark.sql("INSERT OVERWRITE guarded VALUES (7, 1)")
    assert rows(spark) == [(7, 1)]


def test_a_table_of_only_subfolders_is_not_taken_for_empty(spark: SparkSession, tmp_path: Path) -> None:
    spark.range(1).write.parquet(str(tmp_path / "monday"))
    spark.sql(f"CREATE TABLE guarded (id LONG) USING parquet LOCATION '{tmp_path}'")
    with pytest.raises(PySparkException, match=r"ONLY_SUBFOLDERS.*recursiveFileLookup"):
        rows(spark)
    spark.conf.set("spark.firesteel.fileDefaults", "spark")
    assert rows(spark) == []
    spark.conf.unset("spark.firesteel.fileDefaults")
    spark.sql("ALTER TABLE guarded SET SERDEPROPERTIES ('recursiveFileLookup' = 'true')")
    assert rows(spark) == [(0,)]


@pytest.mark.parametrize(("column", "value"), [("p", "a.csv._COPYING_"), (".p", "a")])
def test_no_partition_folder_is_hidden(spark: SparkSession, tmp_path: Path, column: str, value: str) -> None:
    spark.createDataFrame([(1, value)], ["n", column]).write.partitionBy(column).parquet(str(tmp_path / "out"))
    assert [row.asDict() for row in spark.read.parquet(str(tmp_path / "out")).collect()] == [{"n": 1, column: value}]


@pytest.mark.parametrize("prefix", ["", "spark.hadoop."])
@pytest.mark.parametrize(("form", "key"), [("parquet", "parquet.encryption.uniform.key"), ("orc", "orc.encrypt")])
def test_nothing_is_written_in_the_clear_if_a_key_is_set(
    spark: SparkSession, tmp_path: Path, prefix: str, form: str, key: str
) -> None:
    spark.conf.set(prefix + key, "a key's name")
    with pytest.raises(PySparkException, match=f"{key} is not supported"):
        spark.range(1).write.format(form).save(str(tmp_path / "out"))
    spark.conf.unset(prefix + key)
    assert not (tmp_path / "out").exists()


def test_an_older_way_to_write_null_is_refused_rather_than_ignored(spark: SparkSession) -> None:
    with pytest.raises(PySparkException, match="can only be false"):
        spark.conf.set("spark.sql.legacy.nullValueWrittenAsQuotedEmptyStringCsv", "true")


def test_orc_columns_match_by_position_if_hadoops_setting_says_so(spark: SparkSession, tmp_path: Path) -> None:
    spark.range(1).write.orc(str(tmp_path / "out"))
    spark.conf.set("spark.hadoop.orc.force.positional.evolution", "true")
    assert spark.read.schema("renamed long").orc(str(tmp_path / "out")).collect() == [(0,)]
