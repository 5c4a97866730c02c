"""Real Ray clusters. Only test_basics.py runs here; `./dev test --full` runs all of the folder `isolated`."""

import subprocess
import sys
from pathlib import Path

import pytest

from firesteel.cluster.sizing import Demand, Request, Worker, more_requests
from tools import isolated

GIB = 1 << 30


def test_on_a_master_and_three_workers() -> None:
    if not isolated.is_possible():
        pytest.skip("user namespaces are not allowed")
    suite = Path(__file__).with_name("isolated")
    command = [sys.executable, "-m", "pytest", "--quiet", f"--confcutdir={suite}", str(suite / "test_basics.py")]
    assert isolated.run(command) == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cluster", "start", "--memory", "lots"], "not a size"),
        (["cluster", "start", "--master", "yarn"], "spark://HOST:PORT"),
        (["cluster", "stop", "1"], "not a node"),
        (["cluster", "status"], "No node runs"),
        (["sql", "--master", "spark://127.0.0.1:1", "-e", "SELECT 1"], "runs no node of"),
        (["sql", "--master", "ray", "--conf", "spark.executor.cores=0", "-e", "SELECT 1"], "above zero"),
        (
            ["sql", "--master", "ray", "--conf", "spark.firesteel.cluster.python=/none", "-e", "SELECT 1"],
            "needs Python",
        ),
    ],
)
def test_mistakes_that_are_found_before_ray_starts(
    arguments: list[str], message: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("FIRESTEEL_CLUSTER_HOME", str(tmp_path))
    result = subprocess.run(["firesteel", *arguments], capture_output=True, text=True)
    assert result.returncode != 0
    assert message in result.stderr


def idle(node: str, cores: int) -> Worker:
    return Worker(node, "host", cores, cores * GIB, cores, cores * GIB)


@pytest.mark.parametrize(
    ("demand", "cores"),
    [
        (Demand(), [2, 8, 8]),
        (Demand(most_cores=9), [2, 3, 4]),
        (Demand(most_cores=1), [1]),
        (Demand(instances=2), [8, 8]),
        (Demand(executor_memory=4 * GIB), [8, 8]),
        (Demand(executor_cores=4), [4] * 4),
        (Demand(executor_cores=4, executor_memory=8 * GIB), [4] * 2),
        (Demand(executor_cores=2, most_cores=7, instances=5), [2] * 3),
        (Demand(executor_cores=8, instances=5), [8] * 5),
    ],
)
def test_the_executors_that_settings_ask_for(demand: Demand, cores: list[int]) -> None:
    workers = [idle("a", 8), idle("b", 2), idle("c", 8)]
    requests = more_requests(demand, workers, held=[])
    assert sorted(request.cores for request in requests) == cores
    assert more_requests(demand, workers, held=requests) == []


def test_an_application_takes_what_others_leave() -> None:
    shared = Worker("a", "host", cores=8, memory=8 * GIB, free_cores=3, free_memory=2 * GIB)
    assert more_requests(Demand(), [shared], held=[]) == [Request(3, 2 * GIB, "a")]
