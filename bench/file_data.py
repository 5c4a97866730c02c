"""Seeded data sets for the benchmark of files. Other tools write them, and they are kept in the cache folder."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tools.project import cache_folder

type Types = dict[str, str]  # For each column, its type in Spark.


@dataclass(frozen=True)
class Files:
    path: Path  # A file or a folder.
    format: str
    types: Types


@dataclass(frozen=True)
class DataSet:
    csv_bytes_in_row: int
    columns: list[tuple[str, str]]  # A type, and DuckDB's SQL for a value, in which {r} is a random number.
    one_in_a_hundred: str = "c0 < 10000"

    def types(self) -> Types:
        return {f"c{index}": kind for index, (kind, _) in enumerate(self.columns)}

    def rows_in(self, csv_bytes: float) -> int:
        return max(1, round(csv_bytes / self.csv_bytes_in_row))

    def query(self, rows: int) -> str:
        values = [
            f"({sql.format(r=f'(hash(i * 1000 + {n}) >> 1)::BIGINT')})::{duckdb_type(kind)} AS c{n}"
            for n, (kind, sql) in enumerate(self.columns)
        ]
        return f"SELECT {', '.join(values)} FROM range({rows}) t(i)"


INTEGER = ("INT", "{r} % 1000000")
IDENTIFIER = ("BIGINT", "{r} % 10000000000000")
PRICE = ("DECIMAL(12,2)", "{r} % 10000000 / 100")
MEASURE = ("DOUBLE", "{r} % 1000000 / 1000")
WORD = ("STRING", "['red', 'green', 'light blue', 'ultramarine blue'][({r} % 4 + 1)::INT]")
DATE = ("DATE", "DATE '2000-01-01' + ({r} % 9000)::INT")
TIME = ("TIMESTAMP_NTZ", "TIMESTAMP '2000-01-01' + to_seconds({r} % 800000000)")
PHRASE = ("STRING", "repeat('some words, ', ({r} % 5)::INT) || 'café ' || {r} % 1000")
REVIEW = (
    "STRING",
    "repeat('a longer text, ', ({r} % 9)::INT) || ['end', 'a \"quote\"', e'two\\nlines'][(i % 3 + 1)::INT]"
    " || ' ' || {r} % 1000003",
)

DATA_SETS = {
    "narrow": DataSet(37, [INTEGER, IDENTIFIER, PRICE, MEASURE]),
    "wide": DataSet(1320, [INTEGER, PRICE, MEASURE, WORD] * 40),
    "quoted": DataSet(129, [INTEGER, WORD, PHRASE, REVIEW]),
    "dates": DataSet(62, [DATE, DATE, TIME, TIME], one_in_a_hundred="c0 < DATE '2000-03-31'"),
}


def duckdb_type(kind: str) -> str:
    return kind.removesuffix("_NTZ")


def cached(name: str, write: Callable[[Path], None]) -> Path:
    """The file or folder of this name, which `write` makes unless it is there."""
    path = cache_folder() / "data" / "files" / name
    if not path.exists():
        unfinished = path.parent / f"{name}.unfinished"
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(parents=True)
        write(unfinished / name)
        (unfinished / name).rename(path)
        unfinished.rmdir()
    return path
