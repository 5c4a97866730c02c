import subprocess

from tools.project import BUILD, ROOT


def test_the_page_is_current() -> None:
    current = subprocess.check_output(BUILD / "bin/firesteel-function-reference", text=True)
    assert (ROOT / "docs/functions.md").read_text() == current, "run ./dev docs"
