import subprocess
from pathlib import Path

import pytest

from tools.check_movielens import AVERAGES, ask_firesteel
from tools.project import BUILD, ROOT


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = tmp_path_factory.mktemp("movielens")
    subprocess.run([BUILD / "bin/movielens-generate", path, "--scale=0.002"], check=True)
    return path


def report(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([BUILD / "bin/movielens", *arguments], capture_output=True, text=True, check=False)


def table_rows(output: str) -> list[list[str]]:
    lines = [line.strip("|") for line in output.splitlines() if line.startswith("|")]
    return [[cell.strip() for cell in line.split("|")] for line in lines[1:]]


@pytest.mark.parametrize("rating_type", AVERAGES)
def test_the_answers_equal_those_of_the_sql_queries(folder: Path, rating_type: str) -> None:
    queries = sorted((ROOT / "bench/movielens_queries").glob("*.sql"))
    for number, query in enumerate(queries, start=1):
        result = report(f"metrics={number}", "rows=all", "filmRatings=50", f"ratingType={rating_type}", folder)
        expected = ask_firesteel(folder, rating_type, query)
        assert expected
        assert table_rows(result.stdout) == expected, query.name


def test_long_results_are_abbreviated_and_plans_are_logged(folder: Path) -> None:
    result = report("metrics=3", "logLevel=debug", folder)
    assert len(table_rows(result.stdout)) == 20
    assert "rows=all" in result.stdout
    assert "== Physical Plan ==" in result.stderr


@pytest.mark.parametrize("argument", ["metrics=7", "metrics=", "rows=x", "logLevel=loud", "colour=red", "--help"])
def test_a_bad_argument_gives_the_usage(folder: Path, argument: str) -> None:
    result = report(argument, folder)
    assert result.returncode == 1
    assert "Usage:" in result.stderr


def test_a_missing_file_is_named(tmp_path: Path) -> None:
    result = report(tmp_path)
    assert result.returncode == 1
    assert "movies.csv" in result.stderr
