"""The kinds of value that queries work on, and small tables of them."""

from dataclasses import dataclass
from random import Random

# Few values, so that joins match and groups have several rows. The doubles are sums of powers of two, so their sum is
# the same in any order.
LITERALS = {
    "int": ["0", "1", "1", "2", "2", "3", "-1", "7", "-12", "100"],
    "long": ["0L", "1L", "2L", "3L", "-5L", "100L", "3000000000L"],
    "double": ["0D", "1D", "2D", "0.5D", "-2.25D", "100.125D", "1024D"],
    "decimal": ["0.00", "1.00", "2.00", "0.05", "-3.50", "12.34", "999.99"],
    "string": ["''", "'a'", "'a'", "'B'", "'ab'", "'12'", "' a,b '", "'été'", "'more than twelve bytes'"],
    "bool": ["true", "false"],
    "date": ["DATE'2024-02-29'", "DATE'2024-03-31'", "DATE'2023-12-31'", "DATE'1969-12-31'", "DATE'2000-01-01'"],
    "timestamp": [
        "TIMESTAMP'2024-02-29 00:00:00'",
        "TIMESTAMP'2024-03-31 01:30:00.25'",
        "TIMESTAMP'1969-12-31 23:59:59.999999'",
        "TIMESTAMP'2000-01-01 12:00:00'",
    ],
    "ints": ["array(1)", "array(1, 2, 3)", "array(2, NULL, 2)", "array(3, 0)", "CAST(array() AS ARRAY<INT>)"],
}
SQL_TYPES = {
    "int": "INT",
    "long": "BIGINT",
    "double": "DOUBLE",
    "decimal": "DECIMAL(9,2)",
    "string": "STRING",
    "bool": "BOOLEAN",
    "date": "DATE",
    "timestamp": "TIMESTAMP",
    "ints": "ARRAY<INT>",
}
KINDS = ["int", "int", "int", "string", *LITERALS]  # To draw from: the common ones come more often.
ROW_COUNTS = [1, 4, 6, 8, 11]
NULL_SHARES = [0, 0.15, 0.4]


@dataclass(frozen=True)
class Column:
    sql: str
    kind: str


@dataclass(frozen=True)
class Relation:
    """A table's name, or a query in parentheses."""

    sql: str
    columns: list[Column]


def typed_null(kind: str) -> str:
    return f"CAST(NULL AS {SQL_TYPES[kind]})"


def random_cells(random: Random, kind: str, rows: int) -> list[str]:
    null_share = random.choice(NULL_SHARES)
    values = LITERALS[kind] + (["double('NaN')", "double('Infinity')"] if kind == "double" else [])
    return [typed_null(kind) if random.random() < null_share else random.choice(values) for _ in range(rows)]


def random_table(random: Random, name: str, rows: int) -> tuple[Relation, str]:
    """The table, and the statement that creates it."""
    kinds = ["int", "int", "string", *random.sample(list(LITERALS), 4)]
    columns = [Column(f"{kind[0]}{index}", kind) for index, kind in enumerate(kinds)]
    cells = zip(*(random_cells(random, kind, rows) for kind in kinds), strict=True)
    values = ", ".join(f"({', '.join(row)})" for row in cells)
    names = ", ".join(column.sql for column in columns)
    return Relation(name, columns), f"CREATE TEMPORARY VIEW {name} AS SELECT * FROM VALUES {values} AS t({names})"
