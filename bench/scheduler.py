"""The real scheduler, driving simulated executors through a wide shuffle."""

import argparse
import subprocess

from bench.measure import print_table, processor_name
from tools.project import BUILD


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--executors", type=int, default=1000)
    parser.add_argument("--cores", type=int, default=4, help="of each executor")
    parser.add_argument("--tasks", type=int, default=10_000, help="on each side of the shuffle; at least 1000")


def simulate(options: argparse.Namespace, losses: int) -> list[str]:
    shape = (options.executors, options.cores, options.tasks, options.tasks, losses)
    attempts, seconds, mebibytes = subprocess.check_output(
        [BUILD / "bin/scheduler-simulation", *map(str, shape)], text=True
    ).split()
    rate = int(attempts) / float(seconds)
    return [str(losses), f"{int(attempts):,}", f"{float(seconds):.2f} s", f"{rate:,.0f}", f"{mebibytes} MiB"]


def run(options: argparse.Namespace) -> None:
    print(f"{options.executors:,} executors, {options.tasks:,} by {options.tasks:,} tasks, on {processor_name()}\n")
    header = ["Executors lost", "Attempts", "Time", "Attempts a second", "Peak memory"]
    print_table([header, *(simulate(options, losses) for losses in (0, 100))])
