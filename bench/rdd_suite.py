"""Five RDD programs on Firesteel in Python and C++, on Apache Spark, and with no engine. Each is a whole process."""

import argparse
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

from bench import rdd_data, rdd_jobs
from bench.measure import describe_versions, print_table, processor_name
from bench.pyspark_suite import submit_command, submit_environment
from tools.project import BUILD, cache_folder, core_count

TITLES = {"python": "Firesteel", "spark": "Spark", "alone": "No engine, 1 thread", "cpp": "Firesteel, C++"}
COMPARED_WITH_SPARK = ("python", "cpp")


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--megabytes", type=int, default=150, help="of text to count; the other inputs scale with it")
    parser.add_argument("--only", nargs="+", choices=rdd_jobs.JOBS, default=list(rdd_jobs.JOBS), help="the jobs to run")
    parser.add_argument("--engines", nargs="+", choices=TITLES, default=list(TITLES), help="Spark needs Java")
    parser.add_argument("--runs", type=int, default=1, help="of each; the median counts")
    parser.add_argument("--threads", type=int, default=core_count(), help="default: every core")


def data_folder(megabytes: int) -> Path:
    folder = cache_folder() / f"rdd-{megabytes}"
    if not folder.exists():
        draft = folder.with_suffix(".new")
        rdd_data.generate(draft, megabytes)
        draft.rename(folder)
    for path in folder.iterdir():
        path.read_bytes()  # Into the page cache.
    return folder


def command_of(engine: str, job: str, folder: Path, threads: int) -> list[str | Path]:
    if engine == "alone":
        return [sys.executable, rdd_jobs.__file__, job, folder, "alone"]
    program = BUILD / "bin/rdd-jobs" if engine == "cpp" else rdd_jobs.__file__
    return [*submit_command(engine, threads), program, job, folder]


def run_once(command: list[str | Path]) -> tuple[float, str]:
    """The seconds and the answer."""
    start = time.perf_counter()
    ended = subprocess.run(command, env=submit_environment(), capture_output=True, text=True)
    seconds = time.perf_counter() - start
    answer = re.search(r"^\d+ \d+$", ended.stdout, re.MULTILINE)  # spark-submit mixes Python's warnings in.
    if ended.returncode != 0 or answer is None:
        raise SystemExit(f"{ended.stdout}{ended.stderr}\nFailed: {' '.join(map(str, command))}")
    return seconds, answer[0]


def measure(job: str, folder: Path, options: argparse.Namespace) -> dict[str, float]:
    runs = {
        engine: [run_once(command_of(engine, job, folder, options.threads)) for _ in range(options.runs)]
        for engine in TITLES
        if engine in options.engines
    }
    answers = {(engine, answer) for engine, results in runs.items() for _, answer in results}
    if len({answer for _, answer in answers}) > 1:
        raise SystemExit(f"The answers to {job} differ: {sorted(answers)}")
    return {engine: statistics.median(seconds for seconds, _ in results) for engine, results in runs.items()}


def row_of(title: str, times: dict[str, float]) -> list[str]:
    def cell(engine: str) -> str:
        is_compared = engine in COMPARED_WITH_SPARK and "spark" in times
        return f"{times[engine]:.2f} s" + (f" ({times['spark'] / times[engine]:.1f}x)" if is_compared else "")

    return [title, *map(cell, times)]


def run(options: argparse.Namespace) -> None:
    folder = data_folder(options.megabytes)
    versions = describe_versions(["firesteel", *({"spark"} & {*options.engines})])
    print(f"{versions}; {processor_name()}, {options.threads} threads; {options.megabytes} MB.\n", flush=True)
    times = {job: measure(job, folder, options) for job in options.only}
    engines = list(times[options.only[0]])
    times["geometric mean"] = {
        engine: statistics.geometric_mean(each[engine] for each in times.values()) for engine in engines
    }
    print_table([["Job", *(TITLES[engine] for engine in engines)], *(row_of(*entry) for entry in times.items())])
