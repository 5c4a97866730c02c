"""Avro, against fastavro's reader and writer."""

import datetime
import io
import json
from decimal import Decimal
from random import Random

import fastavro
import pytest
from pyspark.errors import PySparkException

from tests.files.random_tables import random_table

MARKER = b"sixteen byte key"


def record(name="row", /, **fields):
    return {"type": "record", "name": name, "fields": [{"name": key, "type": kind} for key, kind in fields.items()]}


def saved(path, schema, rows, **layout):
    with path.open("wb") as file:
        fastavro.writer(file, schema, rows, **layout)
    return str(path)


def encoded(kind, value):
    out = io.BytesIO()
    fastavro.schemaless_writer(out, kind, value)
    return out.getvalue()


def forged(path, schema, rows, block, codec="null"):
    """A file of one block, whatever that holds."""
    notes = {"avro.schema": schema if isinstance(schema, str) else json.dumps(schema), "avro.codec": codec}
    header = b"Obj\x01" + encoded({"type": "map", "values": "string"}, notes) + MARKER
    path.write_bytes(header + encoded("long", rows) + encoded("bytes", block) + MARKER)
    return str(path)


def written(frame, folder, **options):
    """The schema and the rows, as fastavro reads them."""
    frame.coalesce(1).write.format("avro").options(**options).mode("overwrite").save(str(folder))
    (path,) = folder.glob("*.avro")
    with path.open("rb") as file:
        reader = fastavro.reader(file)
        return json.loads(reader.metadata["avro.schema"]), list(reader)


def load(spark, path, **options):
    return spark.read.format("avro").load(str(path), **options)


def rows_of(frame):
    return [row.asDict(recursive=True) for row in frame.collect()]


@pytest.mark.parametrize(
    ("seed", "codec"), list(enumerate(["uncompressed", "deflate", "snappy", "zstandard", "bzip2"]))
)
def test_random_nested_data_goes_both_ways(spark, tmp_path, seed, codec):
    source = spark.createDataFrame(random_table(seed, rows=3000)).where("id % 5 > 0")
    types = [kind.replace("map<int,", "map<string,").replace("timestamp", "timestamp_ntz") for _, kind in source.dtypes]
    source = source.select([source[name].cast(kind) for name, kind in zip(source.columns, types, strict=True)])
    expected = source.toArrow().to_pylist(maps_as_pydicts="strict")
    schema, rows = written(source, tmp_path / "out", compression=codec)
    assert rows == expected
    spark.conf.set("spark.firesteel.test.fileChunkBytes", "3001")
    theirs = saved(tmp_path / "t.avro", schema, rows, codec=codec.replace("uncompressed", "null"), sync_interval=2000)
    for frame in (load(spark, theirs), load(spark, tmp_path / "out")):
        assert frame.toArrow().to_pylist(maps_as_pydicts="strict") == expected
        assert rows_of(frame.select("id")) == [{"id": row["id"]} for row in expected]


def test_every_cut_gives_each_row_once(spark, tmp_path):
    path = saved(tmp_path / "t.avro", record(n="int"), [{"n": n} for n in range(40)], sync_interval=3)
    for size in (1, 7, 16, 21, 100):
        spark.conf.set("spark.firesteel.test.fileChunkBytes", str(size))
        assert [row.n for row in load(spark, path).collect()] == list(range(40))


def test_unions_enums_and_logical_types(spark, tmp_path):
    schema = record(
        wide=["int", "long", "null"],
        real=["float", "double"],
        either=["null", "string", record("point", x="int")],
        again="point",
        suit={"type": "enum", "name": "suit", "symbols": ["HEARTS", "CLUBS"]},
        code={"type": "fixed", "name": "code", "size": 2},
        price={"type": "bytes", "logicalType": "decimal", "precision": 20, "scale": 2},
        at={"type": "long", "logicalType": "local-timestamp-millis"},
    )
    row = {"wide": 1, "real": 0.5, "either": {"x": 2}, "again": {"x": 3}, "suit": "CLUBS", "code": b"ab"}
    row |= {"price": Decimal("-1.28"), "at": datetime.datetime(1969, 1, 2, 3, 4, 5, 6000)}
    rows = [row, row | {"wide": 2**40, "either": "text"}, row | {"wide": None, "either": None}]
    frame = spark.read.format("com.databricks.spark.avro").load(saved(tmp_path / "t.avro", schema, rows))
    assert frame.schema.simpleString() == (
        "struct<wide:bigint,real:double,either:struct<member0:string,member1:struct<x:int>>,again:struct<x:int>,"
        "suit:string,code:binary,price:decimal(20,2),at:timestamp_ntz>"
    )
    members = [{"member0": None, "member1": {"x": 2}}, {"member0": "text", "member1": None}, None]
    assert rows_of(frame) == [row | {"either": member} for row, member in zip(rows, members, strict=True)]
    assert written(frame, tmp_path / "out", avroSchema=json.dumps(schema)) == (schema, rows)


