"""Which files are read, and what is known about them."""

import datetime
import gzip
import os
from pathlib import Path

import pytest
from pyspark.errors import PySparkException
from pyspark.sql.connect.session import SparkSession

NOON = datetime.datetime(2020, 6, 1, 12, tzinfo=datetime.UTC).timestamp()


def test_binary_files(spark: SparkSession, tmp_path: Path) -> None:
    contents = {"a.zip": bytes(range(256)), "b.gz": b"\xff"}
    for name, data in {**contents, "empty": b""}.items():
        (tmp_path / name).write_bytes(data)
        os.utime(tmp_path / name, (NOON, NOON))
    frame = spark.read.format("binaryFile").load(str(tmp_path))
    assert [
        tuple(row) for row in frame.selectExpr("path", "bigint(modificationTime)", "length", "content").collect()
    ] == [(f"file:{tmp_path / name}", NOON, len(data), data) for name, data in contents.items()]


def test_times_of_modification(spark: SparkSession, tmp_path: Path) -> None:
    for hours in (-1, 0, 1):
        (tmp_path / str(hours)).write_text(str(hours))
        os.utime(tmp_path / str(hours), (NOON, NOON + 3600 * hours))

    def found(**options: str) -> list[str]:
        return sorted(row.value for row in spark.read.options(**options).text(str(tmp_path)).collect())

    assert found(modifiedBefore="2020-06-01T12:00:00", timeZone="UTC") == ["-1"]
    assert found(modifiedAfter="2020-06-01T13:00:00", timeZone="+02:00") == ["0", "1"]
    with pytest.raises(PySparkException, match="modifiedAfter"):
        found(modifiedAfter="noon")


def test_missing_files(spark: SparkSession, tmp_path: Path) -> None:
    (tmp_path / "a").write_text("1")
    (tmp_path / "b").write_text("2")
    lenient = spark.read.option("ignoreMissingFiles", True).csv(str(tmp_path))
    lenient.createTempView("lenient")
    spark.read.csv(str(tmp_path)).createTempView("strict")
    (tmp_path / "a").unlink()
    assert spark.table("lenient").count() == 1
    with pytest.raises(PySparkException, match="FILE_NOT_EXIST"):
        spark.table("strict").count()


@pytest.mark.parametrize("file_format", ["json", "parquet"])
def test_corrupt_files(spark: SparkSession, tmp_path: Path, file_format: str) -> None:
    spark.range(3).write.save(str(tmp_path / "out"), file_format)
    (tmp_path / "out/damaged.gz").write_bytes(gzip.compress(b'{"id":')[:12] * 500)
    with pytest.raises(PySparkException, match=r"damaged\.gz"):
        spark.read.load(str(tmp_path / "out"), file_format).collect()
    spark.conf.set("spark.sql.files.ignoreCorruptFiles", "true")
    assert sorted(row.id for row in spark.read.load(str(tmp_path / "out"), file_format).collect()) == [0, 1, 2]


def test_a_bad_record_does_not_make_a_file_corrupt(spark: SparkSession, tmp_path: Path) -> None:
    (tmp_path / "a").write_text("1\nx\n")
    with pytest.raises(PySparkException, match="line 2"):
        spark.read.option("ignoreCorruptFiles", True).csv(str(tmp_path), "n int").collect()


def test_the_metadata_column(spark: SparkSession, tmp_path: Path) -> None:
    for name, text in {"a b.csv": "1\n2\n", "c.csv": "3\n"}.items():
        (tmp_path / name).write_text(text)
        os.utime(tmp_path / name, (NOON, NOON))
    frame = spark.read.csv(str(tmp_path), "n int")
    assert frame.columns == ["n"]
    known = frame.where("n > 1").select("n", "_metadata.file_name", "_metadata").orderBy("n")
    assert [tuple(row) for row in known.selectExpr("n", "file_name", "_metadata.file_size").collect()] == [
        (2, "a%20b.csv", 4),
        (3, "c.csv", 2),
    ]
    [row] = frame.where("_metadata.file_size = 2").select("_metadata.*").collect()
    assert row[:5] == (f"file:{tmp_path}/c.csv", "c.csv", 2, 0, 2)
    assert row.file_modification_time.timestamp() == NOON
    names = frame.join(spark.range(2)).groupBy(frame.metadataColumn("_metadata").file_name).count()
    assert sorted(map(tuple, names.collect())) == [("a%20b.csv", 4), ("c.csv", 2)]
    assert frame.cache().count() == 3
    assert frame.orderBy("n").limit(1).select("_metadata.file_size").head()[0] == 4
    frame.unpersist()
