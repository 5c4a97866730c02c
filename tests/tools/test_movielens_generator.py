import subprocess
from collections import Counter
from pathlib import Path

from tools.check_movielens import find_wrong_answers, read_rows
from tools.project import BUILD


def generate(folder: Path, *options: str) -> list[list[str]]:
    subprocess.run([BUILD / "bin/movielens-generate", folder, "--scale=0.002", *options], check=True)
    return read_rows(folder / "ratings.csv")


def test_the_data_has_the_shape_of_movielens(tmp_path: Path) -> None:
    ratings = generate(tmp_path)
    films = read_rows(tmp_path / "movies.csv")
    assert (len(ratings), len(films), films[-1][0]) == (50_000, 62_423, "209171")
    keys = [(int(user), int(film)) for user, film, _, _ in ratings]
    assert keys == sorted(set(keys))
    assert {film for _, film in keys} <= {int(film) for film, _, _ in films}
    assert min(Counter(user for user, _ in keys).values()) >= 20
    assert {stars for _, _, stars, _ in ratings} == {f"{halves / 2}" for halves in range(1, 11)}
    assert len({genre for _, _, genres in films for genre in genres.split("|")}) == 20
    assert all(any(mark in title for _, title, _ in films) for mark in ',"é')


def test_the_seed_decides_the_ratings_and_shuffling_only_their_order(tmp_path: Path) -> None:
    ratings = generate(tmp_path)
    assert generate(tmp_path) == ratings
    assert generate(tmp_path, "--seed=1") != ratings
    shuffled = generate(tmp_path, "--shuffled")
    assert shuffled != ratings
    assert sorted(shuffled) == sorted(ratings)


def test_the_benchmark_queries_give_the_right_answers_on_it(tmp_path: Path) -> None:
    generate(tmp_path, "--shuffled")
    assert find_wrong_answers(tmp_path) == []