def test_the_written_schema(spark, tmp_path):
    frame = spark.sql("SELECT 1Y b, named_struct('d', try_cast(1 AS DECIMAL(3,1))) s, INTERVAL '2' MONTH m, NULL v")
    schema, _ = written(frame, tmp_path / "out", recordName="Sale", recordNamespace="shop")
    decimal = {"type": "fixed", "name": "fixed", "namespace": "shop.Sale.s.d", "size": 2, "logicalType": "decimal"}
    inner = record("s", d=[decimal | {"precision": 3, "scale": 1}, "null"]) | {"namespace": "shop.Sale"}
    months = {"type": "int", "spark.sql.catalyst.type": "interval month"}
    assert schema == record("Sale", b="int", s=inner, m=months, v="null") | {"namespace": "shop"}
    assert dict(load(spark, tmp_path / "out").dtypes)["m"] == "interval month"
    assert len(list((tmp_path / "out").glob("*.snappy.avro"))) == 1


def test_a_readers_schema_renames_widens_and_fills_in(spark, tmp_path):
    path = saved(
        tmp_path / "t.avro",
        record(old="int", dropped="string", s=record("s", x="float")),
        [{"old": 1, "dropped": "", "s": {"x": 0.5}}],
    )
    inner = record("s", x="double")
    inner["fields"].append({"name": "tags", "type": {"type": "array", "items": "string"}, "default": ["a"]})
    wanted = record(s=["null", inner])
    wanted["fields"] += [
        {"name": "new", "type": "long", "aliases": ["old"]},
        {"name": "raw", "type": "bytes", "default": "\u00ff"},
        {"name": "nothing", "type": ["null", "int"], "default": None},
    ]
    expected = {"s": {"x": 0.5, "tags": ["a"]}, "new": 1, "raw": b"\xff", "nothing": None}
    assert rows_of(load(spark, path, avroSchema=json.dumps(wanted))) == [expected]
    assert rows_of(load(spark, path, schema="OLD BIGINT, gone INT")) == [{"OLD": 1, "gone": None}]
    with pytest.raises(PySparkException, match="lacks the field `needed`"):
        load(spark, path, avroSchema=json.dumps(record(needed="int"))).collect()


def test_integers_and_times_are_read_as_each_other(spark, tmp_path):
    def texts(**options):
        return load(spark, path, **options).selectExpr("string(struct(*))").first()[0]

    millis = {"type": "long", "logicalType": "timestamp-millis"}
    stored = record(n=["null", "int"], s=record("s", at={"type": "array", "items": "long"}), t=millis, b="bytes")
    path = saved(tmp_path / "t.avro", stored, [{"n": 1, "s": {"at": [2000]}, "t": 3000, "b": b"x"}])
    assert texts(schema="n DATE, s STRUCT<at: ARRAY<TIMESTAMP>>, t BIGINT") == (
        "{1970-01-02, {[1970-01-01 00:00:02]}, 3000}"
    )
    micros = {"type": "array", "items": {"type": "long", "logicalType": "timestamp-micros"}}
    given = record(s=record("s", at=micros), b="string")
    assert texts(avroSchema=json.dumps(given)) == "{{[1970-01-01 00:00:00.002]}, x}"


