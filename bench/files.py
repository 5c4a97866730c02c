"""Reading and writing files of each format, on data of several shapes."""

import argparse
import math
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from bench.engine_processes import EngineProcesses
from bench.file_data import DATA_SETS, DataSet, Files, cached
from bench.file_engines import started
from bench.measure import ENGINE_TITLES, describe_versions, print_table, processor_name, warm_page_cache
from tools.project import core_count

ENGINES = ["firesteel", "polars", "duckdb", "spark"]
NATIVE_PEERS = ("polars", "duckdb")
SPARK = ("spark",)
SHARE_FOR_SPARK = 0.25  # Of the rows, since Spark takes minutes for all of them.
SMALL_FILE_BYTES = 10_000
SMALL_FILES_IN_MEGABYTE = 10


@dataclass(frozen=True)
class Case:
    title: str
    action: Literal["read", "filter", "infer", "read small", "write", "convert"]
    format: str
    peers: tuple[str, ...] = NATIVE_PEERS
    is_default: bool = True

    @property
    def referee(self) -> str:
        """The peer that writes this format's input, and reads back its output."""
        return self.peers[-1]


CASES = {
    "csv-read": Case("CSV read", "read", "csv"),
    "csv-infer": Case("CSV read, no schema", "infer", "csv", is_default=False),
    "json-read": Case("JSON read", "read", "json"),
    "json-infer": Case("JSON read, no schema", "infer", "json", is_default=False),
    "csv-write": Case("CSV write", "write", "csv"),
    "json-write": Case("JSON write", "write", "json", is_default=False),
    "parquet-read": Case("Parquet read", "read", "parquet"),
    "parquet-filter": Case("Parquet read, 1% of rows", "filter", "parquet"),
    "parquet-write": Case("Parquet write", "write", "parquet", is_default=False),
    "csv-to-parquet": Case("CSV to Parquet", "convert", "parquet"),
    "orc-read": Case("ORC read", "read", "orc", SPARK),
    "orc-write": Case("ORC write", "write", "orc", SPARK),
    "avro-read": Case("Avro read", "read", "avro", SPARK),
    "avro-write": Case("Avro write", "write", "avro", SPARK),
    "small-csv": Case("Small CSV files", "read small", "csv", ("duckdb",)),
    "small-parquet": Case("Small Parquet files", "read small", "parquet", ("duckdb",)),
}


def add_options(parser: argparse.ArgumentParser) -> None:
    usual_cases = [name for name, case in CASES.items() if case.is_default]
    parser.add_argument("--only", nargs="+", choices=CASES, default=usual_cases, help="cases to run")
    parser.add_argument("--data", nargs="+", choices=DATA_SETS, default=["narrow", "wide", "quoted"])
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=ENGINES)
    parser.add_argument("--megabytes", type=int, default=1000, help="the size of each data set as CSV")
    parser.add_argument("--runs", type=int, default=3, help="the most runs of an engine, of which the best counts")


