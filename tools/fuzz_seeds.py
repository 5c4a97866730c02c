"""Small valid files for the fuzzer to start from, which between them use every layout and encoding."""

import datetime
import gzip
import io
import json
import struct
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import chain
from typing import Any

import fastavro
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq

TEXTS = ["x", "2024-02-29", "2024-03-31 02:30:00.123", "1999-12-31T23:59:59+01:00", "some longer text, é", "AP8="]


def csv_seeds() -> Iterator[bytes]:
    for text in TEXTS:
        yield "".join(["a,b,c\n", *(f"{row**5},-{row}.25,{text.replace(',', '')}\n" for row in range(9))]).encode()
    yield b'a,b,c\r\n1,"2,5","say ""hi""\r\nagain"\r\n,,\r\ntrue,1e3,""\r\n' * 3
    yield b'1,NaN,"back\\"slash"\n# note\n\n 2 , Inf ,29/2/2024\n3,"1,234.5"\r' * 3
    yield b"\xef\xbb\xbfsep=;\nSales in 2024;;;\n\nb;A;c;\n1,5;2;x;\n;;;\n3;4;y;\n"
    yield b"Title\n\ta group\t\na\tb\tc\n1\t2\t3\n4\t5\t6|;7\t8\t9"
    yield "a,b\n1,é\n".encode("utf-16")


def hadoop_blocks(text: bytes, codec: str) -> bytes:
    block: bytes = pa.compress(text, codec, asbytes=True)
    return (struct.pack(">II", len(text), len(block)) + block) * 2


def json_seeds() -> Iterator[bytes]:
    for text in TEXTS:
        rows = [{"a": row**9, "b": row / 4, "c": text, "s": {"a": row, "c": None}, "l": [row]} for row in range(4)]
        yield "\n".join(json.dumps(row, separators=(",", ":"), ensure_ascii=False) for row in rows).encode()
    yield json.dumps([{"a": True, "c": '😀\n"\\', "l": [{"a": 1}, {}]}, {"b": 10**30, "s": [[]]}], indent=1).encode()
    yield b"""\xef\xbb\xbf{a: 01, 'b': -1.5E+3, /* x */ "c": "\\q\t"} // y\r\n\n{"b": NaN};{"b": "-Infinity"}\r[{}]"""
    yield '{"c": "é"}'.encode("utf-16")
    for text in TEXTS[:3]:
        yield f"hive\n1\0012.5\1{text}\0011e3\2\\N\1true\2AP8=\1k\0032024-02-29\4\\N\2l\\\1\3\n\\N\1\n".encode()
        yield f'hive\n"a ""b"" \\" c",{text},\n{{"A": 1, "c": "{text}", "m": {{"k": [null]}}}}\n'.encode()
    lines = b'{"a": 1, "b": 2}\n' * 5
    yield from (gzip.compress(lines, mtime=0), hadoop_blocks(lines, "snappy"), hadoop_blocks(lines, "lz4_raw"))


def xml_seeds() -> Iterator[bytes]:
    for text in TEXTS:
        row = f'<r id="1"><a>7</a><b>2.5</b><c>{text}</c><s a="1"><c>y</c></s><l>1</l><l>2</l></r>\n'
        yield f"<all>{row * 2}</all>".encode()
    yield b"""<?xml version="1.0" encoding="windows-1252"?><!DOCTYPE all [<!ENTITY e "x">]><all xmlns:n="u">
        <!-- <r/> --><n:r n:a='>'><a>true</a>mixed<c><![CDATA[<r>]]>\xe9&amp;&#x1F600;</c><?p i?></n:r>
        <r/><r><l><a>1</a></l><l><a/></l><r>7</r>text<s>1<a>2</a>3</s></r></all>"""
    yield "<r><c>é</c></r>".encode("utf-16")


def record(name: str, **fields: Any) -> dict[str, Any]:
    return {"type": "record", "name": name, "fields": [{"name": key, "type": kind} for key, kind in fields.items()]}


