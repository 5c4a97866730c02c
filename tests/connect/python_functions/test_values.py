import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from pyspark.errors import PythonException
from pyspark.sql import Row
from pyspark.sql import functions as F

EVERY_TYPE = """
    SELECT true, 1Y, 2S, 3, 9007199254740993L, 1.5F, 2.5D, 1.25, 12345678901234567890.12, 'é', X'00FF',
           DATE'1999-12-31',
           TIMESTAMP'2020-02-29 01:02:03.000004', TIMESTAMP_NTZ'2020-02-29 01:02:03', INTERVAL '1 02' DAY TO HOUR,
           array(1, NULL), map('k', array(DATE'2001-01-01')), named_struct('a', 1, 'b', named_struct('c', 'x'))
"""


def returned(spark, value, declared):
    return spark.range(1).select(F.udf(lambda: value, declared)()).first()[0]


@pytest.mark.parametrize("wrap", [F.udf, F.arrow_udf, F.pandas_udf])
def test_every_type_comes_back_unchanged(spark, wrap):
    spark.conf.set("spark.sql.session.timeZone", "America/New_York")
    table = spark.sql(EVERY_TYPE)
    table = table.toDF(*[f"c{index}" for index in range(len(table.columns))])
    same = table.select([wrap(lambda value: value, field.dataType)(field.name) for field in table.schema])
    assert tuple(same.first()) == tuple(table.first())


@pytest.mark.parametrize("wrap", [F.udf, F.arrow_udf, F.pandas_udf])
def test_nulls_of_every_flat_type_come_back(spark, wrap):
    types = ["boolean", "int", "double", "decimal(5,1)", "string", "date", "timestamp", "array<int>", "map<int,int>"]
    same = [wrap(lambda value: value, name)(F.lit(None).cast(name)) for name in types]
    assert tuple(spark.range(1).select(same).first()) == (None,) * len(types)


def test_plain_functions_get_the_values_that_collect_gives(spark):
    table = spark.sql(EVERY_TYPE)
    table = table.toDF(*[f"c{index}" for index in range(len(table.columns))])
    assert table.select(F.udf(lambda *values: repr(values))(*table.columns)).first()[0] == repr(tuple(table.first()))


def test_plain_functions_get_nulls_and_intervals(spark):
    nested = spark.sql("VALUES (array(1), map(1, 2), struct(3 AS a), INTERVAL 14 MONTH), (NULL, NULL, NULL, NULL)")
    assert nested.select(F.udf(lambda *values: repr(values))("*")).collect() == [
        ("([1], {1: 2}, Row(a=3), 14)",),
        ("(None, None, None, None)",),
    ]


def test_pandas_sees_times_in_the_session_zone(spark):
    spark.conf.set("spark.sql.session.timeZone", "GMT+02:00")
    hour = F.pandas_udf(lambda times: times.dt.hour, "int")
    assert spark.sql("SELECT TIMESTAMP'2020-01-01 05:00:00Z' AS t").select(hour("t")).first()[0] == 7


@pytest.mark.parametrize(
    ("value", "declared", "expected"),
    [
        (3, "double", 3.0),
        (3.0, "int", 3),
        (np.int64(3), "int", 3),
        (np.float32(0.5), "double", 0.5),
        (np.array([1, 2]), "array<double>", [1.0, 2.0]),
        (1, "boolean", True),
        (2, "decimal(3,1)", Decimal("2.0")),
        (Decimal("1.25"), "decimal(3,1)", Decimal("1.3")),
        (datetime.date(2020, 1, 2), "timestamp_ntz", datetime.datetime(2020, 1, 2)),
        ({"b": 1}, "a int, b double", Row(a=None, b=1.0)),
        (1e10, "string", "1.0E10"),
        ([1, None, True, {"a": 0.5}], "string", "[1, null, true, {a=0.5}]"),
    ],
)
def test_another_type_is_converted_where_nothing_is_lost(spark, value, declared, expected):
    assert repr(returned(spark, value, declared)) == repr(expected)


@pytest.mark.parametrize(
    ("value", "declared"),
    [
        (1.5, "int"),
        (2**31, "int"),
        (2**53 + 1, "double"),
        ("1", "int"),
        (5, "boolean"),
        (1000, "decimal(3,1)"),
        ("ab", "array<string>"),
        ([0.5], "array<int>"),
        ((1, 2, 3), "a int, b int"),
        ("2020-01-01", "date"),
    ],
)
def test_a_value_that_does_not_fit_stops_the_query(spark, value, declared):
    with pytest.raises(PythonException, match="not a value of its declared type"):
        returned(spark, value, declared)


def test_pandas_results_are_checked_too(spark):
    numbers = spark.range(0, 2, 1, 1)
    assert numbers.select(F.pandas_udf(lambda n: n.where(n > 0), "int")("id").alias("n")).collect() == [(None,), (1,)]
    for lossy in (lambda n: n / 2, lambda n: pd.Series([0.5, None], dtype=object)):
        with pytest.raises(PythonException, match=r"returned 0\.5"):
            numbers.select(F.pandas_udf(lossy, "int")("id")).collect()


def test_user_defined_types(spark):
    from pyspark.ml.linalg import Vectors, VectorUDT

    vectors = spark.range(2, 3).select(F.udf(lambda n: Vectors.dense(n, 1), VectorUDT())("id").alias("v"))
    assert vectors.select("v", F.udf(lambda v: v.dot(v), "double")("v")).first() == (Vectors.dense(2, 1), 5.0)
