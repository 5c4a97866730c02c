"""Checks Firesteel's answers to the six MovieLens queries against ones computed here in plain Python.

Meant for the small data set, so query 1 asks for 50 ratings instead of 5,000.
"""

import argparse
import csv
import itertools
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from tools.movielens_data import create_views
from tools.project import BUILD, ROOT

type Average = Callable[[list[Decimal]], float | Decimal]
type Rows = Sequence[Sequence[object]]

AVERAGES: dict[str, Average] = {
    "DOUBLE": lambda stars: float(sum(stars)) / len(stars),  # Sums of half stars are exact, in any order.
    "DECIMAL(10,2)": lambda stars: (Decimal(sum(stars)) / len(stars)).quantize(Decimal("1e-6"), ROUND_HALF_UP),
}


def read_rows(path: Path) -> list[list[str]]:
    with path.open(newline="") as file:
        return list(csv.reader(file))[1:]


def expected_answers(folder: Path, average: Average) -> list[Rows]:
    movies = read_rows(folder / "movies.csv")
    titles = {film: title for film, title, _ in movies}
    genres = {film: names.split("|") for film, _, names in movies}
    by_film: dict[str, list[Decimal]] = defaultdict(list)
    by_user: dict[int, list[Decimal]] = defaultdict(list)
    by_genre: dict[str, list[Decimal]] = defaultdict(list)
    by_user_and_genre: dict[tuple[int, str], list[Decimal]] = defaultdict(list)
    for user, film, rating, _ in read_rows(folder / "ratings.csv"):
        by_film[film].append(Decimal(rating))
        by_user[int(user)].append(Decimal(rating))
        for genre in genres[film]:
            by_genre[genre].append(Decimal(rating))
            by_user_and_genre[int(user), genre].append(Decimal(rating))

    best = [(average(stars), titles[film]) for film, stars in by_film.items() if len(stars) >= 50]
    most_rated = [(len(stars), titles[film]) for film, stars in by_film.items()]
    tastes = [(*key, average(stars)) for key, stars in by_user_and_genre.items() if len(by_user[key[0]]) >= 250]
    users = [(user, average(stars)) for user, stars in by_user.items() if len(stars) >= 100]
    return [
        sorted(best, key=lambda row: (-row[0], row[1]))[:10],
        sorted(most_rated, key=lambda row: (-row[0], row[1]))[:10],
        sorted(tastes),
        sorted(users, key=lambda row: (row[1], row[0]))[:10],
        sorted(((average(stars), genre) for genre, stars in by_genre.items()), reverse=True),
        related_genres(list(genres.values())),
    ]


def related_genres(genres_of_films: list[list[str]]) -> Rows:
    together = Counter(pair for genres in genres_of_films for pair in itertools.permutations(genres, 2))
    closest: dict[str, tuple[int, str, str]] = {}
    for genre, related in sorted(together, key=lambda pair: (pair[0], -together[pair], pair[1])):
        closest.setdefault(genre, (together[genre, related], genre, related))
    return list(closest.values())


def ask_firesteel(folder: Path, rating_type: str, query: Path) -> list[list[str]]:
    sql = ";\n".join([*create_views(folder, rating_type), query.read_text().replace(">= 5000", ">= 50")])
    output = subprocess.check_output([BUILD / "bin/firesteel", "sql", "--format", "csv", "-e", sql], text=True)
    return list(csv.reader(output.splitlines()))[1:]


def find_wrong_answers(folder: Path, queries: Path = ROOT / "bench/movielens_queries") -> list[str]:
    problems = []
    for rating_type, average in AVERAGES.items():
        for query, rows in zip(sorted(queries.glob("*.sql")), expected_answers(folder, average), strict=True):
            expected = [list(map(str, row)) for row in rows]
            pairs = itertools.zip_longest(expected, ask_firesteel(folder, rating_type, query))
            if wrong := next((pair for pair in pairs if pair[0] != pair[1]), None):
                problems.append(f"{query.name} with {rating_type}: expected {wrong[0]}, got {wrong[1]}")
    return problems


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds ratings.csv and movies.csv")
    parser.add_argument("queries", type=Path, help="holds the six .sql files")
    options = parser.parse_args()
    wrong_answers = find_wrong_answers(options.folder.resolve(), options.queries)
    print("\n".join(wrong_answers) or "MovieLens: all six answers are right, with DOUBLE and with DECIMAL ratings")
    sys.exit(1 if wrong_answers else 0)
