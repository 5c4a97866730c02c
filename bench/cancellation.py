"""How long a query takes to stop after Ctrl-C, at moments spread over its whole run."""

import argparse
import signal
import statistics
import subprocess
import time
from pathlib import Path

from bench import operators
from bench.measure import FIRESTEEL, describe_versions, print_table, processor_name, warm_page_cache
from tools.project import core_count

TOP = "SELECT sum(hash(*)) FROM (SELECT id, name FROM facts ORDER BY score LIMIT 4000000)"
JOIN = "SELECT max(a.line), max(b.line) FROM facts a JOIN facts b ON a.scattered = b.scattered"
MEDIAN = "SELECT sum(m) FROM (SELECT median(score) OVER (PARTITION BY word) m FROM facts)"

# Each with its memory budget, if it has one.
QUERIES: dict[str, tuple[str, str | None]] = {
    "scan": ("SELECT sum(hash(*)) FROM facts", None),
    "sort": (operators.QUERIES["sort-strings"], None),
    "top": (TOP, None),
    "window": (operators.QUERIES["window-sliding"], None),
    "window-median": (MEDIAN, None),
    "group": ("SELECT sum(hash(*)) FROM (SELECT line, scattered, max(name) FROM facts GROUP BY ALL)", None),
    "join": (JOIN, None),
    "spilled-sort": (operators.QUERIES["sort-strings"], "200m"),
    "spilled-group": (operators.QUERIES["group-scattered"], "100m"),
    "spilled-join": (JOIN, "400m"),
}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--moments", type=int, default=10, help="at which each query is cancelled")
    parser.add_argument("--only", nargs="+", choices=QUERIES, default=list(QUERIES), metavar="QUERY")


def _delay(command: list[str | Path], after: float) -> float | None:
    """From the signal until the error is printed, by when the query's memory and files have been freed."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr is not None
        time.sleep(after)
        start = time.perf_counter()
        process.send_signal(signal.SIGINT)
        return time.perf_counter() - start if b"OPERATION_CANCELED" in process.stderr.readline() else None


def _measure(command: list[str | Path], moments: int) -> list[str]:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    seconds = time.perf_counter() - start
    shares = [(moment + 0.5) / moments for moment in range(moments)]
    delays = {share: delay for share in shares if (delay := _delay(command, share * seconds)) is not None}
    worst = max(delays, key=lambda share: delays[share])
    median = statistics.median(delays.values())
    return [f"{seconds:.2f} s", f"{median * 1000:.0f} ms", f"{delays[worst] * 1000:.0f} ms", f"{worst:.0%}"]


def run(options: argparse.Namespace) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job would pass on that it is ignored.
    facts = operators.generated(options.rows) / "facts.parquet"
    warm_page_cache(facts)
    view = f"CREATE TEMPORARY VIEW facts USING parquet OPTIONS (path '{facts}')"
    table = [["Query", "Whole run", "Median delay", "Longest delay", "At"]]
    for name in options.only:
        sql, memory = QUERIES[name]
        budget = ["--memory", memory] if memory else []
        table.append([name, *_measure([FIRESTEEL, "sql", *budget, "-e", f"{view}; {sql}"], options.moments)])
    print(f"{describe_versions(['firesteel'])}; {processor_name()}, {core_count()} threads; {options.rows:,} rows.\n")
    print_table(table)
