"""Reads and writes files with one engine. Each engine lives in a process of its own."""

import contextlib
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
from pyspark.sql import DataFrame, SparkSession

from bench.file_data import Files, duckdb_type
from tools.check_clients import running_server
from tools.project import core_count
from tools.spark import start_spark

CODECS = {"parquet": "snappy", "orc": "zstd", "avro": "snappy", "csv": "none", "json": "none"}  # Spark's defaults.
POLARS_TYPES: dict[str, pl.DataType] = {
    "INT": pl.Int32(),
    "BIGINT": pl.Int64(),
    "DOUBLE": pl.Float64(),
    "DECIMAL(12,2)": pl.Decimal(12, 2),
    "STRING": pl.String(),
    "DATE": pl.Date(),
    "TIMESTAMP_NTZ": pl.Datetime(),
}


class Engine[Table](ABC):
    byte_count = "octet_length"
    held: Table

    @abstractmethod
    def scan(self, files: Files, infers: bool = False) -> Table: ...

    @abstractmethod
    def first_row(self, table: Table, sql: str) -> Sequence[Any]:
        """`sql` calls the table `t`."""

    @abstractmethod
    def save(self, table: Table, target: Files) -> None: ...

    @abstractmethod
    def hold(self, files: Files) -> None:
        """Loads the rows into memory, as `held`."""

    def release(self) -> None:
        del self.held

    def read(self, files: Files, condition: str = "true", infers: bool = False) -> list[float]:
        """For each column, a cheap aggregate that needs every value and that no statistics can answer."""
        digests = {
            "STRING": f"avg({self.byte_count}({{}}))",
            "DATE": "avg(extract(day FROM {}))",
            "TIMESTAMP_NTZ": "avg(extract(minute FROM {}))",
        }
        columns = [f"{digests.get(kind, 'avg({})').format(name)} AS {name}_" for name, kind in files.types.items()]
        sql = f"SELECT {', '.join(columns)} FROM t WHERE {condition}"
        return [float(value) for value in self.first_row(self.scan(files, infers), sql)]

    def write(self, target: Files) -> None:
        self.save(self.held, target)

    def convert(self, source: Files, target: Files) -> None:
        self.save(self.scan(source), target)

    def checksum(self, files: Files) -> int:
        """Of all rows, in any order. Only DuckDB and Spark are asked, and each has its own hash."""
        sql = f"SELECT sum(hash({', '.join(files.types)})) FROM t"
        return int(self.first_row(self.scan(files), sql)[0])


class SparkApi(Engine[DataFrame]):
    def __init__(self, session: SparkSession, format_names: dict[str, str]) -> None:
        self.session = session
        self.format_names = format_names

    def scan(self, files: Files, infers: bool = False) -> DataFrame:
        reader = self.session.read.format(self.format_names.get(files.format, files.format))
        if files.format == "csv":
            reader = reader.options(header=True, inferSchema=infers)
        if files.format in ("csv", "json") and not infers:
            reader = reader.schema(", ".join(f"{name} {kind}" for name, kind in files.types.items()))
        return reader.load(str(files.path))

    def first_row(self, table: DataFrame, sql: str) -> Sequence[Any]:
        table.createOrReplaceTempView("t")
        return self.session.sql(sql).collect()[0]

    def save(self, table: DataFrame, target: Files) -> None:
        writer = table.write.format(self.format_names.get(target.format, target.format))
        writer.options(header=True, compression=CODECS[target.format]).save(str(target.path))

    def hold(self, files: Files) -> None:
        self.held = self.scan(files).cache()
        self.first_row(self.held, f"SELECT {', '.join(f'count({name})' for name in files.types)} FROM t")

    def release(self) -> None:
        self.held.unpersist(blocking=True)


def pattern(files: Files) -> str:
    return str(files.path / f"*.{files.format}" if files.path.is_dir() else files.path)


