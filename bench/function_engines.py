"""Times calls of functions on one engine. Each engine runs in a process of its own."""

import argparse
import contextlib
import itertools
import logging
import math
import re
import tempfile
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import grpc
import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql.connect import proto

from bench.function_calls import Call, table_query
from tools.check_clients import running_server
from tools.spark import start_spark

SAMPLE_ROWS = 1999
MOST_RUNS = 10
SECONDS_FOR_RUNS = 0.1  # No further run of a call starts after this long.
USER = "bench"
SETTINGS = {"spark.sql.session.timeZone": "UTC", "spark.sql.timeType.enabled": "true"}

# For each pattern of a type's name, a cheap aggregate that needs every value.
SPARK_DIGESTS = {
    "boolean": "count_if(v)",
    r"\w*int|float|double|decimal.*": "sum(CAST(v AS DOUBLE))",
    "string.*|binary": "sum(octet_length(v))",
    "array.*|map.*": "sum(size(v))",
    "struct.*|interval": "max(hash(v))",
    "variant": "count(v)",
    ".*": "CAST(max(v) AS STRING)",
}
DUCKDB_DIGESTS = {
    r".*\[\]": "sum(len(v))",
    "BOOLEAN": "count_if(v)",
    r"\w*INT(EGER)?|FLOAT|DOUBLE|DECIMAL.*": "sum(CAST(v AS DOUBLE))",
    "VARCHAR": "sum(strlen(v))",
    "BLOB": "sum(octet_length(v))",
    "MAP.*": "sum(cardinality(v))",
    "(STRUCT|TUPLE).*": "max(hash(v))",
    ".*": "CAST(max(v) AS TEXT)",
}
SAMPLE_DIGESTS = {
    "float|double": "sum(CAST(v AS DOUBLE))",
    "binary": "sum(xxhash64(v) % 1000003)",
    ".*": "sum(xxhash64(CAST(v AS STRING)) % 1000003)",
}


@dataclass(frozen=True)
class Timing:
    seconds: float
    sample_answer: Any
    answer: Any
    stopped: bool  # It had not ended after `seconds`, so there is no answer.


type Outcome = Timing | str  # Or why it failed.


class Engine(ABC):
    digests = SPARK_DIGESTS
    sample_digests = SAMPLE_DIGESTS

    @abstractmethod
    def load(self, name: str, spark_sql: str) -> None:
        """Keeps the rows in memory, in place of any table of this name."""

    @abstractmethod
    def types(self, sql: str) -> list[str]: ...

    @abstractmethod
    def value(self, sql: str) -> Any: ...

    def query(self, call: Call) -> str | None:
        return call.spark

    @contextlib.contextmanager
    def limited_to(self, seconds: float) -> Iterator[None]:
        yield


class SparkApi(Engine):
    def __init__(self, session: SparkSession) -> None:
        self.session = session

    def load(self, name: str, spark_sql: str) -> None:
        self.session.sql(f"DROP VIEW IF EXISTS {name}")
        self.session.sql(spark_sql).cache().createTempView(name)
        self.value(f"SELECT count(i) FROM {name}")

    def types(self, sql: str) -> list[str]:
        return [field.dataType.simpleString() for field in self.session.sql(sql).schema]

    def value(self, sql: str) -> Any:
        return self.session.sql(sql).collect()[0][0]


class Firesteel(SparkApi):
    """Sends queries as bare requests, since PySpark's client takes longer than most functions do."""

    def __init__(self, session: SparkSession, address: str) -> None:
        super().__init__(session)
        self.session_id = cast("Any", session).session_id
        self.service = proto.SparkConnectServiceStub(grpc.insecure_channel(address.removeprefix("sc://")))

    def value(self, sql: str) -> Any:
        request = proto.ExecutePlanRequest(session_id=self.session_id)
        request.user_context.user_id = USER
        request.plan.root.sql.query = sql
        try:
            (rows,) = [
                part.arrow_batch.data for part in self.service.ExecutePlan(request) if part.arrow_batch.row_count
            ]
        except grpc.RpcError as error:
            raise RuntimeError(error.details()) from error
        return pa.ipc.open_stream(rows).read_next_batch()[0][0].as_py()


class ApacheSpark(SparkApi):
    @contextlib.contextmanager
    def limited_to(self, seconds: float) -> Iterator[None]:
        ended = threading.Event()

        def stop_late_jobs() -> None:
            wait = seconds
            while not ended.wait(wait):
                self.session.sparkContext.cancelAllJobs()
                wait = 0.05

        watcher = threading.Thread(target=stop_late_jobs)
        watcher.start()
        try:
            yield
        except Exception as error:
            if "SPARK_JOB_CANCELLED" in str(error):
                raise TimeoutError from error
            raise
        finally:
            ended.set()
            watcher.join()


