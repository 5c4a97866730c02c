"""Bucketed tables, whose files must be where Spark looks for them."""

import re
from pathlib import Path
from urllib.parse import urlparse

import pyarrow.parquet as pq
import pytest
from pyspark.errors import PySparkException
from pyspark.sql import functions as F
from pyspark.sql.connect.session import SparkSession

NAME = re.compile(r"part-\d{5}-[-0-9a-f]{36}_(\d{5})\.c000\.snappy\.parquet")


@pytest.mark.parametrize("is_external", [False, True])
def test_each_file_holds_one_bucket_in_order(spark: SparkSession, tmp_path: Path, is_external: bool) -> None:
    columns = ["nullif(id % 50, 7) AS k", "string(id % 3) AS s", "nullif(hash(id) % 99, 0) AS o", "id % 2 AS p"]
    rows = spark.range(0, 9000, 1, 3).selectExpr(*columns).withColumn("bucket", F.expr("pmod(hash(k, s), 5)"))
    writer = rows.write.partitionBy("p").bucketBy(5, "k", "S").sortBy("o")
    (writer.option("path", str(tmp_path / "t")) if is_external else writer).saveAsTable("buckets")
    writer.mode("append").saveAsTable("buckets")
    files = [Path(urlparse(uri).path) for uri in spark.table("buckets").inputFiles()]
    assert len(files) == 2 * 2 * 5
    for file in files:
        name, found = NAME.fullmatch(file.name), pq.ParquetFile(file).read().to_pydict()
        assert name is not None
        assert set(found["bucket"]) == {int(name[1])}
        assert found["o"] == sorted(found["o"], key=lambda value: (value is not None, value))
    assert spark.table("buckets").count() == 18000
    with pytest.raises(PySparkException, match="not bucketed and sorted"):
        rows.write.bucketBy(4, "k").mode("append").saveAsTable("buckets")
    spark.sql("DROP TABLE buckets")


def test_the_bucket_transform(spark: SparkSession) -> None:
    spark.range(40).writeTo("by_call").using("parquet").partitionedBy(F.partitioning.bucket(3, "id")).create()
    spark.sql("CREATE TABLE by_sql PARTITIONED BY (bucket(3, id)) AS SELECT * FROM range(40)")
    for table in ("by_call", "by_sql"):
        assert sorted(NAME.findall(" ".join(spark.table(table).inputFiles()))) == ["00000", "00001", "00002"]
        spark.sql(f"DROP TABLE {table}")


def test_layouts_that_contradict_themselves(spark: SparkSession, tmp_path: Path) -> None:
    rows = spark.range(3).selectExpr("id", "id AS b")
    for writer, message in [
        (rows.write.sortBy("id"), "SORT_BY_WITHOUT_BUCKETING"),
        (rows.write.bucketBy(2, "id").partitionBy("id"), "partition column `id`"),
        (rows.write.clusterBy("id").partitionBy("b"), "CLUSTER_BY_WITH_PARTITIONED_BY"),
        (rows.write.clusterBy("id").bucketBy(2, "b"), "CLUSTER_BY_WITH_BUCKETING"),
    ]:
        with pytest.raises(PySparkException, match=message):
            writer.saveAsTable("never")
    rows.write.clusterBy("id").save(str(tmp_path / "out"))
    assert spark.read.load(str(tmp_path / "out")).count() == 3
