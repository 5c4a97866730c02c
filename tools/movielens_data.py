"""The generated MovieLens data that the demo and the benchmark share."""

import subprocess
import sys
from pathlib import Path

from tools.project import BUILD, cache_folder


def generated_folder(*, shuffled: bool = False) -> Path:
    folder = cache_folder() / "data" / ("movielens-shuffled" if shuffled else "movielens")
    if not (folder / "ratings.csv").exists():
        print(f"Generating 25 million ratings (about 680 MB) in {folder}", file=sys.stderr)
        subprocess.run([BUILD / "bin/movielens-generate", folder, *(["--shuffled"] if shuffled else [])], check=True)
    return folder
