"""Reading CSV files of several shapes, with every column converted."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import duckdb
import polars as pl

from bench.measure import measure_process, print_table, processor_name, warm_page_cache
from tools.project import BUILD, cache_folder

POLARS_TYPES = {
    "INT": pl.Int32(),
    "BIGINT": pl.Int64(),
    "DOUBLE": pl.Float64(),
    "DECIMAL(12,2)": pl.Decimal(12, 2),
    "STRING": pl.String(),
    "DATE": pl.Date(),
    "TIMESTAMP": pl.Datetime(),
}


@dataclass(frozen=True)
class Shape:
    rows: int
    columns: list[tuple[str, str]]  # A type, and DuckDB's SQL for a value, in which {r} is a random number.

    def types(self) -> dict[str, str]:
        return {f"c{index}": kind for index, (kind, _) in enumerate(self.columns)}


INTEGER = ("INT", "{r} % 1000000")
PRICE = ("DECIMAL(12,2)", "({r} % 10000000 / 100)::DECIMAL(12,2)")
MEASURE = ("DOUBLE", "{r} % 1000000 / 1000")
WORD = ("STRING", "['red', 'green', 'light blue', 'ultramarine blue'][({r} % 4 + 1)::INT]")
DATE = ("DATE", "DATE '2000-01-01' + ({r} % 9000)::INT")
TIME = ("TIMESTAMP", "TIMESTAMP '2000-01-01' + to_seconds({r} % 800000000)")
PHRASE = ("STRING", "repeat('some words, ', ({r} % 5)::INT) || 'café ' || {r} % 1000")
REVIEW = (
    "STRING",
    "repeat('a longer text, ', ({r} % 9)::INT) || ['end', 'a \"quote\"', e'two\\nlines'][(i % 3 + 1)::INT]",
)

SHAPES = {
    "numbers": Shape(8_000_000, [INTEGER, ("BIGINT", "{r} % 10000000000000"), PRICE, MEASURE]),
    "dates": Shape(5_000_000, [DATE, DATE, TIME, TIME]),
    "quoted": Shape(2_500_000, [INTEGER, WORD, PHRASE, REVIEW]),
    "wide": Shape(200_000, [INTEGER, PRICE, MEASURE, WORD] * 40),
}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--runs", type=int, default=3)


def generated_file(name: str) -> Path:
    path = cache_folder() / "data" / "csv" / name / "data.csv"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        shape = SHAPES[name]
        values = [
            f"{sql.format(r=f'(hash(i * 1000 + {n}) >> 1)::BIGINT')} AS c{n}"
            for n, (_, sql) in enumerate(shape.columns)
        ]
        partial = path.with_suffix(".partial")
        duckdb.sql(f"SELECT {', '.join(values)} FROM range({shape.rows}) t(i)").write_csv(str(partial), header=True)
        partial.rename(path)
    return path


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(path: Path, types: dict[str, str], answer: Path) -> tuple[float, float, float]:
    """Counting a column's values makes each engine convert it, and costs little else."""
    counts = ", ".join(f"count({name})" for name in types)
    columns = ", ".join(f"{name} {kind}" for name, kind in types.items())
    sql = f"CREATE TEMP VIEW t ({columns}) USING csv OPTIONS (path '{path}', header 'true'); SELECT {counts} FROM t"
    frame = pl.scan_csv(path, schema={name: POLARS_TYPES[kind] for name, kind in types.items()})
    duckdb_sql = (
        f"SELECT {counts} FROM read_csv('{path}', columns={types}, header=true, auto_detect=false, escape='\"')"
    )
    return (
        measure_process([BUILD / "bin/firesteel", "sql", "--format", "csv", "-e", sql], answer).seconds,
        timed(lambda: frame.select(pl.all().count()).collect(engine="streaming")),
        timed(lambda: duckdb.sql(duckdb_sql).fetchall()),
    )


def run(options: argparse.Namespace) -> None:
    table = [["File", "MB", "Firesteel (s)", f"Polars {pl.__version__}", f"DuckDB {duckdb.__version__}", "Speed-up"]]
    for name in options.only:
        path = generated_file(name)
        warm_page_cache(path.parent)
        with tempfile.NamedTemporaryFile() as answer:
            runs = [measure(path, SHAPES[name].types(), Path(answer.name)) for _ in range(options.runs)]
            if set(Path(answer.name).read_text().splitlines()[1].split(",")) != {str(SHAPES[name].rows)}:
                raise SystemExit(f"Firesteel miscounted {path}")
        ours, *peers = map(statistics.median, zip(*runs, strict=True))
        times = [f"{seconds:.3f}" for seconds in (ours, *peers)]
        table.append([name, f"{path.stat().st_size / 1e6:.0f}", *times, f"{min(peers) / ours:.1f}x"])
    print(processor_name(), end="\n\n")
    print_table(table)
