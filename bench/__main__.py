import argparse

from bench import movielens

parser = argparse.ArgumentParser(prog="./dev bench", description="Compares Firesteel with other engines.")
parser.add_argument("suite", nargs="?", choices=["movielens"], default="movielens")
movielens.add_options(parser)
movielens.run(parser.parse_args())
