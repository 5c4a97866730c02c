"""The DataFrame operations that SQL cannot say. The expected values are Spark 4.1.2's."""

import math
from collections.abc import Callable
from typing import Any

import pytest
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, Observation, SparkSession
from pyspark.sql import functions as sf
from pyspark.sql.types import DataType, StructType

NAN = float("nan")


def rows(frame: DataFrame) -> list[tuple[Any, ...]]:
    return [tuple("NaN" if isinstance(v, float) and math.isnan(v) else v for v in row) for row in frame.collect()]


def values(frame: DataFrame) -> list[Any]:
    return [row[0] for row in rows(frame)]


def partitions(frame: DataFrame) -> dict[int, list[Any]]:
    found: dict[int, list[Any]] = {}
    for value, partition in rows(frame.select(frame.columns[0], sf.spark_partition_id())):
        found.setdefault(partition, []).append(value)
    return found


def error_of(make: Callable[[], DataFrame]) -> str | None:
    with pytest.raises(PySparkException) as raised:
        make().collect()
    return raised.value.getCondition()


def schema(ddl: str) -> StructType:
    parsed = DataType.fromDDL(ddl)
    assert isinstance(parsed, StructType)
    return parsed


@pytest.fixture
def ten(spark: SparkSession) -> DataFrame:
    return spark.range(0, 10, 1, 2)


@pytest.fixture
def gaps(spark: SparkSession) -> DataFrame:
    data = [(1, "a", 1.5, True), (2, None, NAN, None), (None, "b", None, False), (1, "b", 3.0, True)]
    return spark.createDataFrame(data, "i INT, s STRING, d DOUBLE, b BOOLEAN")


@pytest.fixture
def nested(spark: SparkSession) -> DataFrame:
    return spark.sql(
        "SELECT if(id = 0, NULL, named_struct('a', id, 'b', named_struct('c', 2, 'd', 3))) AS s, "
        "array(named_struct('x', id, 'y', 'why')) AS l, map('k', named_struct('x', 1, 'y', id)) AS m FROM range(2)"
    )


def test_places_rows_as_spark_does(ten: DataFrame) -> None:
    assert partitions(ten.repartition(3, "id")) == {0: [3, 6, 7], 1: [0], 2: [1, 2, 4, 5, 8, 9]}
    assert {p: len(ids) for p, ids in partitions(ten.repartition(4)).items()} == {0: 2, 1: 4, 2: 2, 3: 2}
    assert partitions(ten.repartitionByRange(3, sf.desc("id"))) == {0: [6, 7, 8, 9], 1: [3, 4, 5], 2: [0, 1, 2]}
    by_id = ten.repartitionById(3, ten.id.cast("int") - 4)
    assert partitions(by_id) == {0: [1, 4, 7], 1: [2, 5, 8], 2: [0, 3, 6, 9]}
    assert list(partitions(ten.repartition("id"))) == [0], "small partitions become one"
    assert partitions(ten.coalesce(1)) == {0: list(range(10))}
    assert values(ten.sortWithinPartitions(sf.desc("id"))) == [4, 3, 2, 1, 0, 9, 8, 7, 6, 5]


def test_row_functions_see_local_data_as_one_partition(gaps: DataFrame) -> None:
    numbered = gaps.withColumn("n", sf.monotonically_increasing_id()).select("n", sf.spark_partition_id())
    assert rows(numbered) == [(0, 0), (1, 0), (2, 0), (3, 0)]


def test_many_rows_fall_into_even_ranges(spark: SparkSession) -> None:
    ranged = spark.range(200_000).select((sf.col("id") * 7919 % 200_000).alias("n")).repartitionByRange(4, "n")
    parts = rows(ranged.groupBy(sf.spark_partition_id().alias("p")).agg(sf.min("n"), sf.max("n")).sort("p"))
    assert [low for _, low, _ in parts[1:]] == [high + 1 for _, _, high in parts[:-1]]
    assert all(35_000 < high - low < 65_000 for _, low, high in parts)


def test_a_repartition_that_nothing_sees_is_not_run(ten: DataFrame, capsys: pytest.CaptureFixture[str]) -> None:
    moved = ten.repartition(5).filter("id > 1")
    for unseen in (moved.groupBy("id").count(), moved.sort("id"), moved.join(ten, "id")):
        unseen.explain()
        assert "Repartition" not in capsys.readouterr().out
    for seen in (moved, moved.agg(sf.collect_list("id")), moved.select(sf.rand(1).alias("r")).agg(sf.sum("r"))):
        seen.explain()
        assert "Repartition" in capsys.readouterr().out


