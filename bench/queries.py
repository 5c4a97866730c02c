"""Races engines through a list of SQL queries, and checks their answers."""

import argparse
import math
import statistics
import sys
from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from bench.chart import draw_ratios
from bench.engine_processes import EngineProcesses
from bench.measure import ENGINE_TITLES, describe_versions, print_table, processor_name, warm_page_cache
from bench.query_engines import FIRESTEEL_CLUSTER, SPARK_CLUSTER, Rows, started
from tools.project import core_count

ENGINES = ["firesteel", "duckdb", "polars", "sail", "spark", FIRESTEEL_CLUSTER, SPARK_CLUSTER]

type Times = dict[str, float]  # By engine. One that has no right answer is left out.


def add_options(parser: argparse.ArgumentParser, default_engines: list[str]) -> None:
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=default_engines)
    parser.add_argument("--only", nargs="+", metavar="QUERY", help="queries to run")
    parser.add_argument("--runs", type=int, default=3, help="runs of each query, of which the best counts")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the ratios, as SVG or PNG")
    parser.add_argument("--memory", metavar="SIZE", help="Firesteel's budget; its peak resident size is then shown")


def _is_number(cell: object) -> bool:
    return isinstance(cell, int | float | Decimal)


def _same_cell(left: Any, right: Any, is_exact: bool) -> bool:
    if not (_is_number(left) and _is_number(right)):
        return bool(left == right)
    if isinstance(left, float) and math.isnan(left):
        return math.isnan(right)
    # Other engines divide as DOUBLE where Spark rounds a DECIMAL to six places.
    return math.isclose(left, right, rel_tol=1e-9, abs_tol=0 if is_exact else 1e-5)


def _order_of(row: Sequence[Any]) -> list[str]:
    return [f"{cell:.4g}" if _is_number(cell) and not isinstance(cell, int) else str(cell) for cell in row]


def same_rows(left: Rows, right: Rows, is_exact: bool) -> bool:
    """Rows that tie in the query's ORDER BY may come in any order."""

    def agree(lefts: Rows, rights: Rows) -> bool:
        pairs = zip(lefts, rights, strict=True)
        return all(_same_cell(*cells, is_exact) for rows in pairs for cells in zip(*rows, strict=True))

    return len(left) == len(right) and (
        agree(left, right) or agree(sorted(left, key=_order_of), sorted(right, key=_order_of))
    )


def _race(processes: EngineProcesses, engines: list[str], name: str, sql: str, runs: int) -> Times:
    """Runs are interleaved. Answers are compared with those of Spark, or else of DuckDB."""
    first_runs = {engine: processes.timed(engine, "answer", sql) for engine in engines}
    referee = next((engine for engine in ("spark", "duckdb") if engine in engines), engines[0])
    expected = first_runs[referee][1]
    best: Times = {}
    for engine, (seconds, answer) in first_runs.items():
        if isinstance(answer, str):
            print(f"{name}: {engine} failed: {answer}", file=sys.stderr)
        elif not isinstance(expected, str) and not same_rows(
            answer, expected, (engine, referee) == ("firesteel", "spark")
        ):
            print(f"{name}: {engine} and {referee} disagree", file=sys.stderr)
        else:
            best[engine] = seconds
    for _ in range(1, runs):
        for engine in best.keys() - {"spark"}:
            best[engine] = min(best[engine], processes.timed(engine, "answer", sql)[0])
    return best


def _summary(engines: list[str], results: dict[str, Times]) -> list[list[str]]:
    """A peer is compared with Firesteel on the queries that both answered."""
    rows = [["Answered"], ["Total"], ["Total, against Firesteel"], ["Geometric mean, against Firesteel"]]
    for engine in engines:
        answered = [times for times in results.values() if engine in times]
        pairs = [(times[engine], times["firesteel"]) for times in answered if "firesteel" in times]
        rows[0].append(f"{len(answered)} of {len(results)}")
        rows[1].append(f"{sum(times[engine] for times in answered):.2f} s")
        rows[2].append(f"{sum(own for own, _ in pairs) / sum(ours for _, ours in pairs):.2f}x" if pairs else "")
        rows[3].append(f"{statistics.geometric_mean(own / ours for own, ours in pairs):.2f}x" if pairs else "")
    return rows


def _firesteel_cells(processes: EngineProcesses, sql: str, with_peak: bool) -> list[str]:
    peak = [f"{processes.call('firesteel', 'take_peak_megabytes'):.0f} MB"] if with_peak else []
    return [processes.call("firesteel", "serial_fraction", sql), *peak]


def compare(
    folder: Path, queries: dict[str, str], options: argparse.Namespace, views: Sequence[str] = ()
) -> dict[str, Times]:
    """The tables are the folder's Parquet files, and what the statements `views` create."""
    engines = [engine for engine in ENGINES if engine in options.engines]
    warm_page_cache(folder)
    results: dict[str, Times] = {}
    own_columns = ["Serial", *(["Peak memory"] if options.memory else [])] if "firesteel" in engines else []
    table = [["Query", *(ENGINE_TITLES[engine] for engine in engines), *own_columns]]
    with EngineProcesses(partial(started, memory=options.memory)) as processes:
        for engine in engines:
            for path in sorted(folder.glob("*.parquet")):
                processes.call(engine, "add_table", path)
            for statement in views:
                processes.call(engine, "execute", statement)
        for name in options.only or queries:
            times = results[name] = _race(processes, engines, name, queries[name], options.runs)
            table.append([name, *(f"{times[engine]:.3f} s" if engine in times else "none" for engine in engines)])
            if "firesteel" in times:
                table[-1] += _firesteel_cells(processes, queries[name], with_peak=bool(options.memory))
            print(*table[-1], sep="  ", file=sys.stderr)
    print(f"{describe_versions(engines)}; {processor_name()}, {core_count()} threads; best of {options.runs}.\n")
    print_table([row + [""] * (len(table[0]) - len(row)) for row in table + _summary(engines, results)])
    if options.chart:
        draw_ratios(results, options.chart)
    if any(
        engine not in times for engine in {"firesteel", FIRESTEEL_CLUSTER} & {*engines} for times in results.values()
    ):
        raise SystemExit("Firesteel did not give every answer.")
    return results
