"""Reading Parquet files that DuckDB wrote, whole and filtered, and converting CSV to Parquet."""

import argparse
import math
import statistics
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
from pyspark.sql import SparkSession

from bench.csv_files import POLARS_TYPES, SHAPES, generated_file, timed
from bench.measure import print_table, processor_name
from tools.check_clients import running_server

# For each type, an aggregate that needs every value and that no statistics can answer.
DIGESTS = {"STRING": "sum(length({}))", "DATE": "sum(year({}))", "TIMESTAMP": "sum(minute({}))"}
NUMBER_DIGEST = "avg({})"

type Runs = Sequence[Callable[[], Any]]  # Firesteel's, Polars' and DuckDB's.


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--runs", type=int, default=5)


def duckdb_csv(name: str) -> duckdb.DuckDBPyRelation:
    options = f"columns={SHAPES[name].types()}, header=true, auto_detect=false, escape='\"'"
    return duckdb.sql(f"SELECT * FROM read_csv('{generated_file(name)}', {options})")


def generated_parquet(name: str) -> Path:
    path = generated_file(name).with_suffix(".parquet")
    if not path.exists():
        duckdb_csv(name).write_parquet(str(path.with_suffix(".partial")))
        path.with_suffix(".partial").rename(path)
    return path


def reads(spark: SparkSession, name: str, filtered: bool) -> Runs:
    path, types = generated_parquet(name), SHAPES[name].types()
    digests = ", ".join(f"{DIGESTS.get(kind, NUMBER_DIGEST).format(c)} AS {c}_" for c, kind in types.items())
    one_in_a_hundred = "c0 < 10000" if types["c0"] == "INT" else "c0 < DATE '2000-03-31'"
    sql = f"SELECT {digests} FROM {{}}" + (f" WHERE {one_in_a_hundred}" if filtered else "")

    def polars() -> Any:
        in_dialect = sql.replace("year(", "date_part('year', ").replace("minute(", "date_part('minute', ")
        return pl.scan_parquet(path).sql(in_dialect.format("self")).collect(engine="streaming").row(0)

    return [
        lambda: spark.sql(sql.format(f"parquet.`{path}`")).collect()[0],
        polars,
        lambda: duckdb.sql(sql.format(f"'{path}'")).fetchall()[0],
    ]


def conversions(spark: SparkSession, name: str, folder: Path) -> Runs:
    path, types = generated_file(name), SHAPES[name].types()
    schema = ", ".join(f"{column} {kind.replace('TIMESTAMP', 'TIMESTAMP_NTZ')}" for column, kind in types.items())
    frame = pl.scan_csv(path, schema={column: POLARS_TYPES[kind] for column, kind in types.items()})

    def firesteel() -> None:
        spark.read.csv(str(path), schema, header=True).write.parquet(tempfile.mkdtemp(dir=folder) + "/out")

    return [
        firesteel,
        lambda: frame.sink_parquet(folder / "polars.parquet", compression="snappy"),
        lambda: duckdb_csv(name).write_parquet(str(folder / "duckdb.parquet")),
    ]


def check_answers(runs: Runs) -> None:
    ours, _, theirs = (run() for run in runs)
    if not all(math.isclose(a, b, rel_tol=1e-9) for a, b in zip(ours, theirs, strict=True)):
        raise SystemExit(f"Firesteel gave {ours}, and DuckDB {theirs}")


def check_conversions(name: str, folder: Path) -> None:
    digest = "SELECT sum(hash(t)) FROM '{}' t"
    written = next(folder.glob("*/out")) / "*.parquet"
    if duckdb.sql(digest.format(written)).fetchall() != duckdb.sql(digest.format(generated_parquet(name))).fetchall():
        raise SystemExit(f"The Parquet that Firesteel wrote for {name} has other rows than DuckDB's")


def cells(runs: Runs, count: int) -> list[str]:
    rounds = [[timed(run) for run in runs] for _ in range(count)]
    ours, *peers = map(statistics.median, zip(*rounds, strict=True))
    return [*(f"{seconds:.3f}" for seconds in (ours, *peers)), f"{min(peers) / ours:.2f}x"]


def run(options: argparse.Namespace) -> None:
    peers = [f"Polars {pl.__version__}", f"DuckDB {duckdb.__version__}"]
    table = [["Task", "Firesteel (s)", *peers, "Against the best peer"]]
    with tempfile.TemporaryDirectory() as scratch, running_server(Path(scratch)) as address:
        spark = SparkSession.builder.remote(address).create()
        for name in options.only:
            for title, filtered in (("read", False), ("read 1%", True)):
                check_answers(reads(spark, name, filtered))
                table.append([f"`{name}`: {title}", *cells(reads(spark, name, filtered), options.runs)])
            with tempfile.TemporaryDirectory() as folder:
                table.append([f"`{name}`: from CSV", *cells(conversions(spark, name, Path(folder)), 1)])
                check_conversions(name, Path(folder))
        spark.stop()
    print(processor_name(), end="\n\n")
    print_table(table)