@dataclass
class Benchmark:
    """Runs cases on one data set."""

    processes: EngineProcesses
    data_name: str
    options: argparse.Namespace
    checksums: dict[str, int] = field(default_factory=dict)  # Of the data, by the referee that computed it.

    @property
    def data(self) -> DataSet:
        return DATA_SETS[self.data_name]

    def measure(self, case: Case) -> dict[str, float]:
        engines = [engine for engine in ("firesteel", *case.peers) if engine in self.options.engines]
        rows = self.data.rows_in(self.options.megabytes * 1e6 * (SHARE_FOR_SPARK if case.peers == SPARK else 1))
        if case.action in ("write", "convert"):
            return self._measure_writes(case, engines, rows)
        files = self._small_files(case.format) if case.action == "read small" else self._files(case.format, rows)
        return self._measure_reads(case, engines, files)

    def _measure_reads(self, case: Case, engines: list[str], files: Files) -> dict[str, float]:
        warm_page_cache(files.path)
        condition = self.data.one_in_a_hundred if case.action == "filter" else "true"
        answers: dict[str, list[float]] = {}

        def read(engine: str, _is_first: bool) -> float:
            seconds, answers[engine] = self.processes.timed(engine, "read", files, condition, case.action == "infer")
            return seconds

        best = self._race(engines, read)
        for engine in engines[1:]:
            if not all(map(math.isclose, answers[engines[0]], answers[engine])):
                raise SystemExit(f"The engines disagree on {files.path}: {answers}")
        return best

    def _measure_writes(self, case: Case, engines: list[str], rows: int) -> dict[str, float]:
        original = self._files("parquet", rows)
        sources = [self._files("csv", rows)] if case.action == "convert" else []
        holders = [] if sources else engines
        for source in sources:
            warm_page_cache(source.path)

        def write(engine: str, is_first: bool) -> float:
            with tempfile.TemporaryDirectory() as scratch:
                target = Files(Path(scratch, "written"), case.format, original.types)
                seconds, _ = self.processes.timed(engine, case.action, *sources, target)
                if is_first and case.referee in self.options.engines:
                    self._check_written(case.referee, engine, target, original)
            return seconds

        for engine in holders:
            self.processes.call(engine, "hold", original)
        best = self._race(engines, write)
        for engine in holders:
            self.processes.call(engine, "release")
        return best

    def _check_written(self, referee: str, writer: str, written: Files, original: Files) -> None:
        if referee not in self.checksums:
            self.checksums[referee] = self.processes.call(referee, "checksum", original)
        if self.processes.call(referee, "checksum", written) != self.checksums[referee]:
            raise SystemExit(f"The {written.format} that {writer} wrote has other rows than {original.path}")

    def _race(self, engines: list[str], run_once: Callable[[str, bool], float]) -> dict[str, float]:
        """Runs are interleaved. A peer that is far behind stops after one, and Spark after a warm second."""
        best = {engine: run_once(engine, True) for engine in engines}
        for finished in range(1, self.options.runs):
            best_peer = min((best[engine] for engine in engines if engine != "firesteel"), default=math.inf)
            far_behind = 0.5 + min(1.5 * best_peer, 5 * best.get("firesteel", math.inf))
            for engine in engines:
                is_done = finished >= 2 if engine == "spark" else best[engine] > far_behind
                if engine == "firesteel" or not is_done:
                    best[engine] = min(best[engine], run_once(engine, False))
        return best

    def _files(self, file_format: str, rows: int) -> Files:
        def write(target: Files) -> None:
            if file_format in ("orc", "avro"):
                self.processes.call("spark", "convert", self._files("parquet", rows), target)
            else:
                self.processes.call("duckdb", "generate", self.data.query(rows), target)

        return self._cached(f"{rows}", file_format, write)

    def _small_files(self, file_format: str) -> Files:
        count, rows = self.options.megabytes * SMALL_FILES_IN_MEGABYTE, self.data.rows_in(SMALL_FILE_BYTES)

        def write(target: Files) -> None:
            self.processes.call("polars", "split", self._files("parquet", count * rows), rows, target)

        return self._cached(f"{count}x{rows}", file_format, write)

    def _cached(self, size: str, file_format: str, write: Callable[[Files], None]) -> Files:
        types = self.data.types()
        path = cached(f"{self.data_name}-{size}.{file_format}", lambda path: write(Files(path, file_format, types)))
        return Files(path, file_format, types)


def cells(engines: list[str], seconds: dict[str, float]) -> list[str]:
    peers = [time for engine, time in seconds.items() if engine != "firesteel"]
    ratio = f"{min(peers) / seconds['firesteel']:.2f}x" if peers and "firesteel" in seconds else ""
    return [*(f"{seconds[engine]:.3f} s" if engine in seconds else "" for engine in engines), ratio]


def run(options: argparse.Namespace) -> None:
    cases = [CASES[name] for name in options.only]
    used = {"firesteel", *(peer for case in cases for peer in case.peers)}
    engines = [engine for engine in ENGINES if engine in options.engines and engine in used]
    table = [["Case", *(ENGINE_TITLES[engine] for engine in engines), "Against the best peer"]]
    with EngineProcesses(started) as processes:
        benchmarks = [Benchmark(processes, name, options) for name in options.data]
        for case in cases:
            for benchmark in benchmarks:
                table.append([f"{case.title}: {benchmark.data_name}", *cells(engines, benchmark.measure(case))])
                print(*filter(None, table[-1]), sep="  ", file=sys.stderr)
    print(f"{describe_versions(engines)}; {processor_name()}, {core_count()} threads, {options.megabytes} MB.\n")
    print_table(table)
