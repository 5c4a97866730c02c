"""JSON files, through a real client."""

import json
import random
from pathlib import Path
from typing import Any

import pytest
from pyspark.errors import PySparkException
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.session import SparkSession

MIXED = '{"k":1,"v":2}\n\n{broken\n{"k":2,"v":"two"}\n[{"k":3},{"k":4}]\n[]\n'


def read(spark: SparkSession, folder: Path, text: str | bytes, schema: str | None = None, **options: Any) -> DataFrame:
    path = folder / "data.json"
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return spark.read.load(str(path), "json", schema, **options)


def rows(frame: DataFrame) -> list[tuple[Any, ...]]:
    return [tuple(row) for row in frame.collect()]


def test_types_widen_over_all_records(spark: SparkSession, tmp_path: Path) -> None:
    text = '{"n":1,"big":1,"s":1,"o":{"x":[]},"none":null}\n{"o":{"y":true,"x":[1]},"n":0.5,"s":{"a": 1.0},"big":1%s}'
    frame = read(spark, tmp_path, text % ("0" * 21))
    assert frame.schema.simpleString() == (
        "struct<big:decimal(22,0),n:double,none:string,o:struct<x:array<bigint>,y:boolean>,s:string>"
    )
    assert rows(frame.select("n", "s")) == [(1.0, "1"), (0.5, '{"a": 1.0}')]


@pytest.mark.parametrize("chunk_bytes", [0, 7, 300])
def test_random_records_read_as_python_wrote_them(spark: SparkSession, tmp_path: Path, chunk_bytes: int) -> None:
    rng = random.Random(chunk_bytes)
    words = ["", "a", 'q"\\', "é\n😀", "x" * 40]
    records = [
        {"id": row, "parts": [{"n": rng.random(), "s": rng.choice(words)} for _ in range(rng.randrange(3))]}
        for row in range(500)
    ]
    spark.conf.set("spark.firesteel.test.fileChunkBytes", chunk_bytes)
    lines = [json.dumps(record, ensure_ascii=rng.random() < 0.5) + rng.choice(["\n", "\r\n"]) for record in records]
    frame = read(spark, tmp_path, "\ufeff" + "".join(lines))
    assert [row.asDict(recursive=True) for row in frame.collect()] == records


@pytest.mark.parametrize("seed", range(12))
def test_the_quick_path_changes_no_type_or_value(spark: SparkSession, tmp_path: Path, seed: int) -> None:
    rng = random.Random(seed)
    values = ["1", "1.5", "1e3", "9" * 19, "true", "null", '""', '"x\\n"', '"2024-01-02 03:04:05"', "[1]", '{"x":1}']
    usual = {key: rng.choice(values) for key in "abc"}
    lines = [
        "{" + ",".join(f'"{key}":{rng.choice(values) if rng.random() < 0.004 else usual[key]}' for key in usual) + "}"
        for _ in range(300)
    ]
    lines[rng.randrange(200, 300)] = rng.choice(["", "{broken", '{"new":1}', '{"a":1,"a":2,}', '{"a":"\udcff"}'])
    text = "\n".join(lines).encode(errors="surrogateescape")
    spark.conf.set("spark.firesteel.test.fileChunkBytes", 500)

    def outcome(only_parser: bool) -> tuple[str, list[tuple[Any, ...]]]:
        spark.conf.set("spark.firesteel.test.scalarJson", only_parser)
        frame = read(spark, tmp_path, text, mode="PERMISSIVE", inferTimestamp=seed % 2 == 0)
        return frame.schema.simpleString(), rows(frame)

    assert outcome(only_parser=False) == outcome(only_parser=True)


