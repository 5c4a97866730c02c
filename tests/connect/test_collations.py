"""Collations, CHAR and VARCHAR in the schemas that the PySpark client sends and receives."""

from pathlib import Path

import pytest
from pyspark.errors import AnalysisException, PySparkException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

LCASE = T.StringType("UTF8_LCASE")


def test_local_rows_keep_their_collations(spark: SparkSession) -> None:
    schema = T.StructType([T.StructField("name", LCASE), T.StructField("tags", T.ArrayType(T.StringType("de_CI")))])
    people = spark.createDataFrame([("ada", ["Ä"]), ("ADA", ["ä"]), ("Bob", [])], schema)
    assert people.schema == schema
    assert people.distinct().count() == 2
    assert people.where(F.col("name") == "Ada").count() == 2
    assert people.join(people.select("name"), "name").count() == 5


def test_collate_orders_a_frame(spark: SparkSession) -> None:
    words = spark.createDataFrame([("ö",), ("z",), ("A",)], "word string")
    assert [row.word for row in words.orderBy(F.collate("word", "de")).collect()] == ["A", "ö", "z"]
    assert [row.word for row in words.orderBy(F.collate("word", "sv")).collect()] == ["A", "z", "ö"]


def test_the_result_of_a_python_function_has_its_collation(spark: SparkSession) -> None:
    letter = F.udf(lambda number: "aA"[number % 2], LCASE)
    assert spark.range(4).select(letter("id")).distinct().count() == 1


def test_a_reader_takes_collations_but_no_lengths(spark: SparkSession, tmp_path: Path) -> None:
    path = tmp_path / "names.csv"
    path.write_text("ada\nADA\n")
    assert spark.read.csv(str(path), T.StructType([T.StructField("name", LCASE)])).distinct().count() == 1
    for schema in ("name CHAR(3)", T.StructType([T.StructField("name", T.VarcharType(3))])):
        with pytest.raises(AnalysisException, match="UNSUPPORTED_CHAR_OR_VARCHAR_AS_STRING"):
            spark.read.csv(str(path), schema).collect()


def test_a_parsed_type_keeps_its_lengths(spark: SparkSession) -> None:
    parsed = T.DataType.fromDDL("a STRING, b MAP<CHAR(2), ARRAY<VARCHAR(5)>>")
    sized = T.MapType(T.CharType(2), T.ArrayType(T.VarcharType(5)))
    assert parsed == T.StructType([T.StructField("a", T.StringType()), T.StructField("b", sized)])
    word = F.udf(lambda number: "long" * number, "VARCHAR(2)")
    assert spark.range(1, 2).select(word("id")).collect()[0][0] == "long"


def test_only_a_table_takes_a_schema_with_lengths(spark: SparkSession) -> None:
    schema = T.StructType([T.StructField("code", T.CharType(3))])
    with pytest.raises(AnalysisException, match="UNSUPPORTED_CHAR_OR_VARCHAR_AS_STRING"):
        spark.sql("SELECT 'a' AS code").to(schema).collect()
    spark.catalog.createTable("codes", source="parquet", schema=schema)
    spark.sql("INSERT INTO codes VALUES ('a')")
    assert spark.table("codes").collect()[0].code == "a  "
    with pytest.raises(PySparkException, match="EXCEED_LIMIT_LENGTH"):
        spark.sql("INSERT INTO codes VALUES ('abcd')")
    spark.sql("DROP TABLE codes")
