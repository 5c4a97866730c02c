"""The six MovieLens queries, each reading the CSV files anew."""

import argparse
import statistics
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from bench.measure import (
    ENGINE_TITLES,
    FIRESTEEL,
    Measurement,
    describe_versions,
    first_difference,
    measure_process,
    print_table,
    processor_name,
    warm_page_cache,
)
from tools.movielens_data import create_views, generated_folder
from tools.project import core_count

ONE_THREAD = "firesteel-1"
TITLES = ENGINE_TITLES | {ONE_THREAD: "Firesteel, 1 thread"}
PEERS = ["polars", "duckdb", "spark"]
ENGINES = ["firesteel", ONE_THREAD, *PEERS]

type Results = dict[str, list[Measurement]]  # For each engine, a measurement for each query.


def add_options(parser: argparse.ArgumentParser) -> None:
    engines = ["firesteel", ONE_THREAD, "polars", "duckdb"]
    orders = ["sorted", "shuffled"]
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=engines, help="default: all but spark")
    parser.add_argument("--spark", action="store_true", help="add Apache Spark, which needs Java")
    parser.add_argument("--only", nargs="+", choices=list("123456"), default=list("123456"), help="queries to run")
    parser.add_argument("--rows", nargs="+", choices=orders, default=orders, help="orders of the generated ratings")
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="use these files instead of generated ones")
    parser.add_argument("--runs", type=int, default=3, help="runs of each query, of which the median counts")
    parser.add_argument("--threads", type=int, default=core_count(), help="default: every core")
    parser.add_argument(
        "--queries",
        type=Path,
        default=Path(__file__).parent / "movielens_queries",
        metavar="FOLDER",
        help="other SQL for the same six queries, in files named 1_*.sql to 6_*.sql",
    )


@dataclass
class Benchmark:
    engines: list[str]
    queries: list[Path]
    threads: int
    runs: int
    scratch: Path

    def measure(self, folder: Path) -> Results:
        """Runs are interleaved, so that a busy moment on the machine does not fall on one engine."""
        warm_page_cache(folder)
        results: Results = defaultdict(list)
        for query in self.queries:
            rounds = [[self._run(engine, query, folder) for engine in self.engines] for _ in range(self.runs)]
            self._check_answers(query)
            for engine, runs in zip(self.engines, zip(*rounds, strict=True), strict=True):
                seconds = statistics.median(run.seconds for run in runs)
                results[engine].append(Measurement(seconds, max(run.peak_megabytes for run in runs)))
        return results

    def start_up_seconds(self) -> float:
        command: list[str | Path] = [FIRESTEEL, "sql", "-e", "SELECT 1"]
        return statistics.median(measure_process(command, self.scratch / "one").seconds for _ in range(11))

    def _run(self, engine: str, query: Path, folder: Path) -> Measurement:
        answer = self.scratch / engine
        if engine in PEERS:
            seconds = self.scratch / "seconds"
            arguments = map(str, [engine, query, folder, self.threads, answer])
            process = measure_process([sys.executable, "-m", "bench.movielens_peers", *arguments], seconds)
            return Measurement(float(seconds.read_text()), process.peak_megabytes)
        master = f"local[{1 if engine == ONE_THREAD else self.threads}]"
        sql = ";\n".join([*create_views(folder), query.read_text()])
        return measure_process([FIRESTEEL, "sql", "--master", master, "--format", "csv", "-e", sql], answer)

    def _check_answers(self, query: Path) -> None:
        first, *others = self.engines
        for other in others:
            if difference := first_difference(self.scratch / first, self.scratch / other):
                raise SystemExit(f"{first} and {other} disagree on {query.name}: {difference}")


def print_results(queries: list[Path], results: Results) -> None:
    seconds = {engine: [run.seconds for run in runs] for engine, runs in results.items()}
    for times in seconds.values():
        times.append(sum(times))
    columns = [["Query", *(query.stem.replace("_", " ") for query in queries), "Total", "Peak memory"]]
    for engine, runs in results.items():
        peak = "" if engine == "spark" else f"{max(run.peak_megabytes for run in runs):.0f} MB"  # Its JVM is not seen.
        columns.append([TITLES[engine], *(f"{time:.3f} s" for time in seconds[engine]), peak])
    for title, rivals in (("Against the best peer", PEERS), ("Against 1 thread", [ONE_THREAD])):
        theirs = [seconds[rival] for rival in rivals if rival in seconds]
        if theirs and "firesteel" in seconds:
            ratios = (min(others) / ours for ours, *others in zip(seconds["firesteel"], *theirs, strict=True))
            columns.append([title, *(f"{ratio:.2f}x" for ratio in ratios), ""])
    print_table([list(row) for row in zip(*columns, strict=True)])


def run(options: argparse.Namespace) -> None:
    engines = [engine for engine in ENGINES if engine in options.engines or (engine == "spark" and options.spark)]
    queries = sorted(options.queries.glob(f"[{''.join(options.only)}]_*.sql"))
    if not queries or options.runs < 1:
        raise SystemExit(f"Nothing to run: {len(queries)} queries in {options.queries}, {options.runs} runs of each.")
    if options.data:
        data_sets = {str(options.data): options.data.resolve()}
    else:
        data_sets = {f"25M ratings, {rows}": generated_folder(shuffled=rows == "shuffled") for rows in options.rows}

    print(f"{describe_versions(engines)}; {processor_name()}, {options.threads} threads; median of {options.runs}.")
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(engines, queries, options.threads, options.runs, Path(scratch))
        for title, folder in data_sets.items():
            print(f"\n### {title}\n", flush=True)
            print_results(queries, benchmark.measure(folder))
        if "firesteel" in engines:
            print(f"\n`SELECT 1` takes {benchmark.start_up_seconds() * 1000:.0f} ms as a whole process.")
