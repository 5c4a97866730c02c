import gc
import math
import threading
from pathlib import Path

import pandas as pd
import pytest
from pyspark.errors import AnalysisException
from pyspark.sql import Row, SparkSession
from pyspark.sql import functions as F


def test_mistakes_are_raised_at_the_call(spark: SparkSession, tmp_path: Path) -> None:
    frame = spark.range(3).withColumn("pair", F.struct(F.lit(1).alias("left")))
    for condition, mistake in [
        ("PATH_NOT_FOUND", lambda: spark.read.csv(str(tmp_path / "none"))),
        ("UNSUPPORTED_DATATYPE", lambda: spark.read.schema("bad DDL")),
        ("TABLE_OR_VIEW_NOT_FOUND", lambda: spark.read.table("none")),
        ("UNRESOLVED_COLUMN", lambda: frame.filter("none > 1")),
        ("UNRESOLVED_COLUMN", lambda: frame["none"]),
        ("FIELD_NOT_FOUND", lambda: frame["pair.right"]),
        ("NUM_COLUMNS_MISMATCH", lambda: frame.union(spark.range(1))),
    ]:
        with pytest.raises(AnalysisException, match=condition):
            mistake()
    assert frame.select(frame["ID"], frame["pair.left"]).first() == (0, 1)


def test_a_frame_keeps_its_view_and_its_files(spark: SparkSession, tmp_path: Path) -> None:
    (tmp_path / "first.txt").write_text("one\n")
    spark.read.text(str(tmp_path)).createOrReplaceTempView("lines")
    early = spark.sql("SELECT * FROM lines")
    (tmp_path / "second.txt").write_text("two\n")
    spark.read.text(str(tmp_path)).createOrReplaceTempView("lines")
    assert (early.count(), spark.table("lines").count()) == (1, 2)


def test_a_column_outlives_its_frame(spark: SparkSession) -> None:
    frame = spark.range(5)
    column = frame["id"]
    for step in range(3):
        frame = frame.withColumn(f"c{step}", column + step)
    assert frame.filter(column == 4).collect() == [(4, 4, 5, 6)]


def test_a_column_keeps_its_identity_in_the_frames_made_from_its_own(spark: SparkSession) -> None:
    people = spark.createDataFrame([(1, "a"), (2, "b")], "id int, secret string")
    later = people.filter("id > 1").withColumn("twice", people.id * 2).select("id", "secret", "twice")
    assert people.select(later.id).collect() == [(1,), (2,)]
    assert people.orderBy(people.id.desc()).filter(later["id"] < 2).collect() == [(1, "a")]
    assert people.drop(later.secret).columns == ["id"]

    for other in (
        people.withColumn("id", F.lit(7)),
        people.select((people.id + 1).alias("id")),
        people.drop("id").withColumnRenamed("secret", "id"),
        people.drop("id").select("*", F.lit(7).alias("id")),
    ):
        assert people.drop(other.id).columns == ["id", "secret"]
        with pytest.raises(AnalysisException):
            people.select(other.id)


def test_dropping_a_column_that_both_sides_share_drops_the_left_one(spark: SparkSession) -> None:
    people = spark.createDataFrame([(1, "a")], "id int, name string")
    counts = people.groupBy("id").count()
    assert people.join(counts, people.id == counts.id).drop(counts.id).columns == ["name", "id", "count"]
    renamed = counts.withColumn("id", counts.id + 0)
    assert people.join(renamed, people.id == renamed.id).drop(renamed.id).columns == ["id", "name", "count"]


def test_a_frame_outlives_the_checkpoint_that_it_reads(spark: SparkSession) -> None:
    later = spark.range(5).localCheckpoint().filter("id > 1")
    gc.collect()
    assert later.select("id").count() == 3


def test_a_long_chain_needs_no_deep_recursion(spark: SparkSession) -> None:
    frame = spark.range(1)
    for _ in range(1200):
        frame = frame.withColumn("id", F.col("id") + 1)
    assert frame.first()[0] == 1200


def test_an_outer_reference_waits_for_its_query(spark: SparkSession) -> None:
    wanted = spark.range(2, 4).toDF("wanted").filter(F.col("wanted") == F.col("id").outer()).select("wanted")
    assert sorted(spark.range(5).filter(wanted.exists()).collect()) == [(2,), (3,)]


def test_a_udf_is_pickled_at_its_first_call(spark: SparkSession) -> None:
    factors = [2]
    scale = F.udf(lambda n: n * factors[0], "long")
    factors[0] = 3
    first = scale("id")
    factors[0] = 4
    assert spark.range(1, 2).select(first, scale("id")).first() == (3, 3)

    lock = threading.Lock()
    with pytest.raises(Exception, match="pickle"):
        F.udf(lambda: str(lock))()


def test_aggregates_from_a_dict_have_classic_names_and_order(spark: SparkSession) -> None:
    frame = spark.range(2).select(*(F.col("id").alias(name) for name in ("price", "score", "amount", "e", "z")))
    assert frame.agg({"price": "MEAN", "score": "std", "amount": "size"}).columns == [
        "stddev(score)",
        "count(amount)",
        "avg(price)",
    ]
    assert frame.rollup(["e"]).agg({"z": "max"}).columns == ["e", "max(z)"]


@pytest.mark.parametrize("third", ["text", [1, 2]], ids=["by column", "by row"])
def test_pandas_values_survive_as_without_arrow(spark: SparkSession, third: object) -> None:
    table = pd.DataFrame({"n": pd.Series([1], dtype="int32"), "x": [math.nan], "third": [third]})
    frame = spark.createDataFrame(table)
    assert frame.dtypes[:2] == [("n", "bigint"), ("x", "double")]
    assert math.isnan(frame.first().x)
    back = frame.select("third", F.struct("n").alias("pair")).toPandas()
    assert [(type(value), value) for value in back.iloc[0]] == [(type(third), third), (Row, Row(n=1))]


@pytest.mark.parametrize("rows", [0, 1, 2], ids=["empty", "without nulls", "with nulls"])
def test_plain_columns_reach_pandas_as_they_do_beside_others(spark: SparkSession, rows: int) -> None:
    types = ["boolean", "tinyint", "smallint", "int", "bigint", "float", "double", "string"]
    plain = [F.when(F.col("id") == 0, 1).cast(name).alias("same") for name in types]
    beside_a_date = spark.range(rows).select(*plain, F.current_date()).toPandas().iloc[:, :-1]
    pd.testing.assert_frame_equal(spark.range(rows).select(*plain).toPandas(), beside_a_date)


def test_rows_are_checked_against_a_schema(spark: SparkSession) -> None:
    with pytest.raises(TypeError, match="can not accept"):
        spark.createDataFrame([(1.5,)], "n int")
    assert spark.createDataFrame(zip([1], "a", strict=True), "n int, s string").collect() == [(1, "a")]
