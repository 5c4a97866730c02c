"""Reads function_calls.toml, and turns its entries into queries."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
SHARED_COLUMNS: dict[str, str] = DATA["tables"]["all"]
TABLES: dict[str, dict[str, str]] = DATA["tables"] | {"sketches": DATA["sketch_columns"]}
UNTIMED: set[str] = {name for names in DATA["untimed"].values() for name in names}
QUERIES = {
    "scalar": "SELECT {call} FROM {t}",
    "aggregate": "SELECT {call} FROM {t} GROUP BY k",
    "window": "SELECT {call} FROM {t} WINDOW win AS (PARTITION BY k ORDER BY i)",
}


@dataclass(frozen=True)
class Call:
    name: str
    table: str
    spark: str  # A query on the table {t}.
    duckdb: str | None
    common: bool
    checked: bool


def names_in(sql: str) -> set[str]:
    """Leaves out strings, fields, and the names of functions."""
    return set(re.findall(r"(?<![.\w])[a-z]\w*(?![\w(])", re.sub(r"'[^']*'", "", sql)))


def table_for(sql: str) -> str:
    wanted = {column for columns in TABLES.values() for column in columns} & names_in(sql)
    return next(name for name, columns in TABLES.items() if wanted <= {*SHARED_COLUMNS, *columns})


def read_call(kind: str, name: str, entry: str | list[str]) -> Call:
    def query(call: str) -> str:
        return call if call.startswith("SELECT") else QUERIES[kind].replace("{call}", call)

    spark, duckdb = (entry, None) if isinstance(entry, str) else entry
    return Call(
        name=name,
        table=table_for(spark),
        spark=query(spark),
        duckdb=query(spark if duckdb == "same" else duckdb) if duckdb else None,
        common=name in DATA["common"],
        checked=not any(fnmatchcase(name, pattern) for pattern in DATA["unchecked"]),
    )


def read_calls() -> list[Call]:
    return [
        read_call(kind, name, entry)
        for kind in QUERIES
        for family in DATA[kind].values()
        for name, entry in family.items()
    ]


def table_query(table: str, calls: Iterable[Call], rows: int, partitions: int) -> str:
    """Spark SQL for the shared columns, and for the table's own that the calls need."""
    needed = {name for call in calls for name in names_in(call.spark)}
    own: list[str] = []
    for name, sql in reversed(TABLES[table].items()):
        if name in needed and name not in SHARED_COLUMNS:
            needed |= names_in(sql)
            own.insert(0, f"{sql} AS {name}")
    shared = ", ".join(f"{sql} AS {name}" for name, sql in SHARED_COLUMNS.items())
    numbers = f"(SELECT {shared} FROM range(0, {rows}, 1, {partitions}))"
    if table != "sketches":
        return f"SELECT {', '.join(['*', *own])} FROM {numbers}"
    sketches = f"SELECT CAST(id % 1000 AS INT) AS k, {', '.join(own)} FROM range(0, 10000, 1, 1) GROUP BY 1"
    return f"SELECT /*+ BROADCAST(sketches) */ * FROM {numbers} JOIN ({sketches}) AS sketches USING (k)"
