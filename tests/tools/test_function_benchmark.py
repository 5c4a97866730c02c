import re
import subprocess

from bench.function_calls import DATA, UNTIMED, read_calls
from tools.project import BUILD


def test_every_function_is_timed_or_has_a_reason() -> None:
    reference = subprocess.check_output(BUILD / "bin/firesteel-function-reference", text=True)
    functions = [
        re.findall("`([^`]+)`", line.split(" | ")[0].replace(r"\|", "|"))
        for line in reference.splitlines()
        if line.startswith("| `")
    ]
    covered = UNTIMED | {call.name for call in read_calls()}
    assert len(functions) > 300
    assert [names[0] for names in functions if covered.isdisjoint(names)] == [], "add to bench/function_calls.toml"


def test_fifty_common_functions_are_compared_with_duckdb() -> None:
    compared = [call.name for call in read_calls() if call.common and call.duckdb]
    assert sorted(compared) == sorted(DATA["common"])
    assert len(compared) == 50
