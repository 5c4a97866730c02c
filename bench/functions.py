"""Every built-in function over a million rows, in Firesteel, Spark and DuckDB."""

import argparse
import math
import multiprocessing
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatchcase

from bench.function_calls import Call, read_calls
from bench.function_engines import Outcome, Timing, time_calls
from bench.measure import ENGINE_TITLES, describe_versions, print_table, processor_name
from tools.project import core_count

ENGINES = ["firesteel", "spark", "duckdb"]

type Outcomes = dict[str, dict[str, Outcome]]  # By engine and function.


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", nargs="+", default=["*"], metavar="GLOB", help="names of functions, or `common`")
    parser.add_argument("--rows", type=int, default=1_000_000, help="default: a million")
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=ENGINES, help="Spark needs Java")
    parser.add_argument("--threads", type=int, default=core_count(), help="default: every core")
    parser.add_argument(
        "--patience",
        type=float,
        default=0.2,
        metavar="SECONDS",
        help="stop Spark on a call after this long, once it has also taken twice Firesteel's time; default: 0.2",
    )


def timing(outcomes: Outcomes, engine: str, call: Call) -> Timing | None:
    outcome = outcomes.get(engine, {}).get(call.name)
    return outcome if isinstance(outcome, Timing) else None


def speedup(outcomes: Outcomes, peer: str, call: Call) -> float | None:
    ours, theirs = timing(outcomes, "firesteel", call), timing(outcomes, peer, call)
    return theirs.seconds / ours.seconds if ours and theirs else None


def print_timings(calls: list[Call], outcomes: Outcomes) -> None:
    def worst_speedup(call: Call) -> float:
        return min(speedup(outcomes, peer, call) or math.inf for peer in ENGINES[1:])

    def cells(call: Call, engine: str) -> list[str]:
        result, ratio = timing(outcomes, engine, call), speedup(outcomes, engine, call)
        bound = "> " if result and result.stopped else ""
        milliseconds = f"{bound}{result.seconds * 1000:.1f}" if result else ""
        return [milliseconds] if engine == "firesteel" else [milliseconds, f"{bound}{ratio:.2f}x" if ratio else ""]

    rows = [["Function (common ones in bold)"]]
    for engine in outcomes:
        title = ENGINE_TITLES[engine]
        rows[0] += [f"{title} (ms)"] if engine == "firesteel" else [f"{title} (ms)", f"Against {title}"]
    for call in sorted(calls, key=worst_speedup):
        name = "`" + call.name.replace("|", r"\|") + "`"
        rows.append([f"**{name}**" if call.common else name, *(c for engine in outcomes for c in cells(call, engine))])
    print_table(rows)


def print_summary(calls: list[Call], outcomes: Outcomes) -> None:
    if against_spark := {call.name: ratio for call in calls if (ratio := speedup(outcomes, "spark", call))}:
        slower = [name for name, ratio in against_spark.items() if ratio < 1]
        print(f"Slower than Spark: {len(slower)} of {len(against_spark)}.", *slower)
    for title, chosen in (("common", [call for call in calls if call.common]), ("shared", calls)):
        if ratios := [ratio for call in chosen if (ratio := speedup(outcomes, "duckdb", call))]:
            mean = statistics.geometric_mean(ratios)
            print(f"Against DuckDB, the geometric mean of {len(ratios)} {title} functions: {mean:.2f}x.")


def same_answer(ours: object, theirs: object) -> bool:
    """Sums of doubles depend a little on their order."""
    if isinstance(ours, float) and isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-6)
    return ours == theirs


def find_faults(calls: list[Call], outcomes: Outcomes) -> list[str]:
    faults = [
        f"{name} failed on {ENGINE_TITLES[engine]}: {outcome}"
        for engine, by_name in outcomes.items()
        for name, outcome in by_name.items()
        if isinstance(outcome, str)
    ]
    for call in calls:
        ours, theirs = timing(outcomes, "firesteel", call), timing(outcomes, "spark", call)
        if call.checked and ours and theirs:
            pairs = [(ours.sample_answer, theirs.sample_answer)]
            pairs += [] if theirs.stopped else [(ours.answer, theirs.answer)]
            faults += [f"{call.name} gave {a}, and Spark {b}" for a, b in pairs if not same_answer(a, b)]
    return faults


def run(options: argparse.Namespace) -> None:
    calls = [
        call
        for call in read_calls()
        if any(fnmatchcase(call.name, glob) or (glob == "common" and call.common) for glob in options.only)
    ]
    if not calls:
        raise SystemExit(f"No function matches {' '.join(options.only)}.")
    engines = [engine for engine in ENGINES if engine in options.engines]
    print(f"{describe_versions(engines)}; {processor_name()}, {options.threads} threads, {options.rows:,} rows.\n")

    outcomes: Outcomes = {}
    for engine in engines:
        ours = {call.name: result.seconds for call in calls if (result := timing(outcomes, "firesteel", call))}
        start = time.perf_counter()
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            outcomes[engine] = process.submit(time_calls, engine, calls, options, ours).result()
        print(f"{ENGINE_TITLES[engine]} took {time.perf_counter() - start:.0f} s.", file=sys.stderr)

    print_timings(calls, outcomes)
    print()
    print_summary(calls, outcomes)
    if faults := find_faults(calls, outcomes):
        raise SystemExit("\n".join(["", *faults]))