class DuckDb(Engine):
    digests = sample_digests = DUCKDB_DIGESTS

    def __init__(self, generator: SparkSession, threads: int) -> None:
        import duckdb

        self.generator = generator
        self.connection = duckdb.connect(config={"threads": threads, "autoinstall_known_extensions": False})
        self.connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")

    def load(self, name: str, spark_sql: str) -> None:
        rows = self.connection.from_arrow(self.generator.sql(spark_sql).toArrow())
        columns = [  # DuckDB's timestamps are fastest without a zone.
            f"{column}::TIMESTAMP AS {column}" if "TIME ZONE" in str(kind) else column
            for column, kind in zip(rows.columns, rows.types, strict=True)
        ]
        self.connection.execute(f"DROP TABLE IF EXISTS {name}")
        rows.project(", ".join(columns)).to_table(name)

    def types(self, sql: str) -> list[str]:
        return [str(kind) for kind in self.connection.sql(sql).types]

    def value(self, sql: str) -> Any:
        return self.connection.execute(sql).fetchall()[0][0]

    def query(self, call: Call) -> str | None:
        return call.duckdb


@contextlib.contextmanager
def started(name: str, threads: int) -> Iterator[Engine]:
    if name == "spark":
        tuning = {
            "spark.driver.memory": "4g",
            "spark.sql.shuffle.partitions": str(threads),
            "spark.sql.adaptive.enabled": "false",
            "spark.sql.objectHashAggregate.sortBased.fallbackThreshold": "10000",
            "spark.sql.inMemoryColumnarStorage.compressed": "false",
            "spark.sql.inMemoryColumnarStorage.batchSize": "2000",  # A job can be stopped between batches.
        }
        session = start_spark(f"local[{threads}]", SETTINGS | tuning)
        yield ApacheSpark(session)
        session.stop()
        return
    with tempfile.TemporaryDirectory() as scratch, running_server(Path(scratch)) as address:
        settings = SETTINGS | {"spark.firesteel.threads": str(threads)}
        session = SparkSession.builder.remote(f"{address}/;user_id={USER}").config(map={**settings}).create()
        yield Firesteel(session, address) if name == "firesteel" else DuckDb(session, threads)
        session.stop()


def best_run(engine: Engine, sql: str, budget: float, limit: float, most_runs: int = MOST_RUNS) -> tuple[float, Any]:
    seconds: list[float] = []
    while len(seconds) < most_runs and sum(seconds) < budget:
        with engine.limited_to(limit):
            start = time.perf_counter()
            answer = engine.value(sql)
            seconds.append(time.perf_counter() - start)
    return min(seconds), answer


def time_call(engine: Engine, query: str, fixed_cost: float, patience: float, rival: float) -> Timing:
    """`rival` is Firesteel's time, or 0. A peer that comes close to it gets further runs."""
    types = engine.types(query.replace("{t}", "sample_rows"))
    names = ", ".join([*(f"unused{index}" for index in range(len(types) - 1)), "v"])

    def digested(digests: dict[str, str], table: str) -> str:
        digest = next(sql for pattern, sql in digests.items() if re.fullmatch(pattern, types[-1]))
        return f"SELECT {digest} FROM ({query.replace('{t}', table)}) AS result({names})"

    sample_answer = engine.value(digested(engine.sample_digests, "sample_rows"))
    limit = max(patience, 2 * rival) + fixed_cost
    try:
        sql = digested(engine.digests, "all_rows")
        seconds, answer = best_run(engine, sql, SECONDS_FOR_RUNS + 2 * rival, limit)
    except TimeoutError:
        return Timing(limit, sample_answer, None, stopped=True)
    return Timing(seconds, sample_answer, answer, stopped=False)


def time_trivial_query(engine: Engine) -> float:
    return best_run(engine, "SELECT sum(i) FROM sample_rows", budget=0.4, limit=60, most_runs=50)[0]


def without_fixed_cost(outcome: Outcome, cost: float) -> Outcome:
    return outcome if isinstance(outcome, str) else replace(outcome, seconds=max(outcome.seconds - cost, 0.0001))


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200]


def time_calls(name: str, calls: list[Call], options: argparse.Namespace, ours: dict[str, float]) -> dict[str, Outcome]:
    """`ours` has Firesteel's seconds for each call, once they are known."""
    logging.disable(logging.CRITICAL)
    rows, threads = options.rows, options.threads
    outcomes: dict[str, Outcome] = {}
    fixed_cost = math.inf  # It falls as a JVM warms up, so the least of all counts.
    with started(name, threads) as engine:
        runnable = sorted((call for call in calls if engine.query(call)), key=lambda call: call.table)
        for table, group in itertools.groupby(runnable, key=lambda call: call.table):
            table_calls = list(group)
            try:
                engine.load("sample_rows", table_query(table, table_calls, SAMPLE_ROWS, threads))
                engine.load("all_rows", table_query(table, table_calls, rows, threads))
            except Exception as error:
                outcomes |= {call.name: f"no table: {first_line(error)}" for call in table_calls}
                continue
            fixed_cost = min(fixed_cost, time_trivial_query(engine))
            for call in table_calls:
                try:
                    rival = ours.get(call.name, 0)
                    outcomes[call.name] = time_call(
                        engine, engine.query(call) or "", fixed_cost, options.patience, rival
                    )
                except Exception as error:
                    outcomes[call.name] = first_line(error)
            fixed_cost = min(fixed_cost, time_trivial_query(engine))
    return {function: without_fixed_cost(outcome, fixed_cost) for function, outcome in outcomes.items()}
