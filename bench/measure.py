"""Timing of processes, comparison of answers, and reporting."""

import csv
import itertools
import math
import os
import platform
import re
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from tools.project import BUILD

FIRESTEEL = BUILD / "bin/firesteel"
PEER_PACKAGES = {
    "polars": "polars",
    "duckdb": "duckdb",
    "sail": "pysail",
    "spark": "pyspark",
    "spark-cluster": "pyspark",
}
ENGINE_TITLES = {
    "firesteel": "Firesteel",
    "polars": "Polars",
    "duckdb": "DuckDB",
    "sail": "Sail",
    "spark": "Spark",
    "firesteel-cluster": "Firesteel cluster",
    "spark-cluster": "Spark cluster",
}


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_megabytes: float


def measure_process(command: Sequence[str | Path], output: Path) -> Measurement:
    """From before the process starts until it has ended. Its standard output goes to `output`."""
    with output.open("wb") as stdout:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=stdout)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise SystemExit(f"Failed with status {process.returncode}: {' '.join(map(str, command))}")
    return Measurement(seconds, usage.ru_maxrss / 1024)


def first_difference(left: Path, right: Path) -> str | None:
    """Compares two CSV files row by row. Numbers may differ in their last digits."""
    with left.open(newline="") as left_file, right.open(newline="") as right_file:
        for left_row, right_row in itertools.zip_longest(csv.reader(left_file), csv.reader(right_file)):
            if not _same_row(left_row, right_row):
                return f"{left_row} against {right_row}"
    return None


def _same_row(left: list[str] | None, right: list[str] | None) -> bool:
    return left is not None and right is not None and len(left) == len(right) and all(map(_same_cell, left, right))


def _same_cell(left: str, right: str) -> bool:
    try:
        return left == right or math.isclose(float(left), float(right), rel_tol=1e-12)
    except ValueError:
        return False


def warm_page_cache(file_or_folder: Path) -> None:
    for path in filter(Path.is_file, [file_or_folder, *file_or_folder.glob("*")]):
        with path.open("rb") as file:
            while file.read(1 << 20):
                pass


def describe_versions(engines: list[str]) -> str:
    peers = [f"{ENGINE_TITLES[peer]} {version(PEER_PACKAGES[peer])}" for peer in engines if peer in PEER_PACKAGES]
    ours = [subprocess.check_output([FIRESTEEL, "--version"], text=True).strip()] if "firesteel" in engines else []
    return ", ".join(ours + peers)


def processor_name() -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return named[1] if named else platform.machine()


def print_table(rows: list[list[str]]) -> None:
    """As Markdown. The first row is the heading, and every column but the first holds numbers."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    for row in [rows[0], rule, *rows[1:]]:
        print("|", " | ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]), "|")
