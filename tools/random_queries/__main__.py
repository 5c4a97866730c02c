"""Runs seeded random queries on Apache Spark, and checks Firesteel's answers in every mode of the logic tests."""

import argparse
import functools
import subprocess
import sys
from pathlib import Path

from pyspark.sql import SparkSession

from tools import logic_file
from tools.logic_file import Record
from tools.project import BUILD, cache_folder
from tools.random_queries.queries import random_script
from tools.record import SMALL_JOBS, run
from tools.spark import start_spark

QUERIES_PER_SEED = 250


@functools.cache
def spark() -> SparkSession:
    """Each query runs once, on a few rows: compiling it, describing it or giving it large buffers would be waste."""
    settings = {
        "spark.driver.extraJavaOptions": "-XX:+UseSerialGC -Xms2g -Xmn1g",
        "spark.broadcast.compress": "false",
        "spark.broadcast.blockSize": "64k",
        "spark.buffer.pageSize": "64k",
        "spark.driver.memory": "2g",
        "spark.shuffle.compress": "false",
        "spark.sql.codegen.factoryMode": "NO_CODEGEN",
        "spark.sql.ui.explainMode": "simple",
        "spark.sql.ui.retainedExecutions": "10",
        "spark.ui.retainedJobs": "10",
        "spark.ui.retainedStages": "10",
    }
    return start_spark("local[1]", SMALL_JOBS | settings)


def record_seed(seed: int, folder: Path) -> list[Record]:
    """Spark is asked only what it has not answered before."""
    script = random_script(seed, QUERIES_PER_SEED)
    set_up = [Record(header="statement", body=[sql]) for sql in script.set_up]
    queries = [Record(header="query", body=[sql]) for sql in script.queries]
    path = folder / f"{seed}.answers"
    earlier = logic_file.parse(path.read_text()) if path.exists() else []
    answers = {record.sql: record.result for record in earlier} if earlier[: len(set_up)] == set_up else {}
    if missing := [query for query in queries if query.sql not in answers]:
        session = spark().newSession()
        for statement in script.set_up:
            session.sql(statement)
        answers |= {query.sql: run(session, query, folder) for query in missing}
    for query in queries:
        query.result = answers[query.sql]
    path.write_text(logic_file.render(set_up + queries))
    return set_up + queries


def is_refused(record: Record) -> bool:
    return bool(record.result) and record.result[1].startswith("error")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=4, help=f"how many seeds; each gives {QUERIES_PER_SEED} queries")
    parser.add_argument("--build", type=Path, default=BUILD, help="another build folder, such as build/asan")
    arguments = parser.parse_args()
    folder = cache_folder() / "random_queries"
    folder.mkdir(exist_ok=True)
    files = []
    refused = 0
    for seed in range(arguments.seed, arguments.seed + arguments.seeds):
        records = record_seed(seed, folder)
        refused += sum(map(is_refused, records))
        files.append(folder / f"{seed}.test")
        files[-1].write_text(logic_file.render([record for record in records if not is_refused(record)]))
    print(f"Spark answered {len(files) * QUERIES_PER_SEED - refused} queries, and failed on {refused}", flush=True)
    sys.exit(subprocess.run([arguments.build / "bin/firesteel_logic_tests", *files]).returncode)


if __name__ == "__main__":
    main()
