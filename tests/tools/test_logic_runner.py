"""The runner must fail what is wrong: every logic test depends on that."""

import subprocess
from pathlib import Path

import pytest

from tools.project import BUILD

TWO_ROWS = "query\nSELECT id FROM range(2) ORDER BY id DESC\n"
DIVISION = "query\nSELECT 1 / 0\n----\n"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (TWO_ROWS + "---- in order\nid: bigint NOT NULL\n1\n0\n", None),
        (TWO_ROWS + "----\nid: bigint NOT NULL\n0\n1\n", None),
        (TWO_ROWS + "---- in order\nid: bigint NOT NULL\n0\n1\n", "the result differs"),
        (TWO_ROWS + "----\nid: bigint\n0\n1\n", "heading: id: bigint NOT NULL"),
        (TWO_ROWS + "----\nid: bigint NOT NULL\n0\n", "expected 1 rows, got 2"),
        (TWO_ROWS + "----\nerror\n", "it succeeded"),
        (TWO_ROWS, "has not been recorded"),
        ("query\nSELECT 'NULL' AS a\n----\na: string NOT NULL\nNULL\n", "the result differs"),
        (DIVISION + "error DIVIDE_BY_ZERO\n", None),
        (DIVISION + "error CAST_OVERFLOW\n", "expected error CAST_OVERFLOW"),
        (DIVISION + "error\nno such words\n", "is missing from"),
        ("statement\nSELECT 1 / 0\n", "unexpected error"),
    ],
)
def test_verdict(tmp_path: Path, text: str, complaint: str | None) -> None:
    (tmp_path / "case.test").write_text(text)
    run = subprocess.run([BUILD / "bin/firesteel_logic_tests", tmp_path], capture_output=True, text=True)
    assert run.returncode == (1 if complaint else 0), run.stdout
    assert (complaint or "0 failed") in run.stdout