def test_extensions_and_calendars(spark, tmp_path):
    schema, day = record(d={"type": "int", "logicalType": "date"}), datetime.date(1000, 1, 6)
    saved(tmp_path / "plain", schema, [{"d": day}])
    saved(tmp_path / "spark2.avro", schema, [{"d": day}], metadata={"org.apache.spark.version": "2.4.8"})
    assert sorted(row.d.day for row in load(spark, tmp_path).collect()) == [1, 6]
    assert [row.d.day for row in load(spark, tmp_path, ignoreExtension=False).collect()] == [1]
    spark.conf.set("spark.sql.avro.datetimeRebaseModeInWrite", "LEGACY")
    assert written(spark.sql("SELECT DATE'1000-01-01' d"), tmp_path / "out")[1] == [{"d": day}]
    assert load(spark, tmp_path / "out").first().d.day == 1


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ("map(1, 2) m", {}, "UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE"),
        ("1 `a b`", {}, "cannot hold the name"),
        ("1 n", {"compression": "gzip"}, "CODEC_NOT_AVAILABLE"),
        ("1 n", {"positionalFieldMatching": "true"}, "positionalFieldMatching"),
        ("1 n", {"avroSchema": "{"}, "AVRO_INVALID_SCHEMA"),
        ("1 n", {"avroSchema": json.dumps(record(n="string"))}, "`n` is INT"),
        ("1 n, 2 m", {"avroSchema": json.dumps(record(n="int"))}, "no field for `m`"),
        ("CAST(NULL AS INT) n", {"avroSchema": json.dumps(record(n="int"))}, "is NULL"),
    ],
)
def test_what_cannot_be_written_is_refused(spark, tmp_path, columns, options, message):
    with pytest.raises(PySparkException, match=message):
        written(spark.sql(f"SELECT {columns}"), tmp_path / "out", **options)


def doubling_schema():
    fields = {"f0": record("r0", a="int")}
    return record(**fields, **{f"f{n}": record(f"r{n}", a=f"r{n - 1}", b=f"r{n - 1}") for n in range(1, 60)})


@pytest.mark.parametrize(
    ("schema", "rows", "block", "codec"),
    [
        (record(n="int"), 2**60, b"\0", "null"),
        (record(n="null"), 2**60, b"", "null"),
        (record(n="int"), 1, b"\0\0", "null"),
        (record(s="string"), 1, encoded("long", 2**40), "null"),
        (record(a={"type": "array", "items": "null"}), 1, encoded("long", 2**60) + b"\0", "null"),
        (record(u=["null", "int"]), 1, encoded("long", -1), "null"),
        (record(n="int"), 1, b"\xff\xff\xff\xff\x03\0\0\0\0", "snappy"),
        (record(n="int"), 1, b"\0", "lzo"),
        (record(next=["null", "row"]), 1, b"\0", "null"),
        (doubling_schema(), 1, b"\0", "null"),
        pytest.param('{"type":"array","items":' * 50_000 + '"int"' + "}" * 50_000, 1, b"\0", "null", id="deep"),
    ],
)
def test_impossible_files_are_refused_by_name(spark, tmp_path, schema, rows, block, codec):
    with pytest.raises(PySparkException, match=r"FAILED_READ_FILE.*bad\.avro"):
        load(spark, forged(tmp_path / "bad.avro", schema, rows, block, codec)).collect()


@pytest.mark.parametrize("codec", ["null", "deflate", "snappy", "zstandard", "bzip2"])
def test_random_damage_gives_rows_or_names_the_file(spark, tmp_path, codec):
    random = Random(0)
    schema = record(m={"type": "map", "values": ["null", {"type": "array", "items": "string"}]}, n="long")
    path = tmp_path / "t.avro"
    saved(
        path,
        schema,
        [{"m": {"k": ["x"] * (n % 3), "l": None}, "n": n**5} for n in range(99)],
        codec=codec,
        sync_interval=500,
        sync_marker=MARKER,
    )
    whole = path.read_bytes()
    messages = []
    for _ in range(40):
        place = random.randrange(1, len(whole))
        path.write_bytes(whole[:place] + random.choice([b"", random.randbytes(2) + whole[place + 2 :]]))
        try:
            load(spark, path).selectExpr("max(n)", "count(m)").collect()
        except PySparkException as error:
            messages.append(str(error))
    assert len(messages) > 20
    assert all("t.avro" in message for message in messages)
