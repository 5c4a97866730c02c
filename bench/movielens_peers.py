"""Runs one query on one peer, writes the answer as CSV, and prints the seconds that the query alone took.

Importing, starting up and writing the answer are left out of the time, which favours the peer.
"""

import csv
import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from tools.movielens_data import create_views

type Answer = tuple[Sequence[str], Iterable[Sequence[object]]]
type Query = Callable[[], Answer]


def prepare_polars(query: Path, folder: Path, threads: int) -> Query:
    os.environ["POLARS_MAX_THREADS"] = str(threads)
    import polars as pl

    from bench.movielens_polars import build_query

    pl.LazyFrame({"n": [1]}).group_by("n").len().collect(engine="streaming")  # Starts the threads.

    def run() -> Answer:
        frame = build_query(int(query.name[0]), folder).collect(engine="streaming")
        return frame.columns, frame.iter_rows()

    return run


def prepare_duckdb(query: Path, folder: Path, threads: int) -> Query:
    import duckdb

    connection = duckdb.connect(config={"threads": threads})
    connection.execute("SET enable_progress_bar = false")
    for table, columns in {
        "ratings": "userId: 'INT', movieId: 'INT', rating: 'DOUBLE', timestamp: 'BIGINT'",
        "movies": "movieId: 'INT', title: 'TEXT', genres: 'TEXT'",
    }.items():
        options = f"header = true, auto_detect = false, columns = {{{columns}}}"
        connection.execute(f"CREATE VIEW {table} AS FROM read_csv('{folder / table}.csv', {options})")
    sql = query.read_text().replace("explode(split(genres, '[|]'))", "unnest(string_split(genres, '|'))")

    def run() -> Answer:
        connection.execute(f"CREATE TEMPORARY TABLE answer AS {sql}")
        result = connection.execute("FROM answer")
        return [column[0] for column in result.description], iter(result.fetchone, None)

    return run


def prepare_spark(query: Path, folder: Path, threads: int) -> Query:
    from tools.spark import start_spark

    settings = {"spark.driver.memory": "4g", "spark.sql.shuffle.partitions": str(threads)}
    spark = start_spark(f"local[{threads}]", settings)
    for statement in create_views(folder):
        spark.sql(statement[:-1] + ", escape '\"')")  # Spark does not read doubled quotes unless told to.

    def run() -> Answer:
        frame = spark.sql(query.read_text())
        return frame.columns, frame.collect()

    return run


def main(peer: str, query: str, folder: str, threads: str, answer: str) -> None:
    prepare = {"polars": prepare_polars, "duckdb": prepare_duckdb, "spark": prepare_spark}[peer]
    run = prepare(Path(query), Path(folder), int(threads))
    start = time.perf_counter()
    columns, rows = run()
    print(time.perf_counter() - start)
    with Path(answer).open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
