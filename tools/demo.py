"""Runs the MovieLens report, on generated data unless the arguments name a folder."""

import os
import sys

from tools.movielens_data import generated_folder
from tools.project import BUILD

if __name__ == "__main__":
    arguments = sys.argv[1:]
    if all("=" in argument for argument in arguments):
        arguments.append(str(generated_folder()))
    os.execv(BUILD / "bin/movielens", ["movielens", *arguments])
