"""A standalone cluster on this machine, started as a user would. Use it under tools.isolated."""

import os
import re
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self

from tools.isolated import MARK

# Ray's defaults take a minute to give up on a frozen node.
FAST_CHECKS = {
    "RAY_health_check_initial_delay_ms": "0",
    "RAY_health_check_period_ms": "500",
    "RAY_health_check_timeout_ms": "2000",
    "RAY_health_check_failure_threshold": "3",
}


class Standalone:
    """Each node has a scratch folder of its own, below `folder`. `flags` are for every node."""

    def __init__(self, folder: Path, workers: int, flags: Sequence[str] = (), host: str = "127.0.0.1") -> None:
        assert MARK in os.environ, "run this under python -m tools.isolated"
        self.folder = folder
        self._flags = ["--work-dir", str(folder), *flags]
        self.url, self.master = self._start([], "--port", "0", "--host", host)
        self.workers: list[int] = []
        with ThreadPoolExecutor() as threads:
            list(threads.map(lambda _: self.add_worker(), range(workers)))

    def add_worker(self, *flags: str, prefix: Sequence[str] = ()) -> int:
        """Gives the id of the process that all its others descend from."""
        _, pid = self._start(prefix, "--master", self.url, "--cores", "1", "--memory", "2g", *flags)
        self.workers.append(pid)
        return pid

    def stop_worker(self, pid: int) -> None:
        self.workers.remove(pid)
        subprocess.run(["firesteel", "cluster", "stop", str(pid)], check=True, stdout=subprocess.DEVNULL)

    def _start(self, prefix: Sequence[str], *flags: str) -> tuple[str, int]:
        command = [*prefix, "firesteel", "cluster", "start", *self._flags, *flags]
        printed = subprocess.check_output(command, text=True, env=os.environ | FAST_CHECKS)
        found = re.search(r"(spark://\S+) as process (\d+)", printed)
        assert found, printed
        return found[1], int(found[2])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        pids = map(str, [*self.workers, self.master])
        subprocess.run(["firesteel", "cluster", "stop", *pids], check=True, stdout=subprocess.DEVNULL)