def avro_samples() -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Schemas, each with a row."""
    yield record("r", a="int", b="long", c="string", d="boolean"), {"a": 1, "b": 2**40, "c": "é" * 9, "d": True}
    yield record("r", a=["null", "float", "double"], b=["int", "string"], c="null"), {"a": 0.5, "b": "x", "c": None}
    suit = {"type": "enum", "name": "n.e", "symbols": ["x", "y"], "default": "x"}
    pair = {"type": "fixed", "name": "f", "namespace": "n", "size": 2}
    yield record("r", a=suit, b=pair, c=["n.f", "n.e"], d="bytes"), {"a": "y", "b": b"ab", "c": "x", "d": b"\0"}
    lists = {"type": "map", "values": {"type": "array", "items": ["null", record("i", a="long")]}}
    yield record("r", a=lists, b=record("e")), {"a": {"k": [{"a": 1}, None], "l": []}, "b": {}}
    money = {"type": "bytes", "logicalType": "decimal", "precision": 20, "scale": 2}
    day, time = {"type": "int", "logicalType": "date"}, {"type": "long", "logicalType": "timestamp-millis"}
    noted = {"type": "long", "spark.sql.catalyst.type": "interval day to second"}
    yield record("r", a=money, b=day, c=time, d=noted), {"a": Decimal("-1.25"), "b": -300_000, "c": 10**12, "d": 5}


def avro_seeds() -> Iterator[bytes]:
    """Whole files, and the parts that tests/fuzz/targets.cpp puts together."""
    codecs = ["null", "bzip2", "deflate", "snappy", "zstandard"]
    for codec, (schema, row) in zip(codecs, avro_samples(), strict=True):
        file, value = io.BytesIO(), io.BytesIO()
        fastavro.writer(file, schema, [row] * 6, codec=codec, sync_interval=40, sync_marker=b"=" * 16)
        yield file.getvalue()
        fastavro.schemaless_writer(value, schema, row)
        first, *others = schema["fields"]
        added = {"name": "n", "type": {"type": "map", "values": record("d", a=["bytes"])}, "default": {"k": {"a": "é"}}}
        evolved = schema | {"fields": [first | {"name": "z", "aliases": ["a"]}, *others, added]}
        for given in ("", json.dumps(evolved)):
            yield f"{json.dumps(schema)}\n{given}\n\3".encode() + value.getvalue() * 3


def columns() -> Iterator[pa.Array]:
    """Each has 20 rows."""
    numbers = [None if row % 7 == 3 else row % 9 * 13 - 20 for row in range(20)]

    def of(kind: pa.DataType, make: Callable[[int], object]) -> pa.Array:
        return pa.array([None if number is None else make(number) for number in numbers], kind)

    for kind in (pa.bool_(), pa.int8(), pa.int32(), pa.int64(), pa.float32(), pa.float64()):
        yield pa.array(numbers).cast(kind)
    yield of(pa.string(), lambda number: f"text {number}" * (number % 3))
    yield of(pa.decimal128(7, 2), Decimal)
    yield of(pa.decimal128(27, 9), Decimal)
    yield of(pa.date32(), lambda number: number * 9000)
    yield of(pa.timestamp("ms"), lambda number: datetime.datetime(1970 + number, 1, 1))
    yield of(pa.list_(pa.list_(pa.int32())), lambda number: [[number, None], None, []][: number % 4])
    yield of(pa.map_(pa.string(), pa.struct({"a": pa.bool_()})), lambda number: [("k", {"a": True})] * (number % 2))


def tables() -> Iterator[pa.Table]:
    for column in columns():
        yield pa.table({"id": range(len(column)), "v": column})


def parquet_file(table: pa.Table, **layout: Any) -> bytes:
    file = io.BytesIO()
    pq.write_table(table, file, **{"compression": "none", "store_schema": False} | layout)
    return file.getvalue()


def variant_file() -> bytes:
    shredded = pa.struct({"a": pa.struct({"value": pa.binary(), "typed_value": pa.int64()})})
    stored = pa.struct({"metadata": pa.binary(), "value": pa.binary(), "typed_value": shredded})
    rows: list[dict[str, Any]] = [
        {"typed_value": {"a": {"typed_value": 1}}, "value": b"\2\1\0\0\2\5x"},
        {"value": b"\3\1\0\2\14\7"},
    ]
    table = pa.table({"v": pa.array([row | {"metadata": b"\1\1\0\1k"} for row in rows], stored)})
    noted = {"type": "struct", "fields": [{"name": "v", "type": "variant", "nullable": True, "metadata": {}}]}
    file = io.BytesIO()
    with pq.ParquetWriter(file, table.schema, compression="none", store_schema=False) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"org.apache.spark.sql.parquet.row.metadata": json.dumps(noted)})
    return file.getvalue()


def parquet_seeds() -> Iterator[bytes]:
    plain = {"use_dictionary": False, "write_statistics": False}
    for table in tables():
        yield parquet_file(table, max_rows_per_page=8, store_decimal_as_integer=True)
        yield parquet_file(table, data_page_version="2.0", use_deprecated_int96_timestamps=True, **plain)
        yield parquet_file(table, compression="snappy", **plain)
        kind = table["v"].type
        encodings = ["DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"] if kind == pa.string() else []
        encodings += ["DELTA_BINARY_PACKED"] if pa.types.is_integer(kind) else []
        encodings += ["BYTE_STREAM_SPLIT"] if kind in (pa.int32(), pa.float64(), pa.decimal128(27, 9)) else []
        for encoding in encodings:
            yield parquet_file(table, column_encoding={"v": encoding}, **plain)
    long = pa.table({"id": range(2100), "v": [None if row % 500 == 0 else row // 300 for row in range(2100)]})
    deltas = {"use_dictionary": ["v"], "column_encoding": {"id": "DELTA_BINARY_PACKED"}}
    yield parquet_file(long, max_rows_per_page=700, write_page_index=True, **deltas)
    words = pa.table({"id": range(60), "v": [f"{row**3} and {'again ' * (row % 5)}" for row in range(60)]})
    yield parquet_file(words, compression="snappy", **plain)  # Long enough for Snappy's SIMD loop.
    yield parquet_file(pa.table({"id": range(200)}))  # And for that of packed bits.
    yield variant_file()


def orc_seeds() -> Iterator[bytes]:
    for table in tables():
        for threshold in {0, 1} if table["v"].type == pa.string() else {0}:
            file = io.BytesIO()
            pyarrow.orc.write_table(table, file, row_index_stride=8, dictionary_key_size_threshold=threshold)
            yield file.getvalue()


SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {
    "avro": avro_seeds,
    "xml": xml_seeds,
    "csv": csv_seeds,
    "json": json_seeds,
    "columnar": lambda: chain(parquet_seeds(), orc_seeds()),
}
