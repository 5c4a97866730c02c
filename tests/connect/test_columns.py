"""Column expressions and types through the PySpark client."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pytest
from pyspark.errors import AnalysisException, ParseException
from pyspark.sql import Row, Window
from pyspark.sql import functions as F
from pyspark.sql import types as T


class Point:
    def __init__(self, x: float, y: float) -> None:
        self.x, self.y = x, y


class PointType(T.UserDefinedType):
    @classmethod
    def sqlType(cls) -> T.DataType:  # noqa: N802
        return T.ArrayType(T.DoubleType(), False)

    @classmethod
    def module(cls) -> str:
        return __name__

    def serialize(self, obj: Point) -> list[float]:
        return [obj.x, obj.y]

    def deserialize(self, datum: list[float]) -> Point:
        return Point(*datum)


Point.__UDT__ = PointType()


@pytest.mark.parametrize(
    ("value", "type_name"),
    [
        (None, "void"),
        (True, "boolean"),
        (np.int8(-3), "tinyint"),
        (np.int16(300), "smallint"),
        (7, "int"),
        (2**40, "bigint"),
        (np.float32(1.5), "float"),
        (-2.25, "double"),
        (Decimal("-12345678901.50"), "decimal(13,2)"),
        ("it's", "string"),
        (b"\x00\xff", "binary"),
        (date(1200, 6, 15), "date"),
        (datetime(2024, 2, 29, 1, 2, 3, 4), "timestamp"),
        (time(13, 45, 30, 5), "time(6)"),
        (timedelta(days=-1, microseconds=5), "interval day to second"),
        ([1, None], "array<int>"),
    ],
)
def test_literal(spark, value, type_name) -> None:
    frame = spark.range(1).select(F.lit(value).alias("v"))
    assert frame.dtypes == [("v", type_name)]
    assert frame.first().v == value


def test_generated_names(spark) -> None:
    frame = spark.createDataFrame([(1, "x")], "a int, b string")
    window = Window.partitionBy("b").orderBy(F.desc("a"))
    named = {
        "(NOT (a = 1))": frame.a != 1,
        "POWER(a, 2)": frame.a**2,
        "negative(a)": -frame.a,
        "substr(b, 1, 2)": frame.b.substr(1, 2),
        "a": frame.a.cast("long").cast("string"),
        "CAST((a + 1) AS BIGINT)": (frame.a + 1).cast("long"),
        "((a >= 1) AND (a <= 2))": frame.a.between(1, 2),
        "(a IN (1, 2))": frame.a.isin(1, 2),
        "b LIKE x": frame.b.like("x"),
        "TRIM(LEADING x FROM b)": F.ltrim("b", F.lit("x")),
        "CASE WHEN (a > 1) THEN 1 ELSE 2 END": F.when(frame.a > 1, 1).otherwise(2),
        "upper(b)": F.call_function("upper", "b"),
        "sum(a) OVER (PARTITION BY b ORDER BY a DESC NULLS LAST ROWS BETWEEN -1 FOLLOWING AND 2 FOLLOWING)": F.sum(
            "a"
        ).over(window.rowsBetween(-1, 2)),
    }
    assert frame.select(*named.values()).columns == list(named)


def test_names_with_dots_and_stars(spark) -> None:
    frame = spark.createDataFrame([(1, Row(x=2, y=3))], "`a.b` int, s struct<x: int, y: int>").alias("t")
    assert tuple(frame.select("`a.b`", "t.s.x", "s.*", frame["s"]["y"]).first()) == (1, 2, 2, 3, 3)
    assert frame.select(frame["*"], "t.*").columns == ["a.b", "s", "a.b", "s"]
    with pytest.raises(AnalysisException, match="INVALID_ATTRIBUTE_NAME_SYNTAX"):
        frame.select("`a.b").collect()


def test_window_frames_and_nulls(spark) -> None:
    frame = spark.createDataFrame([(1, None), (2, 20), (4, None), (5, 50)], "k int, v int")
    ordered = Window.partitionBy(F.lit(0)).orderBy("k")
    whole = ordered.rowsBetween(Window.unboundedPreceding, Window.unboundedFollowing)
    rows = frame.select(
        F.sum("k").over(ordered.rangeBetween(-1, Window.currentRow)),
        F.sum("k").over(ordered.rowsBetween(1, 2)),
        F.last("v", ignorenulls=True).over(ordered),
        F.nth_value("v", 2, ignoreNulls=True).over(whole),
        F.lag("k", 1, -1).over(ordered),
    ).collect()
    assert [tuple(row) for row in rows] == [
        (1, 6, None, 50, -1),
        (3, 9, 20, 50, 1),
        (4, 5, 20, 50, 2),
        (9, None, 50, 50, 4),
    ]


def test_casts(spark) -> None:
    frame = spark.createDataFrame([("12",), ("x",)], "s string")
    assert [row[0] for row in frame.select(frame.s.try_cast(T.ShortType())).collect()] == [12, None]
    with pytest.raises(Exception, match="CAST_INVALID_INPUT"):
        frame.select(frame.s.cast("int")).collect()
    with pytest.raises(ParseException):
        frame.select(frame.s.cast("no such type")).collect()


def test_metadata(spark) -> None:
    frame = spark.range(1).select(F.col("id").alias("a", metadata={"unit": "m"}), "id").withMetadata("id", {"n": 1})
    assert [field.metadata for field in frame.filter("a >= 0").schema] == [{"unit": "m"}, {"n": 1}]


def test_a_schema_comes_back_as_it_was_sent(spark) -> None:
    inner = T.StructType([T.StructField("n", T.DecimalType(20, 3), False, {"comment": "é"})])
    schema = T.StructType(
        [
            T.StructField("a", T.ArrayType(inner, False)),
            T.StructField("m", T.MapType(T.StringType(), T.TimestampNTZType(), False), False),
            T.StructField("d", T.DayTimeIntervalType(1, 2)),
            T.StructField("t", T.TimestampType()),
        ]
    )
    assert spark.createDataFrame([], schema).schema == schema
    moment = datetime(2024, 1, 2, 3, 4, tzinfo=UTC)
    row = ([Row(n=Decimal("1.500"))], {"k": datetime(2024, 1, 1)}, timedelta(hours=3), moment)
    returned = spark.createDataFrame([row], schema).first()
    assert returned[:3] == row[:3]
    assert returned.t.astimezone(UTC) == moment


def test_user_defined_types_pass_through(spark) -> None:
    frame = spark.createDataFrame([(1, Point(1.0, 2.0), [Point(3.0, 4.0)])], ["id", "p", "ps"])
    result = frame.filter("id = 1").select(F.col("p").alias("q"), "ps")
    assert [type(field.dataType).__name__ for field in result.schema] == ["PointType", "ArrayType"]
    assert result.schema["q"].metadata == {}
    row = result.first()
    assert (row.q.y, row.ps[0].x) == (2.0, 3.0)
