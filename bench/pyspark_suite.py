"""One PySpark program on Firesteel and on Apache Spark, and the MovieLens queries through PySpark."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from bench import pyspark_job
from bench.measure import (
    FIRESTEEL,
    describe_versions,
    first_difference,
    measure_process,
    print_table,
    processor_name,
    warm_page_cache,
)
from bench.pyspark_job import ROWS
from tools.movielens_data import create_views, generated_folder
from tools.project import core_count

TITLES = {
    "first-answer": "A script's first answer",
    "warm-query": "A small warm query",
    "to-pandas": "toPandas, 10M rows",
    "plain-udf": "A plain UDF, 10M rows",
    "pandas-udf": "A pandas UDF, 10M rows",
    "with-column": "1,000 withColumn calls",
}
TOO_SLOW_ON_SPARK = "with-column"

type Result = tuple[float, object]  # The seconds and the answer.


def add_options(parser: argparse.ArgumentParser) -> None:
    measures = [*TITLES, "movielens"]
    parser.add_argument("--only", nargs="+", choices=measures, default=measures, help="the measures to take")
    parser.add_argument("--no-spark", action="store_true", help="leave out Apache Spark, which needs Java")
    parser.add_argument("--threads", type=int, default=core_count(), help="default: every core")


def submit_command(engine: str, threads: int) -> list[str | Path]:
    """Both get the same flags. The settings are those that make Spark fastest here."""
    settings = {
        "spark.sql.shuffle.partitions": threads,
        "spark.sql.execution.arrow.pyspark.enabled": "true",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
    }
    flags = ["--master", f"local[{threads}]", "--driver-memory", "4g"]
    flags += [word for key, text in settings.items() for word in ("--conf", f"{key}={text}")]
    program: list[str | Path] = (
        [Path(sys.executable).with_name("spark-submit")] if engine == "spark" else [FIRESTEEL, "submit"]
    )
    return [*program, *flags]


def submit_environment() -> dict[str, str]:
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    return os.environ | {"PATH": path, "PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}


def run_job(engine: str, threads: int, measures: list[str]) -> dict[str, Result]:
    """The first answer is timed from before the process starts."""
    results: list[Result] = []
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        command = [*submit_command(engine, threads), pyspark_job.__file__, *measures]
        with subprocess.Popen(command, env=submit_environment(), stdout=subprocess.PIPE, stderr=log, text=True) as job:
            for line in job.stdout or []:
                if line.startswith("["):  # spark-submit mixes Python's warnings in.
                    seconds, answer = json.loads(line)
                    from_start = measures[len(results)] == "first-answer"
                    results.append((time.perf_counter() - start if from_start else seconds, answer))
                else:
                    log.write(line)
        if job.returncode != 0:
            log.seek(0)
            raise SystemExit(f"{log.read()}\nThe job failed on {engine}.")
    return dict(zip(measures, results, strict=True))


def python_work(name: str) -> Callable[[], object] | None:
    """What Python itself has to do for a measure, on data that is in memory already."""
    numbers = np.arange(ROWS)
    if name == "to-pandas":
        table = pa.table({"id": numbers, "key": (numbers % 1000).astype("int32"), "x": numbers / 4})
        return lambda: table.to_pandas(use_threads=False)
    if name == "plain-udf":
        return lambda: sum(map(pyspark_job.plain_function, range(ROWS)))
    if name == "pandas-udf":
        batches = [pd.Series(batch) for batch in np.split(numbers, ROWS // 10_000)]
        return lambda: [pyspark_job.pandas_function(batch) for batch in batches]
    return None


def show_seconds(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds:.3f} s"


def compare_with_spark(measures: list[str], threads: int, with_spark: bool) -> None:
    ours = run_job("firesteel", threads, measures)
    on_spark = [name for name in measures if with_spark and name != TOO_SLOW_ON_SPARK]
    theirs = run_job("spark", threads, on_spark) if on_spark else {}
    theirs_answers = {name: answer for name, (_, answer) in theirs.items()} | {TOO_SLOW_ON_SPARK: [sum(range(1000))]}
    rows = [["Measure", "Firesteel", "Spark", "Against Spark", "Python alone, 1 thread"]]
    for name, (seconds, answer) in ours.items():
        if theirs_answers.get(name, answer) != answer:
            raise SystemExit(f"{name}: Firesteel gave {answer}, and the answer is {theirs_answers[name]}")
        spark = [show_seconds(theirs[name][0]), f"{theirs[name][0] / seconds:.1f}x"] if name in theirs else ["", ""]
        work = python_work(name)
        alone = show_seconds(pyspark_job.timed(work, warm_ups=0, runs=3)[0]) if work else ""
        rows.append([TITLES[name], show_seconds(seconds), *spark, alone])
    print_table(rows)


def compare_with_sql_command(threads: int, scratch: Path) -> None:
    folder = generated_folder()
    scripts = []
    for query in sorted(Path(__file__).parent.glob("movielens_queries/*.sql")):
        scripts.append(scratch / query.name)
        scripts[-1].write_text(";\n".join([*create_views(folder), query.read_text()]))
    rows = [["Query", "firesteel sql", "PySpark", "Allowed: 10% and 20 ms more"]]
    for script in scripts:
        # Each query is timed both ways in turn, since the speed of a shared machine drifts.
        warm_page_cache(folder)
        through_pyspark = run_job("firesteel", threads, [str(script)])
        command: list[str | Path] = [FIRESTEEL, "sql", "--master", f"local[{threads}]", "--format", "csv", "-f", script]
        direct = statistics.median(
            measure_process(command, scratch / "direct").seconds for _ in range(pyspark_job.MOVIELENS_RUNS)
        )
        if difference := first_difference(scratch / "direct", script.with_suffix(".csv")):
            raise SystemExit(f"The answers to {script.name} differ: {difference}")
        times = (direct, through_pyspark[str(script)][0], direct * 1.1 + 0.02)
        rows.append([script.stem.replace("_", " "), *(f"{seconds:.3f} s" for seconds in times)])
    print_table(rows)


def run(options: argparse.Namespace) -> None:
    engines = ["firesteel"] if options.no_spark else ["firesteel", "spark"]
    print(f"{describe_versions(engines)}; {processor_name()}, {options.threads} threads.\n", flush=True)
    if measures := [name for name in TITLES if name in options.only]:
        compare_with_spark(measures, options.threads, not options.no_spark)
        print()
    if "movielens" in options.only:
        with tempfile.TemporaryDirectory() as scratch:
            compare_with_sql_command(options.threads, Path(scratch))
