import argparse
import sys

from bench import (
    cancellation,
    cluster,
    files,
    functions,
    movielens,
    operators,
    pyspark_suite,
    rdd_suite,
    scheduler,
    tpc,
)

SUITES = {
    "movielens": movielens,
    "files": files,
    "pyspark": pyspark_suite,
    "rdd": rdd_suite,
    "functions": functions,
    "tpc": tpc,
    "cluster": cluster,
    "operators": operators,
    "scheduler": scheduler,
    "cancellation": cancellation,
}

parser = argparse.ArgumentParser(prog="./dev bench", description="Compares Firesteel with other engines.")
commands = parser.add_subparsers(dest="suite", title="suites; the default is movielens")
for name, suite in SUITES.items():
    suite.add_options(commands.add_parser(name, help=suite.__doc__))
arguments = sys.argv[1:]
options = parser.parse_args(arguments if {*arguments[:1]} & {*SUITES, "-h", "--help"} else ["movielens", *arguments])
SUITES[options.suite].run(options)
