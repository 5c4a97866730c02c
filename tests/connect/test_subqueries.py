"""Subqueries, lateral joins, lambdas and parameters, as the DataFrame API writes them."""

import datetime

import pytest
from pyspark.errors import AnalysisException, PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sf


def rows(frame: DataFrame) -> list[tuple[object, ...]]:
    return sorted(tuple(row) for row in frame.collect())


@pytest.fixture
def shops(spark: SparkSession) -> DataFrame:
    return spark.createDataFrame([(1, 10), (2, 25), (3, 5)], "id int, goal int")


@pytest.fixture
def sales(spark: SparkSession) -> DataFrame:
    return spark.createDataFrame([(1, 4), (1, 9), (2, 30)], "shop int, amount int")


def test_scalar_subquery_reads_the_outer_row(shops: DataFrame, sales: DataFrame) -> None:
    count = sales.where(sf.col("shop") == sf.col("id").outer()).select(sf.count("*")).scalar()
    assert rows(shops.select("id", count)) == [(1, 2), (2, 1), (3, 0)]


def test_scalar_subquery_must_give_one_row(shops: DataFrame, sales: DataFrame) -> None:
    with pytest.raises(PySparkException, match="SCALAR_SUBQUERY_TOO_MANY_ROWS"):
        shops.select(sales.select("amount").scalar()).collect()


def test_scalar_subquery_keeps_the_order_of_rows(spark: SparkSession) -> None:
    numbers = spark.range(10_000)
    above_mean = numbers.orderBy(sf.desc("id")).where(sf.col("id") > numbers.select(sf.avg("id")).scalar())
    assert [row.id for row in above_mean.collect()] == list(range(9_999, 4_999, -1))


def test_exists_finds_the_outer_frame_by_its_column(shops: DataFrame, sales: DataFrame) -> None:
    has_sales = sales.where(sales["shop"] == shops["id"].outer()).exists()
    assert rows(shops.where(~has_sales).select("id")) == [(3,)]


def test_isin_takes_a_frame(shops: DataFrame, sales: DataFrame) -> None:
    assert rows(shops.where(sf.col("id").isin(sales.select("shop"))).select("id")) == [(1,), (2,)]
    pair = sf.struct("id", sf.col("goal") - 1)
    assert rows(shops.where(pair.isin(sales)).select("id")) == [(1,)]


def test_lateral_join(spark: SparkSession, shops: DataFrame, sales: DataFrame) -> None:
    best = sales.where(sf.col("shop") == sf.col("id").outer()).orderBy(sf.desc("amount")).limit(1)
    assert rows(shops.lateralJoin(best, how="left").select("id", "amount")) == [(1, 9), (2, 30), (3, None)]
    counted = spark.tvf.explode(sf.sequence(sf.lit(1), sf.col("id").outer()))
    assert rows(shops.lateralJoin(counted, sf.col("col") > 1).select("id", "col")) == [(2, 2), (3, 2), (3, 3)]


def test_nested_lambdas_read_columns_and_each_other(shops: DataFrame) -> None:
    steps = sf.sequence(sf.lit(1), "id")
    totals = sf.transform(steps, lambda x: sf.aggregate(steps, shops["goal"], lambda total, y: total + x * y))
    assert rows(shops.select("id", totals)) == [(1, [11]), (2, [28, 31]), (3, [11, 17, 23])]


def test_parameters_stay_values(spark: SparkSession) -> None:
    text = "it's'; DROP VIEW v; -- :day ?"
    day = datetime.date(2020, 1, 31)
    assert rows(spark.sql("SELECT :text, :day + 1", {"text": text, "day": day})) == [(text, datetime.date(2020, 2, 1))]
    assert rows(spark.sql("SELECT id + ? FROM range(9) LIMIT ?", [10, 2])) == [(10,), (11,)]
    assert rows(spark.sql("SELECT :m['a']", {"m": sf.create_map(sf.lit("a"), sf.lit(7))})) == [(7,)]
    assert rows(spark.sql("SELECT IDENTIFIER(:name) FROM range(1)", {"name": "id"})) == [(0,)]


def test_parameters_must_be_given_as_values(spark: SparkSession) -> None:
    with pytest.raises(AnalysisException, match="UNBOUND_SQL_PARAMETER"):
        spark.sql("SELECT :a, :b", {"a": 1})
    with pytest.raises(AnalysisException, match="INVALID_SQL_ARG"):
        spark.sql("SELECT :a FROM range(1)", {"a": sf.col("id")})
