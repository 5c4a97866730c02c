"""Answers SQL queries over a folder of Parquet files with one engine."""

import contextlib
import os
import re
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyspark
from pyspark.sql import SparkSession

from tools.check_clients import server_process
from tools.project import core_count
from tools.spark import start_spark

type Rows = list[Sequence[Any]]

FIRESTEEL_CLUSTER, SPARK_CLUSTER = "firesteel-cluster", "spark-cluster"
_EXECUTORS, _EXECUTOR_MEBIBYTES = 2, 6144
_CLUSTER = f"local-cluster[{_EXECUTORS},1,{_EXECUTOR_MEBIBYTES}]"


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

    def execute(self, statement: str) -> None:
        self.session.sql(statement)

    def _rows(self, sql: str) -> Rows:
        table = self.session.sql(sql.replace('"', "`")).toArrow()
        return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


class Firesteel(SparkApi):
    def __init__(self, session: SparkSession, pid: int) -> None:
        super().__init__(session)
        self.process = Path(f"/proc/{pid}")

    def serial_fraction(self, sql: str) -> str:
        """As the engine measures it, in a run of its own."""
        return str(re.findall(r"serial=.* \((.*%)\)", self._rows(f"EXPLAIN ANALYZE {sql}")[0][0])[-1])

    def take_peak_megabytes(self) -> float:
        """The largest resident size since the last call."""
        kilobytes = re.findall(r"VmHWM:\s*(\d+)", (self.process / "status").read_text())[0]
        (self.process / "clear_refs").write_text("5")
        return int(kilobytes) * 1024 / 1e6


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


def _start_spark_cluster(folder: Path) -> SparkSession:
    """Spark's own standalone master and workers, with a JVM for each executor. It returns once they all run."""
    installed = Path(pyspark.__file__).parent
    for part in ("bin", "jars", "python"):  # Workers write their logs below Spark's home.
        (folder / part).symlink_to(installed / part)
    os.environ.update(SPARK_HOME=str(folder), SPARK_SCALA_VERSION="2.13")
    settings = {
        "spark.driver.memory": "4g",
        "spark.executor.memory": f"{_EXECUTOR_MEBIBYTES}m",
        "spark.cores.max": str(_EXECUTORS),
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "120s",
        "spark.sql.shuffle.partitions": str(4 * _EXECUTORS),
    }
    return start_spark(_CLUSTER, settings)


@contextlib.contextmanager
def started(name: str, memory: str | None = None) -> Iterator[Engine]:
    """`memory` is Firesteel's budget."""
    with contextlib.ExitStack() as stack:
        if name in ("duckdb", "polars"):
            yield DuckDb() if name == "duckdb" else Polars()
            return
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if name in ("firesteel", FIRESTEEL_CLUSTER):
            flags = (["--memory", memory] if memory else []) + (["--master", _CLUSTER] if name != "firesteel" else [])
            pid, address = stack.enter_context(server_process(folder, *flags))
            engine: SparkApi = Firesteel(SparkSession.builder.remote(address).create(), pid)
        elif name == SPARK_CLUSTER:
            engine = SparkApi(_start_spark_cluster(folder))
        elif name == "sail":
            engine = SparkApi(SparkSession.builder.remote(stack.enter_context(_running_sail())).create())
        else:
            tuning = {"spark.driver.memory": "8g", "spark.sql.shuffle.partitions": str(4 * core_count())}
            engine = SparkApi(start_spark(f"local[{core_count()}]", tuning))
        stack.callback(engine.session.stop)
        yield engine