def test_samples_the_rows_that_spark_does(spark: SparkSession, ten: DataFrame) -> None:
    assert values(ten.sample(0.5, 1)) == [2, 3, 6, 7, 8]
    assert values(ten.sample(0.5, 1).filter("id > 2")) == [3, 6, 7, 8]
    assert values(ten.sample(True, 0.5, 1)) == [0, 2, 3, 4]
    copies = spark.range(0, 50_000, 1, 3).sample(True, 2.5, -9)
    assert rows(copies.agg(sf.count("id"), sf.sum("id"))) == [(125_472, 3_135_640_482)]
    assert values(ten.sampleBy(ten.id % 3, {0: 1.0, 1: 0.5}, 1)) == [0, 3, 6, 7, 9]
    parts = ten.select(-ten.id).randomSplit([1.0, 2.0], 5)
    assert [values(part) for part in parts] == [[-4, -3, -9], [-2, -1, 0, -8, -7, -6, -5]]


def test_tail_gives_the_last_rows(spark: SparkSession) -> None:
    assert [row.id for row in spark.range(100_000).tail(3000)] == list(range(97_000, 100_000))
    assert [row.id for row in spark.range(2).tail(5)] == [0, 1]
    assert spark.range(2).tail(0) == []


def test_pivot_finds_its_values(spark: SparkSession, gaps: DataFrame) -> None:
    counts = gaps.groupBy("i").pivot("s").count()
    assert counts.columns == ["i", "null", "a", "b"]
    assert rows(counts.sort(gaps.i)) == [(None, None, None, 1), (1, None, 1, 1), (2, 1, None, None)]
    assert gaps.filter("false").groupBy("s").pivot("i").count().columns == ["s"]
    assert error_of(lambda: spark.range(10_001).groupBy().pivot("id").count()) == "_LEGACY_ERROR_TEMP_1324"


def test_unpivot_and_transpose(gaps: DataFrame) -> None:
    known = gaps.select("s", "i", "d").filter("i = 1")
    assert rows(known.unpivot("s", None, "k", "v")) == [("a", "i", 1), ("a", "d", 1.5), ("b", "i", 1), ("b", "d", 3)]
    assert known.melt(known.i + 1, [known.d * 2], "k", "v").first() == (2, "(d * 2)", 3.0)
    assert known.transpose().columns == ["key", "a", "b"]
    assert rows(known.sort(sf.desc("s")).transpose("s")) == [("i", 1.0, 1.0), ("d", 1.5, 3.0)]
    assert error_of(lambda: known.transpose("i")) == "TRANSPOSE_NO_LEAST_COMMON_TYPE"
    assert error_of(lambda: known.unpivot(("s", "i", "d"), None, "k", "v")) == "UNPIVOT_REQUIRES_VALUE_COLUMNS"


def test_fills_drops_and_replaces(gaps: DataFrame) -> None:
    assert rows(gaps.fillna(7.9))[1:3] == [(2, None, 7.9, None), (7, "b", 7.9, False)]
    assert rows(gaps.fillna({"s": 3, "i": "5", "b": True}))[1:3] == [(2, "3", "NaN", True), (5, "b", None, False)]
    assert [field.nullable for field in gaps.fillna(0.5).schema] == [True, True, False, True]
    assert values(gaps.dropna()) == [1, 1]
    assert values(gaps.dropna(thresh=2)) == [1, None, 1]
    assert values(gaps.dropna("all", subset=["s", "d"])) == [1, None, 1]
    assert values(gaps.dropna(thresh=5)) == []
    assert rows(gaps.replace({1: 2, 2: 1, NAN: 0}).select("i", "d")) == [(2, 1.5), (1, 0.0), (None, None), (2, 3.0)]
    assert values(gaps.replace("b", None, ["s"]).select("s")) == ["a", None, None, None]
    assert error_of(lambda: gaps.fillna(0, "missing")) == "UNRESOLVED_COLUMN.WITH_SUGGESTION"


def test_summaries(gaps: DataFrame) -> None:
    assert rows(gaps.describe("i", "s", "b")) == [
        ("count", "3", "3"),
        ("mean", "1.3333333333333333", None),
        ("stddev", rows(gaps.agg(sf.stddev("i").cast("string")))[0][0], None),
        ("min", "1", "a"),
        ("max", "2", "b"),
    ]
    assert rows(gaps.select("i").summary("75%", "count_distinct", "10%")) == [
        ("75%", "2"),
        ("count_distinct", "2"),
        ("10%", "1"),
    ]
    assert error_of(lambda: gaps.summary("median")) == "UNRECOGNIZED_STATISTIC"


@pytest.mark.parametrize("partitions", [1, 3])
def test_quartiles_count_nan_as_the_greatest(spark: SparkSession, partitions: int) -> None:
    numbers = spark.createDataFrame([(1.0,), (2.0,), (math.nan,), (3.0,), (math.nan,)], "a double")
    quartiles = numbers.repartition(partitions).summary("25%", "50%", "75%")
    assert rows(quartiles) == [("25%", "2.0"), ("50%", "3.0"), ("75%", "NaN")]


