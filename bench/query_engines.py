"""Answers SQL queries over a folder of Parquet files with one engine."""

import contextlib
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession

from tools.check_clients import running_server
from tools.project import core_count
from tools.spark import start_spark

type Rows = list[Sequence[Any]]


class Engine(ABC):
    @abstractmethod
    def add_table(self, path: Path) -> None:
        """Under the file's name. Nothing is loaded."""

    @abstractmethod
    def _rows(self, sql: str) -> Rows: ...

    def answer(self, sql: str) -> Rows | str:
        """The rows, or why the engine has none."""
        try:
            return self._rows(sql)
        except Exception as error:  # Each engine has errors of its own.
            return str(error).strip().splitlines()[0]


class SparkApi(Engine):
    def __init__(self, session: SparkSession) -> None:
        self.session = session

    def add_table(self, path: Path) -> None:
        self.session.read.parquet(str(path)).createOrReplaceTempView(path.stem)

    def _rows(self, sql: str) -> Rows:
        table = self.session.sql(sql.replace('"', "`")).toArrow()
        return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


class DuckDb(Engine):
    def __init__(self) -> None:
        import duckdb

        self.connection = duckdb.connect(config={"threads": core_count(), "autoinstall_known_extensions": False})
        self.connection.execute("SET enable_progress_bar = false")

    def add_table(self, path: Path) -> None:
        self.connection.read_parquet(str(path)).create_view(path.stem)

    def _rows(self, sql: str) -> Rows:
        return list(self.connection.execute(sql).fetchall())


class Polars(Engine):
    def __init__(self) -> None:
        import polars as pl

        self.scan = pl.scan_parquet
        self.context = pl.SQLContext()

    def add_table(self, path: Path) -> None:
        self.context.register(path.stem, self.scan(path))

    def _rows(self, sql: str) -> Rows:
        return list(self.context.execute(sql).collect(engine="streaming").rows())


@contextlib.contextmanager
def _running_sail() -> Iterator[str]:
    from pysail.spark import SparkConnectServer

    server = SparkConnectServer("127.0.0.1")
    server.start()
    yield "sc://{}:{}".format(*server.listening_address)
    server.stop()


@contextlib.contextmanager
def started(name: str) -> Iterator[Engine]:
    with contextlib.ExitStack() as stack:
        if name in ("duckdb", "polars"):
            yield DuckDb() if name == "duckdb" else Polars()
            return
        if name == "spark":
            tuning = {"spark.driver.memory": "8g", "spark.sql.shuffle.partitions": str(4 * core_count())}
            session = start_spark(f"local[{core_count()}]", tuning)
        else:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            address = stack.enter_context(_running_sail() if name == "sail" else running_server(folder))
            session = SparkSession.builder.remote(address).create()
        stack.callback(session.stop)
        yield SparkApi(session)
