"""from_avro and to_avro, against fastavro."""

import io
import json
from typing import Any

import fastavro
import pytest
from pyspark.errors import PySparkException
from pyspark.sql import functions as F
from pyspark.sql.avro.functions import from_avro, to_avro
from pyspark.sql.connect.session import SparkSession

FIELDS: list[dict[str, Any]] = [
    {"name": "id", "type": "long"},
    {"name": "suit", "type": {"type": "enum", "name": "suit", "symbols": ["CUPS", "COINS"]}},
    {"name": "tags", "type": {"type": "map", "values": ["null", {"type": "array", "items": "string"}]}},
]
SCHEMA = {"type": "record", "name": "card", "fields": FIELDS}
CARDS = [
    {"id": -(2**40), "suit": "COINS", "tags": {"a": ["x", "é" * 20], "b": None}},
    {"id": 1, "suit": "CUPS", "tags": {}},
]


def encoded(schema: Any, value: Any) -> bytes:
    out = io.BytesIO()
    fastavro.schemaless_writer(out, schema, value)
    return out.getvalue()


def test_values_round_trip(spark: SparkSession) -> None:
    messages = [*(encoded(SCHEMA, card) for card in CARDS), None]
    cards = spark.createDataFrame([(each,) for each in messages], "v binary").select(
        from_avro("v", json.dumps(SCHEMA)).alias("c")
    )
    assert [row.asDict(recursive=True)["c"] for row in cards.collect()] == [*CARDS, None]
    assert not cards.schema.jsonValue()["fields"][0]["type"]["fields"][0]["nullable"]
    assert [row[0] for row in cards.select(to_avro("c", json.dumps(SCHEMA))).collect()] == messages


def test_the_schema_that_is_left_out_is_that_of_files(spark: SparkSession) -> None:
    [row] = spark.range(5, 6).select(to_avro("id"), to_avro(F.expr("struct(id, nullif(id, 0))"))).collect()
    assert tuple(row) == (b"\x0a", b"\x0a\x00\x0a")


def test_a_reader_schema_evolves_values(spark: SparkSession) -> None:
    newer = SCHEMA | {"fields": [{"name": "note", "type": "string", "default": "none"}, FIELDS[0]]}
    card = from_avro(F.lit(encoded(SCHEMA, CARDS[1])), json.dumps(SCHEMA), {"avroSchema": json.dumps(newer)})
    assert tuple(spark.range(1).select(card).collect()[0][0]) == ("none", 1)


def test_damaged_values_fail_or_become_null(spark: SparkSession) -> None:
    whole = encoded(SCHEMA, CARDS[0])
    frame = spark.createDataFrame([(whole[:size],) for size in range(len(whole) + 1)], "v binary")
    with pytest.raises(PySparkException, match="MALFORMED_AVRO_MESSAGE"):
        frame.select(from_avro("v", json.dumps(SCHEMA))).collect()
    lenient = frame.select(from_avro("v", json.dumps(SCHEMA), {"mode": "PERMISSIVE"})).collect()
    assert [row[0].id for row in lenient] == [None] * len(whole) + [CARDS[0]["id"]]
    for wrong in ("from_avro(v, '{')", "from_avro(v, string(v))", "to_avro(v, '\"int\"')"):
        with pytest.raises(PySparkException, match=r"(?i)avro"):
            frame.selectExpr(wrong).collect()