def test_statistics(spark: SparkSession, gaps: DataFrame) -> None:
    table = gaps.crosstab("i", "s")
    assert table.columns == ["i_s", "a", "b", "null"]
    assert sorted(rows(table)) == [("1", 1, 1, 0), ("2", 0, 0, 1), ("null", 0, 1, 0)]
    numbers = gaps.filter("b IS NOT NULL")
    assert numbers.cov("i", "d") == pytest.approx(0.75)
    assert numbers.corr("i", "d") == pytest.approx(math.sqrt(0.75))
    assert gaps.approxQuantile(["i", "d"], [0.0, 0.5, 1.0], 0.0) == [[1.0, 1.0, 2.0], [1.5, 1.5, 3.0]]
    assert gaps.filter("false").approxQuantile("i", [0.5], 0.1) == []
    skewed = spark.range(0, 100_000, 1, 4).selectExpr("if(id % 3 = 0, -1, id) AS n")
    (frequent,) = values(skewed.freqItems(["n"], 0.25))
    assert -1 in frequent
    assert len(frequent) <= 4


def test_edits_fields(nested: DataFrame) -> None:
    edited = nested.select(nested.s.withField("b.c", sf.lit("x")).dropFields("a", "b.d").withField("e", nested.s.a))
    assert edited.dtypes[0][1] == "struct<b:struct<c:string>,e:bigint>"
    assert values(edited) == [None, (("x",), 1)]
    assert nested.select(nested.s.withField("A", sf.lit(5))).columns == ["update_fields(s, WithField(5))"]
    assert error_of(lambda: nested.select(nested.s.dropFields("a", "b"))) == "DATATYPE_MISMATCH.CANNOT_DROP_ALL_FIELDS"
    assert error_of(lambda: nested.select(nested.s.withField("x.y", sf.lit(1)))) == "FIELD_NOT_FOUND"


def test_fits_a_schema_by_name(gaps: DataFrame, nested: DataFrame) -> None:
    assert rows(gaps.to(schema("S STRING, extra INT, i STRING")))[0] == ("a", None, "1")
    wanted = (
        "m MAP<STRING, STRUCT<y: INT>>, l ARRAY<STRUCT<y: STRING, x: DOUBLE>>, s STRUCT<b: STRUCT<z: INT, D: LONG>>"
    )
    assert rows(nested.to(schema(wanted))) == [
        ({"k": (0,)}, [("why", 0.0)], None),
        ({"k": (1,)}, [("why", 1.0)], ((None, 3),)),
    ]
    assert error_of(lambda: gaps.to(schema("s INT"))) == "INVALID_COLUMN_OR_FIELD_DATA_TYPE"
    assert error_of(lambda: gaps.to(schema("i INT NOT NULL"))) == "NULLABLE_COLUMN_OR_FIELD"


def test_selects_columns_by_pattern(gaps: DataFrame) -> None:
    assert gaps.select(gaps.colRegex("`[ID]`"), gaps.colRegex("s")).columns == ["i", "d", "s"]
    assert gaps.select(gaps.colRegex("`(s|d)?+.+`")).columns == ["i", "b"]


def test_observes_rows_that_are_filtered_later(spark: SparkSession) -> None:
    seen = Observation()
    frame = spark.range(100_000).withColumn("twice", sf.col("id") * 2)
    observed = frame.observe(seen, sf.count(sf.lit(1)).alias("n"), (sf.max("twice") + 1).alias("top"))
    assert observed.filter("id < 3").count() == 3
    assert seen.get == {"n": 100_000, "top": 199_999}
    not_aggregated = "INVALID_OBSERVED_METRICS.NON_AGGREGATE_FUNC_ARG_IS_ATTRIBUTE"
    assert error_of(lambda: frame.observe("name", sf.col("id"))) == not_aggregated


def test_knows_plans_that_mean_the_same(spark: SparkSession) -> None:
    first, second, third = (spark.range(5).withColumn(f"c{i}", sf.col("id") * n) for i, n in enumerate((2, 2, 3)))
    assert first.sameSemantics(second)
    assert first.semanticHash() == second.semanticHash()
    assert not first.sameSemantics(third)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [None, None, 4, 4, 9, None]),
        ({"allowExactMatches": False}, [None, None, 1, 4, 9, None]),
        ({"direction": "forward"}, [None, 1, 4, 9, None, 3]),
        ({"direction": "nearest"}, [None, 1, 4, 9, 9, 3]),
        ({"direction": "nearest", "tolerance": 1}, [None, 1, 4, 9, None, 3]),
    ],
)
def test_joins_as_of_a_time(spark: SparkSession, options: dict[str, Any], expected: list[int | None]) -> None:
    left: Any = spark.createDataFrame(
        [("a", None), ("a", 0), ("a", 4), ("a", 8), ("a", 12), ("b", 2)], "k STRING, t INT"
    )
    right = spark.createDataFrame([("a", 1), ("a", 4), ("a", 9), ("b", 3), ("a", None)], "k STRING, u INT")
    if "tolerance" in options:
        options = {**options, "tolerance": sf.lit(options["tolerance"])}
    joined = left._joinAsOf(right, "t", "u", on="k", how="left", **options)
    assert joined.columns == ["k", "t", "k", "u"]
    assert values(joined.sort(left.k, "t").select("u")) == expected
