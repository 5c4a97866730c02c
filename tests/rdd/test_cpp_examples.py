"""The C++ examples give the same answers in one process and with their functions in executors."""

import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

Submit = Callable[..., str]


@pytest.fixture(params=["false", "true"], ids=["one process", "executors"])
def submit(request: pytest.FixtureRequest) -> Submit:
    def run(program: str, *arguments: str) -> str:
        flags = ["--master", "local[2]", "--conf", f"spark.firesteel.rdd.executorProcesses={request.param}"]
        return subprocess.check_output(
            ["firesteel", "submit", *flags, str(shutil.which(program)), *arguments], text=True
        )

    return run


def test_first_letters(submit: Submit, tmp_path: Path) -> None:
    (tmp_path / "text").write_text("Flint and steel strike 5 fine sparks\n" * 1000)
    found = re.findall(r"(\w+): s 3000, f 2000, a 1000, (\d+) bytes", submit("first-letters", str(tmp_path / "text")))
    shuffled = dict(found)
    assert int(shuffled["groupByKey"]) > 100 * int(shuffled["reduceByKey"]) > 0


def test_mean_by_accumulator(submit: Submit) -> None:
    assert submit("mean-by-accumulator") == "The mean of 1000 numbers is 500.5\n"


def test_column_by_broadcast(submit: Submit) -> None:
    assert submit("column-by-broadcast", "amps") == "The sum of amps is 18\n"


def test_page_rank(submit: Submit, tmp_path: Path) -> None:
    (tmp_path / "links").write_text("a b\nb a\nc a\nc a\n")
    a, b = 0.15 + 0.85 * 2, 1.0  # After the first round; from then on, c has no rank to share.
    for _ in range(9):
        a, b = 0.15 + 0.85 * b, 0.15 + 0.85 * a
    assert submit("page-rank", str(tmp_path / "links")) == f"b {b:.4f}\na {a:.4f}\n"
