"""Checks that Apache Spark reads the files that Firesteel writes, and the reverse, for each format, type and codec.

Both must give what Spark reads from its own files, which allows for what a format cannot hold. DuckDB is checked in
the same way. It needs Java 17.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import duckdb
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql.connect.session import SparkSession as ConnectSession

from tools import exchange_rows as rows
from tools.check_clients import running_server
from tools.spark import start_spark

type Options = dict[str, str]
type Cells = list[tuple[str, str]]  # Where each is, and its text.
type Comparison = tuple[str, Cells, Cells]  # A title, what is expected and what was read.

SETTINGS = {"spark.sql.session.timeZone": "Europe/Paris"}
# Compiling each query, or optimising the JVM's code, would take longer than running it.
INTERPRETED = {
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
}
# PySpark has the Avro source, but only another jar gives it its short name.
SPARK_FORMATS = {"avro": "org.apache.spark.sql.avro.AvroFileFormat"}
TEXT_CODECS = ["gzip", "deflate", "bzip2", "snappy", "lz4"]
CODECS = {
    "parquet": ["none", "gzip", "zstd", "lz4", "lz4_raw"],
    "orc": ["none", "snappy", "zlib", "lz4"],
    "avro": ["uncompressed", "deflate", "zstandard", "bzip2"],
    "csv": TEXT_CODECS,
    "json": TEXT_CODECS,
    "xml": TEXT_CODECS[:1],  # All text goes through the same codecs.
    "text": TEXT_CODECS[:1],
}


@dataclass(frozen=True)
class Case:
    format: str
    about: str
    columns: list[rows.Column]
    options: Options = field(default_factory=dict)
    settings: Options = field(default_factory=dict)
    spark_reads_with: Options = field(default_factory=dict)
    spark_writes_with: Options = field(default_factory=dict)
    partition_by: list[str] = field(default_factory=list)
    infers: bool = True
    suits_duckdb: bool = False
    row_count: int = 12
    condition: str = ""  # Of the rows that are read back.


@dataclass(frozen=True)
class Engine:
    name: str
    session: Any

    def prepare(self, case: Case, stream: Any, for_spark: Options) -> Any:
        if self.name == "Firesteel":
            return stream.format(case.format).options(**case.options)
        return stream.format(SPARK_FORMATS.get(case.format, case.format)).options(**case.options, **for_spark)

    def source(self, case: Case) -> Any:
        frame = self.session.sql(rows.query(case.columns, case.row_count))
        return frame.drop("id") if case.format == "text" else frame

    def write(self, case: Case, folder: Path) -> None:
        for key, value in case.settings.items():
            self.session.conf.set(key, value)
        writer = self.prepare(case, self.source(case).write, case.spark_writes_with)
        writer.partitionBy(case.partition_by).save(str(folder))
        for key in case.settings:
            self.session.conf.unset(key)

    def read(self, case: Case, folder: Path) -> Cells:
        reader = self.prepare(case, self.session.read, case.spark_reads_with)
        frame = (reader if case.infers else reader.schema(self.source(case).schema)).load(str(folder))
        frame = frame.where(case.condition) if case.condition else frame
        texts = frame.selectExpr(*(f"binary(string({rows.quote_name(name)}))" for name in frame.columns))
        return to_cells(frame.dtypes, texts.collect())


def to_cells(types: list[tuple[str, str]], table: list[tuple[Any, ...]]) -> Cells:
    cells = [(f"the type of {name}", kind) for name, kind in types]
    for number, row in enumerate(sorted(table, key=repr)):
        cells += [(f"{name} in row {number}", repr(cell)) for (name, _), cell in zip(types, row, strict=True)]
    return cells


def stored_cases() -> Iterator[Case]:
    common = [*rows.SCALARS, *rows.LEAST, *rows.INTERVALS, *rows.BINARY, *rows.NESTED, *rows.DEEP, *rows.FOREIGN_NAMES]
    columnar = [*common, *rows.ANY_KEYS, *rows.ODD_NAMES, *rows.COLLATED]
    yield Case("parquet", "every type", columnar, suits_duckdb=True)
    yield Case("parquet", "variants", rows.VARIANTS)
    yield Case("orc", "every type", columnar)
    yield Case("avro", "every type", common)
    times = [column for column in common if "DATE" in column.type or "TIMESTAMP" in column.type]
    yield Case("avro", "Julian", times, settings={"spark.sql.avro.datetimeRebaseModeInWrite": "LEGACY"})
    julian = {f"spark.sql.parquet.{kind}RebaseModeInWrite": "LEGACY" for kind in ("datetime", "int96")}
    yield Case("parquet", "as Hive", common, settings=julian | {"spark.sql.parquet.writeLegacyFormat": "true"})
    for unit in ("MILLIS", "MICROS"):
        yield Case("parquet", unit, times, settings={"spark.sql.parquet.outputTimestampType": f"TIMESTAMP_{unit}"})
    yield Case("parquet", "version 2", common, spark_writes_with={"parquet.writer.version": "v2"})


def row_index_cases() -> Iterator[Case]:
    """A filter has the reader seek to row groups, in the last of which some columns have only NULLs."""
    ending = [rows.Column(f"early_{kind}", kind, ["if(id < 1500, id, NULL)"]) for kind in ("INT", "DOUBLE", "STRING")]
    for codec in ("none", "zstd"):
        yield Case(
            "orc",
            f"row groups, {codec}",
            [*rows.SCALARS, *rows.NESTED, *ending],
            {"orc.compress": codec, "orc.row.index.stride": "1001"},
            spark_writes_with={"compression": "zlib"},  # It cannot seek to such a group of its own plain files.
            row_count=5000,
            condition="id BETWEEN 1495 AND 1505 OR id > 4990",
        )


def text_cases() -> Iterator[Case]:
    flat = [*rows.SCALARS, *rows.LEAST, *rows.INTERVALS, *rows.FOREIGN_NAMES]
    as_firesteel = {
        "escape": '"',
        "ignoreLeadingWhiteSpace": "false",
        "ignoreTrailingWhiteSpace": "false",
        "timestampFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXXXX",
        "timestampNTZFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSS",
    }
    csv = Case("csv", "every type", [*flat, *rows.BINARY, *rows.ODD_NAMES], infers=False)
    as_duckdb = {"header": "true", "nanValue": "nan", "positiveInf": "inf", "negativeInf": "-inf"}
    narrow = [column for column in csv.columns if column.name != "huge"]  # DuckDB would make it a DOUBLE.
    yield replace(
        csv,
        columns=narrow,
        options=as_duckdb,
        spark_reads_with={"escape": '"', "multiLine": "true"},
        spark_writes_with=as_firesteel,
        suits_duckdb=True,
    )
    as_spark = {"spark.firesteel.fileDefaults": "spark"}
    yield replace(csv, about="Spark's dialect", options={"multiLine": "true"}, settings=as_spark)
    json = [*flat, *rows.BINARY, *rows.NESTED, *rows.DEEP, *rows.ODD_NAMES, *rows.VARIANTS]
    yield Case("json", "every type", json, infers=False)
    yield Case("json", "inferred", json, suits_duckdb=True)
    xml = [*rows.SCALARS, *rows.FOREIGN_NAMES, *rows.NESTED]
    yield Case("xml", "every type", xml, {"rowTag": "r"}, infers=False)
    yield Case("xml", "inferred", xml, {"rowTag": "r"})
    yield Case("text", "lines", [rows.Column("value", "STRING", rows.TEXTS)])


def cases() -> Iterator[Case]:
    yield from stored_cases()
    yield from row_index_cases()
    yield from text_cases()
    words = [rows.Column("value", "STRING", rows.quoted("a", "é" * 400))]
    for name, codecs in CODECS.items():
        options = {"rowTag": "r", "header": "true"} if name in ("xml", "csv") else {}
        yield Case(name, "folders", [*words, *rows.KEYS], options, partition_by=[key.name for key in rows.KEYS])
        for codec in codecs:
            yield Case(name, codec, words, options | {"compression": codec}, row_count=1200)  # Several blocks.


def differences(expected: Cells, actual: Cells) -> list[str]:
    pairs = zip_longest(expected, actual, fillvalue=("the end", "nothing"))
    return [f"{wanted[0]}: {got[1]:.200}, not {wanted[1]:.200}" for wanted, got in pairs if wanted != got]


def with_spark(case: Case, spark: Engine, firesteel: Engine, folder: Path) -> Iterator[Comparison]:
    for writer in (spark, firesteel):
        writer.write(case, folder / writer.name)
    expected = spark.read(case, folder / spark.name)
    yield "Firesteel reads Spark's", expected, firesteel.read(case, folder / spark.name)
    yield "Spark reads Firesteel's", expected, spark.read(case, folder / firesteel.name)


def with_duckdb(case: Case, spark: Engine, firesteel: Engine, folder: Path) -> Iterator[Comparison]:
    """Follows with_spark, whose files it uses."""
    ours, sparks = (f"read_{case.format}('{folder / writer.name}/part-*')" for writer in (firesteel, spark))
    yield "DuckDB reads Firesteel's", read_with_duckdb(sparks), read_with_duckdb(ours)
    copy = folder / "DuckDB"
    duckdb.sql(f"COPY (FROM {ours}) TO '{copy}' (FORMAT {case.format})")
    yield "Firesteel reads DuckDB's", spark.read(case, copy), firesteel.read(case, copy)


def read_with_duckdb(table: str) -> Cells:
    whole = duckdb.sql(f"FROM {table} ORDER BY id")
    return to_cells(
        list(zip(whole.columns, map(str, whole.types), strict=True)), whole.select("COLUMNS(*)::TEXT").fetchall()
    )


def check(case: Case, spark: Engine, firesteel: Engine, folder: Path) -> bool:
    faults = []
    try:
        for exchange in [with_spark, with_duckdb] if case.suits_duckdb else [with_spark]:
            for direction, expected, actual in exchange(case, spark, firesteel, folder):
                faults += [f"  {direction}: {fault}" for fault in differences(expected, actual)[:8]]
    except (PySparkException, Py4JJavaError, duckdb.Error) as error:
        faults.append(f"  {type(error).__name__}: {error!s:.600}")
    print(f"{'WRONG' if faults else 'ok':6}{case.format}, {case.about}", *faults, sep="\n", flush=True)
    return not faults


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev exchange", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CODECS, default=list(CODECS))
    formats = parser.parse_args().only
    spark = Engine("Spark", start_spark("local[1]", SETTINGS | INTERPRETED))
    with tempfile.TemporaryDirectory() as scratch, running_server(Path(scratch)) as address:
        firesteel = Engine("Firesteel", ConnectSession.builder.remote(address).config(map={**SETTINGS}).create())
        chosen = [case for case in cases() if case.format in formats]
        outcomes = [check(case, spark, firesteel, Path(scratch, str(number))) for number, case in enumerate(chosen)]
        firesteel.session.stop()
    sys.exit(0 if all(outcomes) else 1)


if __name__ == "__main__":
    main()
