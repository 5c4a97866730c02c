"""spark.catalog, and the DataFrame writers to tables."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from pyspark.errors import AnalysisException, PySparkException
from pyspark.sql import functions as F
from pyspark.sql.connect.session import SparkSession

from tests.conftest import Server


@pytest.fixture(autouse=True)
def own_database(spark: SparkSession) -> Iterator[None]:
    spark.sql("CREATE DATABASE shop COMMENT 'for one test'")
    spark.catalog.setCurrentDatabase("shop")
    yield
    spark.sql("DROP DATABASE shop CASCADE")


def rows_of(spark: SparkSession, table: str) -> list[tuple[Any, ...]]:
    return sorted(map(tuple, spark.table(table).collect()))


def test_the_catalog_lists_what_there_is(spark: SparkSession) -> None:
    spark.sql("CREATE TABLE sales (day DATE, amount INT COMMENT 'in cents') PARTITIONED BY (day) COMMENT 'all'")
    spark.sql("CREATE VIEW totals AS SELECT sum(amount) AS total FROM sales")
    spark.range(1).createTempView("mine")
    catalog = spark.catalog
    assert (catalog.currentCatalog(), catalog.currentDatabase()) == ("spark_catalog", "shop")
    assert [database.description for database in catalog.listDatabases("sh*")] == ["for one test"]
    assert catalog.listTables() == [
        ("sales", "spark_catalog", ["shop"], "all", "MANAGED", False),
        ("totals", "spark_catalog", ["shop"], None, "VIEW", False),
        ("mine", None, [], None, "TEMPORARY", True),
    ]
    assert catalog.listColumns("spark_catalog.shop.sales") == [
        ("amount", "in cents", "int", True, False, False, False),
        ("day", None, "date", True, True, False, False),
    ]
    assert [catalog.tableExists(name) for name in ("SALES", "default.sales", "no such")] == [True, False, False]
    assert [catalog.functionExists(name) for name in ("abs", "shop.abs")] == [True, False]
    with pytest.raises(AnalysisException, match="TABLE_OR_VIEW_NOT_FOUND"):
        catalog.getTable("sale")


def test_sessions_share_tables(spark: SparkSession, server: Server) -> None:
    spark.range(2).write.saveAsTable("numbers")
    other = server.connect()
    assert other.catalog.currentDatabase() == "default"
    other.range(5, 6).write.insertInto("shop.numbers")
    other.stop()
    assert rows_of(spark, "numbers") == [(0,), (1,), (5,)]


def test_save_modes(spark: SparkSession) -> None:
    first = spark.createDataFrame([(1, "a")], "n int, text string")
    first.write.saveAsTable("saved")
    with pytest.raises(AnalysisException, match="TABLE_OR_VIEW_ALREADY_EXISTS"):
        first.write.saveAsTable("saved")
    first.write.saveAsTable("saved", mode="ignore")
    first.select("text", (F.col("n") + 1).alias("n")).write.saveAsTable("saved", mode="append")
    with pytest.raises(AnalysisException, match="CANNOT_FIND_DATA"):
        first.select("n").write.saveAsTable("saved", mode="append")
    assert rows_of(spark, "saved") == [(1, "a"), (2, "a")]

    with pytest.raises(PySparkException, match="DIVIDE_BY_ZERO"):
        spark.range(2).select((1 / F.col("id")).alias("n")).write.saveAsTable("saved", mode="overwrite")
    spark.table("saved").select(F.sum("n").alias("total")).write.saveAsTable("saved", mode="overwrite")
    assert rows_of(spark, "saved") == [(3,)]


def test_write_to(spark: SparkSession) -> None:
    def frame(*rows: tuple[str, int]) -> Any:
        return spark.createDataFrame(list(rows), "part string, n int")

    with pytest.raises(AnalysisException, match="TABLE_OR_VIEW_NOT_FOUND"):
        frame(("a", 0)).writeTo("parts").replace()
    frame(("a", 1), ("b", 2)).writeTo("parts").partitionedBy("part").createOrReplace()
    frame(("c", 3)).writeTo("parts").append()
    frame(("a", 4)).writeTo("parts").overwritePartitions()
    frame(("d", 5)).writeTo("parts").overwrite(F.col("n") == 2)
    assert rows_of(spark, "parts") == [(3, "c"), (4, "a"), (5, "d")]


def test_an_external_table_leaves_its_files(spark: SparkSession, tmp_path: Path) -> None:
    folder = tmp_path / "files"
    spark.range(2).write.saveAsTable("outside", format="csv", path=str(folder), header=True)
    spark.sql("INSERT INTO outside VALUES (7)")
    assert spark.catalog.getTable("outside").tableType == "EXTERNAL"
    assert rows_of(spark, "outside") == [(0,), (1,), (7,)]
    with pytest.raises(AnalysisException, match="never deletes"):
        spark.sql("TRUNCATE TABLE outside")
    spark.sql("DROP TABLE outside")
    assert spark.catalog.createTable("again", str(folder), "csv", header="true").count() == 3


def test_describe_says_that_a_table_is_not_stored(spark: SparkSession) -> None:
    spark.sql("CREATE TABLE notes (text STRING) TBLPROPERTIES (password = 'hunter2')")
    details = {row[0]: row[1] for row in spark.sql("DESCRIBE EXTENDED notes").collect()}
    assert "only as long as this engine runs" in details["Lifetime"]
    assert "hunter2" not in details["Table Properties"]
