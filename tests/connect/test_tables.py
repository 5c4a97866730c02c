"""spark.catalog, and the DataFrame writers to tables."""

import json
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


def test_a_table_is_described_as_json_and_in_lines(spark: SparkSession) -> None:
    spark.sql("CREATE TABLE sold (price DECIMAL(5, 2) COMMENT 'net', day DATE) PARTITIONED BY (day)")
    spark.sql("INSERT INTO sold VALUES (1.5, DATE '2024-03-01')")
    spark.sql("ANALYZE TABLE sold COMPUTE STATISTICS")
    table = json.loads(spark.sql("DESCRIBE EXTENDED sold PARTITION (day = '2024-03-01') AS JSON").collect()[0][0])
    assert table["columns"][0]["type"] == {"name": "decimal", "precision": 5, "scale": 2}
    assert (table["namespace"], table["partition_values"]) == (["shop"], {"day": "2024-03-01"})
    lines = spark.sql("SHOW TABLE EXTENDED LIKE 'so*'").collect()[0]["information"]
    assert "Partition Columns: [`day`]\n" in lines
    assert "bytes, 1 rows\n" in lines


def test_the_catalog_lists_permanent_functions_and_buckets(spark: SparkSession) -> None:
    spark.sql("CREATE FUNCTION twice(n INT) COMMENT 'Doubles.' RETURN n * 2")
    function = spark.catalog.getFunction("shop.twice")
    assert (function.namespace, function.description, function.isTemporary) == (["shop"], "Doubles.", False)
    assert spark.catalog.listFunctions(pattern="twi*") == [function]
    assert not spark.catalog.functionExists("twice", "default")
    spark.range(2).select("id", F.call_function("twice", "id").alias("n")).write.bucketBy(2, "n").saveAsTable("pairs")
    assert rows_of(spark, "pairs") == [(0, 0), (1, 2)]
    assert [column.isBucket for column in spark.catalog.listColumns("pairs")] == [False, True]


def test_a_script_takes_parameters_and_reports_its_mistakes(spark: SparkSession) -> None:
    script = "BEGIN DECLARE n = 1; WHILE n < :least DO SET n = n * 2; END WHILE; SELECT n; END"
    assert spark.sql(script, args={"least": 100}).collect()[0][0] == 128
    assert spark.sql("BEGIN SELECT INTERVAL '3' DAY AS `a b`; END").dtypes == [("a b", "interval day")]
    for wrong, condition in [
        ("BEGIN IF 1 THEN SELECT 1; END IF; END", "INVALID_BOOLEAN_STATEMENT"),
        ("BEGIN a: BEGIN SELECT 1; END b; END", "LABELS_MISMATCH"),
        ("BEGIN LEAVE nothing; END", "INVALID_LABEL_USAGE.DOES_NOT_EXIST"),
        ("BEGIN SELECT 1; DECLARE late INT; END", "INVALID_VARIABLE_DECLARATION.ONLY_AT_BEGINNING"),
    ]:
        with pytest.raises(PySparkException, match=condition):
            spark.sql(wrong)


def test_describe_gives_the_folder_and_hides_secrets(spark: SparkSession) -> None:
    spark.sql("CREATE TABLE notes (text STRING) TBLPROPERTIES (password = 'hunter2')")
    details = {row[0]: row[1] for row in spark.sql("DESCRIBE EXTENDED notes").collect()}
    assert details["Location"].endswith("/spark-warehouse/shop.db/notes")
    assert "hunter2" not in details["Table Properties"]
