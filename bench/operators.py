"""Groups, joins, sorts, windows and strings, with few and many values, skew and NULLs."""

import argparse
from pathlib import Path

from bench import queries
from bench.file_data import cached


def _random(salt: int) -> str:
    return f"(hash(i * 100 + {salt}) >> 1)::BIGINT"


def _tables(rows: int) -> dict[str, str]:
    """DuckDB's SQL for each."""
    words = "['amber', 'birch', 'cedar', 'dune', 'ember', 'fjord', 'grove']"
    facts = {
        "id": "i",
        "few": f"({_random(1)} % 100)::INT",
        "many": f"{_random(2)} % {rows // 10}",
        "scattered": f"(hash({_random(3)} % {rows // 2}) >> 1)::BIGINT",
        "skewed": f"floor(pow({rows // 10}, {_random(4)} % 1000000 / 1e6))::BIGINT",
        "gappy": f"CASE WHEN {_random(5)} % 3 > 0 THEN ({_random(6)} % 1000)::INT END",
        "word": f"{words}[({_random(7)} % 7 + 1)::INT]",
        "name": f"'customer-' || {_random(8)} % {rows // 10}",
        "line": f"concat_ws(' ', {words}[({_random(9)} % 7 + 1)::INT], 'of', {_random(10)} % 100000, 'by the', word)",
        "amount": f"({_random(11)} % 100000 / 100)::DECIMAL(9,2)",
        "score": f"{_random(12)} % 1000000 / 1e3",
    }
    people = "i AS person, (hash(i) >> 1)::BIGINT AS token, 'customer-' || i AS label, (i % 50)::INT AS region"
    return {
        "facts": f"SELECT {', '.join(f'{sql} AS {name}' for name, sql in facts.items())} FROM range({rows}) t(i)",
        "people": f"SELECT {people} FROM range({rows // 10}) t(i)",
    }


def _groups(keys: str, aggregate: str = "sum(amount)") -> str:
    return f"SELECT count(*), max(a), sum(n * n) FROM (SELECT {aggregate} a, count(*) n FROM facts GROUP BY {keys}) t"


def _window(call: str) -> str:
    return f"SELECT sum(w * CAST(few AS BIGINT)) FROM (SELECT few, {call} w FROM facts) t"


def _sorted(order: str) -> str:
    """Ranks every row, since a sort that nothing observes may be dropped."""
    return _window(f"row_number() OVER (ORDER BY {order}, id)")


def _joined(condition: str, kind: str = "INNER") -> str:
    return f"SELECT region, count(*), max(score) FROM facts {kind} JOIN people ON {condition} GROUP BY 1 ORDER BY 1"


QUERIES = {
    "group-few": _groups("few, word"),
    "group-many": _groups("many"),
    "group-scattered": _groups("scattered"),
    "group-skewed": _groups("skewed"),
    "group-nulls": _groups("gappy, few", "avg(score)"),
    "group-strings": _groups("name"),
    "group-sorted": _groups("id"),
    "group-distinct": _groups("few", "count(DISTINCT many)"),
    "join-dense": _joined("many = person"),
    "join-scattered": _joined("scattered = token"),
    "join-skewed": _joined("skewed = person"),
    "join-nulls": _joined("gappy = person", "LEFT"),
    "join-strings": _joined("name = label"),
    "join-large": "SELECT count(*), sum(a.few * b.few) FROM facts a JOIN facts b ON a.id = b.many",
    "join-anti": "SELECT count(*) FROM people WHERE NOT EXISTS (SELECT 1 FROM facts WHERE skewed = person)",
    "sort-numbers": _sorted("score"),
    "sort-strings": _sorted("name"),
    "sort-nulls": _sorted("gappy DESC NULLS LAST, skewed"),
    "sort-top": "SELECT id, name, score FROM facts ORDER BY score DESC, id LIMIT 100",
    "window-few": _window("rank() OVER (PARTITION BY few ORDER BY score)"),
    "window-many": _window("sum(amount) OVER (PARTITION BY many ORDER BY id)"),
    "window-skewed": _window("lag(few) OVER (PARTITION BY skewed ORDER BY id)"),
    "window-sliding": _window("max(many) OVER (PARTITION BY word ORDER BY id ROWS 20 PRECEDING)"),
    "string-like": "SELECT count(*) FROM facts WHERE line LIKE '%cedar%77%'",
    "string-edit": "SELECT sum(length(upper(replace(line, ' of ', '/')))), max(substring(name, 10, 4)) FROM facts",
    "string-regex": "SELECT max(regexp_extract(line, '([0-9]+) by', 1)) FROM facts",
}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rows", type=int, default=10_000_000, help="of the larger table")
    queries.add_options(parser, default_engines=["firesteel", "duckdb"])


def generated(rows: int) -> Path:
    def write(folder: Path) -> None:
        import duckdb

        folder.mkdir()
        for name, sql in _tables(rows).items():
            duckdb.sql(sql).write_parquet(str(folder / f"{name}.parquet"))

    return cached(f"operators-{rows}", write)


def run(options: argparse.Namespace) -> None:
    queries.compare(generated(options.rows), QUERIES, options)
