"""What the tests use to see and to disturb a cluster."""

import contextlib
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import psutil
from pyspark.sql import SparkSession

SUM_BY_SHUFFLE = "SELECT sum(n) FROM (SELECT id % 1000, count(*) AS n FROM range(0, 100000, 1, 6) GROUP BY 1)"


def wait_until(holds: Callable[[], object], seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)


def processes(word: str) -> list[psutil.Process]:
    """The live ones with an argument that holds `word`."""
    found = psutil.process_iter(["cmdline"])
    return [process for process in found if any(word in argument for argument in process.info["cmdline"] or [])]


def executors() -> list[psutil.Process]:
    return [process for process in processes("firesteel-server") if "--executor" in process.info["cmdline"]]


def executor_folders(folder: Path) -> list[Path]:
    return list(folder.glob("firesteel-node-*/firesteel-executor-*"))


def tree(pid: int) -> list[psutil.Process]:
    root = psutil.Process(pid)
    return [root, *root.children(recursive=True)]


def signal_all(victims: list[psutil.Process], number: int) -> None:
    for victim in victims:
        with contextlib.suppress(psutil.NoSuchProcess):
            victim.send_signal(number)


def session(url: str, **settings: str) -> SparkSession:
    """An underscore in a setting's name stands for a dot."""
    named = {f"spark.{name.replace('_', '.')}": text for name, text in settings.items()}
    return SparkSession.builder.master(url).config(map=named).getOrCreate()


def run_sql(url: str, *flags: str, sql: str = SUM_BY_SHUFFLE) -> subprocess.CompletedProcess[str]:
    command = ["firesteel", "sql", "--master", url, "--format", "csv", *flags, "-e", sql]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def assert_sums(result: subprocess.CompletedProcess[str]) -> None:
    assert (result.returncode, result.stdout.split()[-1:]) == (0, ["100000"]), result.stderr
