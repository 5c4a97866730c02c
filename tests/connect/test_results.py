"""Rows on their way to and from a client, as Arrow."""

import datetime
import itertools
from decimal import Decimal

import pyarrow as pa
import pytest
from pyspark.sql import Row
from pyspark.sql import functions as sf

from tests.connect.wire import Wire, first_column

VALUES = {
    "boolean": [True, False],
    "tinyint": [-128, 127],
    "smallint": [-32768, 32767],
    "int": [-(2**31), 2**31 - 1],
    "bigint": [-(2**63), 2**63 - 1],
    "float": [1.5, float("inf")],
    "double": [0.1, -1e300],
    "decimal(9,2)": [Decimal("-1234567.89"), Decimal("0.01")],
    "decimal(38,0)": [Decimal(10**38 - 1), Decimal(-1)],
    "string": ["", "twelve bytes", "thirteen byte", "ü" * 100],
    "binary": [b"", b"\x00\xff" * 20],
    "date": [datetime.date(1, 1, 1), datetime.date(2024, 2, 29)],
    "timestamp": [datetime.datetime(1969, 12, 31, 23, 59, 59, 999999)],
    "timestamp_ntz": [datetime.datetime(2024, 3, 10, 2, 30)],
    "time(6)": [datetime.time(0, 0), datetime.time(23, 59, 59, 999999)],
    "interval day to second": [datetime.timedelta(days=-3, microseconds=1)],
    "array<array<string>>": [[], [None, [], ["a", None, "b" * 30]]],
    "map<string,array<int>>": [{}, {"a": [1, None], "b": None}],
    "struct<a:int,b:struct<c:string>>": [Row(a=None, b=None), Row(a=1, b=Row(c="x"))],
    "array<struct<d:decimal(5,1),e:boolean>>": [[Row(d=Decimal("1.5"), e=True), None]],
}


@pytest.mark.parametrize("type_name", VALUES)
def test_values_come_back_as_they_were_sent(spark, type_name) -> None:
    values = list(itertools.islice(itertools.cycle([*VALUES[type_name], None]), 67))
    frame = spark.createDataFrame(list(enumerate(values)), f"n int, v {type_name}")
    assert [row.v for row in frame.collect()] == values
    assert [row.v for row in frame.where("n % 5 > 1").collect()] == [v for n, v in enumerate(values) if n % 5 > 1]
    frame.toArrow().validate(full=True)


def test_arrow_types_are_sparks(spark) -> None:
    spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    frame = spark.sql(
        "SELECT NULL, TIMESTAMP'2024-01-01 09:00', make_interval(0, 1, 0, 2, 0, 0, 3), named_struct('a', 1, 'a', 2)"
    )
    table = frame._to_table()[0]
    assert table.schema.types[:3] == [pa.null(), pa.timestamp("us", "Asia/Tokyo"), pa.month_day_nano_interval()]
    assert table[1][0].value == 1704067200_000000
    assert tuple(table[2][0].as_py()) == (1, 2, 3_000_000_000)
    assert table[3][0].as_py() == {"a_0": 1, "a_1": 2}


def test_large_var_types(spark) -> None:
    spark.conf.set("spark.sql.execution.arrow.useLargeVarTypes", "true")
    table = spark.sql("SELECT 'a' AS s, X'01' AS b")._to_table()[0]
    assert table.schema.types == [pa.large_string(), pa.large_binary()]
    assert table.to_pylist() == [{"s": "a", "b": b"\x01"}]


def test_no_rows_and_no_columns(spark) -> None:
    assert spark.range(0).selectExpr("array(string(id)) AS a").toArrow().column_names == ["a"]
    assert spark.range(0).collect() == []
    assert spark.range(3).select().collect() == [Row()] * 3


def test_many_rows_keep_their_order(spark) -> None:
    frame = spark.range(400_000).select("id", sf.col("id").cast("string").alias("text")).toPandas()
    assert frame.id.tolist() == list(range(400_000))
    assert (frame.text.astype("int64") == frame.id).all()


def test_a_local_relation_too_large_for_the_plan_is_cached(spark) -> None:
    table = pa.table({"n": range(300_000)})
    assert spark.createDataFrame(table).toArrow()["n"].equals(table["n"])


def test_batches_stay_small_when_rows_are_wide(server) -> None:
    wire = Wire(server.url)
    responses = list(wire.stub.ExecutePlan(wire.request("SELECT repeat(string(id % 10), 50000) FROM range(500)")))
    assert max(response.ByteSize() for response in responses) < 5 << 20
    assert first_column(responses) == [str(n % 10) * 50000 for n in range(500)]


def test_a_batch_is_cut_into_chunks(spark) -> None:
    spark.client._preferred_arrow_chunk_size = 1024
    assert [row.id for row in spark.range(2000).collect()] == list(range(2000))


def test_metrics_count_the_rows_of_each_operator(spark) -> None:
    frame = spark.range(100).where("id % 10 = 0")
    frame.collect()
    root, nodes = frame.executionInfo.metrics.extract_graph()
    rows = {
        node.id: metric.value for node in nodes.values() for metric in node.metrics if metric.name == "numOutputRows"
    }
    assert (rows[root], max(rows.values())) == (10, 100)


def test_the_default_timestamp_type_reaches_schemas_and_casts(spark) -> None:
    spark.conf.set("spark.sql.timestampType", "TIMESTAMP_NTZ")
    frame = spark.createDataFrame([(datetime.datetime(2024, 3, 10, 2, 30), "2024")], "t timestamp, s string")
    assert frame.select("t", frame.s.cast("timestamp")).dtypes == [("t", "timestamp_ntz"), ("s", "timestamp_ntz")]