class DuckDb(Engine[str]):
    byte_count = "strlen"

    def __init__(self) -> None:
        self.connection = duckdb.connect(config={"threads": core_count(), "autoinstall_known_extensions": False})
        self.connection.execute("SET enable_progress_bar = false")

    def scan(self, files: Files, infers: bool = False) -> str:
        given = f", auto_detect=false, columns={ {name: duckdb_type(kind) for name, kind in files.types.items()} }"
        options = {"csv": f"{given}, header=true, escape='\"'", "json": f"{given}, format='newline_delimited'"}
        return f"FROM read_{files.format}('{pattern(files)}'{'' if infers else options.get(files.format, '')})"

    def first_row(self, table: str, sql: str) -> Sequence[Any]:
        return tuple(self.connection.execute(f"WITH t AS NOT MATERIALIZED ({table}) {sql}").fetchall()[0])

    def save(self, table: str, target: Files, is_one_file: bool = False) -> None:
        """A file for each thread is faster than one in order, and is what Firesteel writes."""
        options = f"FORMAT {target.format}, COMPRESSION {CODECS[target.format]}, PER_THREAD_OUTPUT {not is_one_file}"
        self.connection.execute(f"COPY ({table}) TO '{target.path}' ({options})")

    def hold(self, files: Files) -> None:
        self.connection.execute(f"CREATE TABLE held AS {self.scan(files)}")
        self.held = "FROM held"

    def release(self) -> None:
        self.connection.execute("DROP TABLE held")

    def generate(self, query: str, target: Files) -> None:
        self.save(query, target, is_one_file=True)


class Polars(Engine[pl.LazyFrame]):
    def scan(self, files: Files, infers: bool = False) -> pl.LazyFrame:
        schema = None if infers else polars_schema(files)
        if files.format == "csv":
            return pl.scan_csv(pattern(files), schema=schema, try_parse_dates=infers)
        if files.format == "json":
            return pl.scan_ndjson(pattern(files), schema=schema)
        return pl.scan_parquet(pattern(files))

    def first_row(self, table: pl.LazyFrame, sql: str) -> Sequence[Any]:
        return tuple(table.sql(sql, table_name="t").collect(engine="streaming").row(0))

    def save(self, table: pl.LazyFrame, target: Files) -> None:
        if target.format == "csv":
            table.sink_csv(target.path, maintain_order=False)
        elif target.format == "json":
            table.sink_ndjson(target.path, maintain_order=False)
        else:
            table.sink_parquet(target.path, compression=CODECS["parquet"], maintain_order=False)

    def hold(self, files: Files) -> None:
        self.held = self.scan(files).collect().lazy()

    def split(self, source: Files, rows_in_file: int, target: Files) -> None:
        target.path.mkdir()
        for number, rows in enumerate(self.scan(source).collect().iter_slices(rows_in_file)):
            self.save(rows.lazy(), Files(target.path / f"{number:05}.{target.format}", target.format, target.types))


def polars_schema(files: Files) -> dict[str, pl.DataType]:
    """Polars cannot read a JSON number as a decimal."""
    known = POLARS_TYPES | ({"DECIMAL(12,2)": pl.Float64()} if files.format == "json" else {})
    return {name: known[kind] for name, kind in files.types.items()}


@contextlib.contextmanager
def started(name: str) -> Iterator[Engine[Any]]:
    if name == "firesteel":
        with tempfile.TemporaryDirectory() as scratch, running_server(Path(scratch)) as address:
            session = SparkSession.builder.remote(address).create()
            yield SparkApi(session, {})
            session.stop()
    elif name == "spark":
        tuning = {"spark.driver.memory": "6g", "spark.sql.inMemoryColumnarStorage.compressed": "false"}
        session = start_spark(f"local[{core_count()}]", tuning)
        # PySpark has the Avro source, but only another jar gives it its short name.
        yield SparkApi(session, {"avro": "org.apache.spark.sql.avro.AvroFileFormat"})
        session.stop()
    else:
        yield DuckDb() if name == "duckdb" else Polars()
