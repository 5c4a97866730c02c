"""Starts a master or a worker as a process of its own, which `node.py` is."""

import json
import subprocess
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path

from firesteel.cluster import ClusterError

LOOPBACK = "127.0.0.1"
_RUN_NODE = "import sys; sys.path[0] = sys.argv[1]; from firesteel.cluster.node import main; main(sys.argv[2])"


@dataclass(frozen=True)
class NodeOptions:
    """They appear in the list of processes, so they hold no secret."""

    master: str | None = None
    """HOST:PORT. A node without one is the master."""
    host: str = LOOPBACK
    port: int = 0
    cores: int = 0
    memory: int | None = None
    work_folder: str | None = None
    variables: dict[str, str] = field(default_factory=dict)
    is_temporary: bool = False
    """Such a node ends when its standard input closes, and `firesteel cluster` does not see it."""


class NodeProcess:
    def __init__(self, options: NodeOptions) -> None:
        packages = str(Path(__file__).resolve().parents[2])
        self._process = subprocess.Popen(
            [sys.executable, "-c", _RUN_NODE, packages, json.dumps(asdict(options))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self.pid = self._process.pid

    def wait_until_up(self) -> str:
        """Gives the master's HOST:PORT."""
        assert self._process.stdout is not None
        answer = json.loads(self._process.stdout.readline() or "{}")
        if "master" not in answer:
            raise ClusterError(answer.get("error") or f"The node exited with status {self._process.wait()}.")
        return str(answer["master"])

    def ask_to_stop(self) -> None:
        assert self._process.stdin is not None
        self._process.stdin.close()

    def __enter__(self) -> "NodeProcess":
        return self

    def __exit__(self, *exception: object) -> None:
        self.ask_to_stop()
        self._process.wait()