def test_modes(spark: SparkSession, tmp_path: Path) -> None:
    fitting = [(1, 2), (3, None), (4, None)]
    assert rows(read(spark, tmp_path, MIXED, "k int, v int", mode="DROPMALFORMED")) == fitting
    permissive = [(1, 2), (None, None), (2, None), *fitting[1:]]
    assert rows(read(spark, tmp_path, MIXED, "k int, v int", mode="PERMISSIVE")) == permissive
    kept = read(spark, tmp_path, MIXED, "k int, bad string, v int", columnNameOfCorruptRecord="bad")
    assert [row.bad for row in kept.collect()] == [None, "{broken", '{"k":2,"v":"two"}', None, None]
    assert kept.where("bad IS NOT NULL").count() == 2
    assert read(spark, tmp_path, MIXED).columns == ["_corrupt_record", "k", "v"]
    spark.conf.set("spark.firesteel.fileDefaults", "spark")
    assert rows(read(spark, tmp_path, MIXED, "k int, v int")) == permissive


@pytest.mark.parametrize(
    ("text", "schema", "options", "message"),
    [
        (MIXED, "k int", {}, "data.json, line 3: the record is not valid JSON.*PERMISSIVE"),
        (MIXED, None, {"mode": "FAILFAST"}, "line 3"),
        ('{}\n{"o":{"a":[1,"x"]}}', "o struct<a:array<int>>", {}, 'line 2: "x" in `o`.`a` is not a valid INT'),
        ('{"k":1}{"k":2}', None, {}, "more text follows"),
        ('{"k":1}\n{"k":2}', None, {"multiLine": True}, "multiLine to false"),
        ('{\n"k": 1\n}', None, {}, "line 1: the record is not valid JSON.*multiLine to true"),
        ("[1]", "k int", {}, "neither an object nor"),
        (b'{"k":"\xe9"}', None, {}, "encoding"),
        ('{"k":1}\n{"k":1,"k":2}', None, {}, "COLUMN_ALREADY_EXISTS"),
        ("{}", None, {"samplingRatio": 0}, "samplingRatio"),
    ],
)
def test_what_would_be_lost_stops_the_read(
    spark: SparkSession, tmp_path: Path, text: str | bytes, schema: str | None, options: dict[str, Any], message: str
) -> None:
    with pytest.raises(PySparkException, match=message):
        read(spark, tmp_path, text, schema, **options).collect()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1252"])
def test_one_array_in_a_file(spark: SparkSession, tmp_path: Path, encoding: str) -> None:
    text = json.dumps([{"id": row, "s": "é"} for row in range(9000)], indent=2, ensure_ascii=False)
    frame = read(spark, tmp_path, text.encode(encoding), multiLine=True, encoding=encoding)
    assert rows(frame) == [(row, "é") for row in range(9000)]
    assert read(spark, tmp_path, text.encode("utf-16"), multiLine=True).count() == 9000


def test_a_sample_may_miss_a_field(spark: SparkSession, tmp_path: Path) -> None:
    assert read(spark, tmp_path, '{"a":1}\n{"b":1}\n{"c":1}\n', samplingRatio=0.5).columns == ["a", "c"]


def test_each_record_as_a_variant(spark: SparkSession, tmp_path: Path) -> None:
    frame = read(spark, tmp_path, '{"a": 1}\n[2, 3]\n', singleVariantColumn="v")
    assert rows(frame.selectExpr("to_json(v)")) == [('{"a":1}',), ("[2,3]",)]


def test_what_is_written_reads_back(spark: SparkSession, tmp_path: Path) -> None:
    frame = spark.sql(
        "SELECT id, nullif(id, 1) AS n, array(named_struct('s', 'é\"')) AS a, map('k', 1.5) AS m, X'00ff' AS b,"
        " DATE'2024-02-29' AS d, TIMESTAMP'2024-02-29 01:02:03.456' AS t FROM range(1, 3, 1, 1)"
    )
    frame.write.format("org.apache.spark.sql.json").save(str(tmp_path / "out"))
    [part] = (tmp_path / "out").glob("part-*.json")
    assert part.read_text().splitlines()[0] == (
        '{"id":1,"a":[{"s":"é\\""}],"m":{"k":1.5},"b":"AP8=","d":"2024-02-29","t":"2024-02-29T01:02:03.456Z"}'
    )
    assert spark.read.json(str(tmp_path / "out"), frame.schema).collect() == frame.collect()
