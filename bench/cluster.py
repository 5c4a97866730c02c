"""TPC-H or MovieLens on two one-core executors that are already running, beside Spark's and beside local Firesteel."""

import argparse
import os
from pathlib import Path

from bench import queries, tpc
from bench.query_engines import FIRESTEEL_CLUSTER, SPARK_CLUSTER
from tools.isolated import MARK
from tools.movielens_data import create_views, generated_folder

ENGINES = ["firesteel", FIRESTEEL_CLUSTER, SPARK_CLUSTER]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("suite_name", choices=["h", "movielens"])
    parser.add_argument("--scale", default="1", help="TPC-H's scale factor")
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="MovieLens files instead of generated ones")
    queries.add_options(parser, default_engines=ENGINES)


def run(options: argparse.Namespace) -> None:
    if MARK not in os.environ:
        raise SystemExit("Clusters run in namespaces of their own: ./dev env python -m tools.isolated ./dev bench ...")
    if options.suite_name == "h":
        results = queries.compare(*tpc.load("h", options.scale, "tpchgen"), options)
    else:
        folder = options.data.resolve() if options.data else generated_folder(shuffled=False)
        files = sorted(Path(__file__).with_name("movielens_queries").glob("*.sql"))
        texts = {path.name[0]: path.read_text().rstrip("; \n") for path in files}
        # Spark does not read doubled quotes unless told to.
        views = [view[:-1] + ", escape '\"')" for view in create_views(folder)]
        results = queries.compare(folder, texts, options, views)
    for title, slower, faster in (
        ("Spark's cluster takes {:.2f} times as long as Firesteel's.", SPARK_CLUSTER, FIRESTEEL_CLUSTER),
        ("Firesteel's cluster takes {:.2f} times as long as one process.", FIRESTEEL_CLUSTER, "firesteel"),
    ):
        if both := [times for times in results.values() if slower in times and faster in times]:
            print(title.format(sum(times[slower] for times in both) / sum(times[faster] for times in both)))
