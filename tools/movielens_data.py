"""The MovieLens files as the demo, the benchmark and the checks use them."""

import subprocess
import sys
from pathlib import Path

from tools.project import BUILD, cache_folder


def generated_folder(*, shuffled: bool = False) -> Path:
    folder = cache_folder() / "data" / ("movielens-shuffled" if shuffled else "movielens")
    if not (folder / "ratings.csv").exists():
        print(f"Generating 25 million ratings (about 670 MB) in {folder}", file=sys.stderr)
        subprocess.run([BUILD / "bin/movielens-generate", folder, *(["--shuffled"] if shuffled else [])], check=True)
    return folder


def create_views(folder: Path, rating_type: str = "DOUBLE") -> list[str]:
    """Statements that name the two files `ratings` and `movies`."""
    tables = {
        "ratings": f"userId INT, movieId INT, rating {rating_type}, timestamp BIGINT",
        "movies": "movieId INT, title STRING, genres STRING",
    }
    return [
        f"CREATE TEMPORARY VIEW {name} ({columns}) USING csv OPTIONS (path '{folder / name}.csv', header 'true')"
        for name, columns in tables.items()
    ]
