"""One executor as Ray sees it: an actor that holds the resources, and passes bytes to and from a native child."""

import asyncio
import contextlib
import json
import os
import socket
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import ray

from firesteel.cluster.access import tls_of_this_node
from firesteel.cluster.frames import CALL_BYTES, Frame, Kind
from firesteel.engine import FOLDER_VARIABLE
from firesteel.locations import program

_SECONDS_TO_EXIT = 0.5


@dataclass(frozen=True)
class Launch:
    """It holds secrets, so it has no text that a log could show."""

    setup: dict[str, Any] = field(repr=False)
    variables: dict[str, str] = field(repr=False)
    local_folder: str | None


class Executor:
    async def start(self, launch: Launch) -> None:
        ours, theirs = socket.socketpair()
        folder, lifeline = _scratch_folder(launch.local_folder)
        with theirs:
            self._child = await asyncio.create_subprocess_exec(
                *(program("firesteel-server"), "--executor", str(theirs.fileno())),
                cwd=folder,
                env=_environment(launch, folder),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs.fileno(), lifeline],
            )
        os.close(lifeline)
        self._reader, self._writer = await asyncio.open_unix_connection(sock=ours, limit=CALL_BYTES)
        place = {"host": ray.util.get_node_ip_address(), "tls": tls_of_this_node(), "folder": str(folder)}
        await self.send(Frame(Kind.START, body=json.dumps(launch.setup | place).encode()).encode())

    async def send(self, data: bytes) -> None:
        with contextlib.suppress(ConnectionError):  # receive() reports the child's end.
            self._writer.write(data)
            await self._writer.drain()

    async def receive(self) -> bytes:
        """Waits for some bytes. There are none once the child has ended."""
        with contextlib.suppress(ConnectionError):
            return await self._reader.read(CALL_BYTES)
        return b""

    async def receive_output(self) -> bytes:
        """What tasks print may hold the user's data, so it goes to the driver and not to Ray's logs."""
        assert self._child.stdout is not None
        return await self._child.stdout.read(CALL_BYTES)

    async def fate(self) -> str:
        with contextlib.suppress(asyncio.TimeoutError):
            await asyncio.wait_for(self._child.wait(), _SECONDS_TO_EXIT)
        if (status := self._child.returncode) is None:
            return "it closed its socket"
        return f"it was killed by signal {-status}" if status < 0 else f"it exited with status {status}"


def _scratch_folder(parent: str | None) -> tuple[Path, int]:
    """The folder is removed once the descriptor, and every copy of it, is closed.

    Ray ends an actor by killing it with its children and its process group, so a process outside both does that.
    """
    parent = (os.environ.get("SPARK_LOCAL_DIRS") or parent or tempfile.gettempdir()).split(",")[0].strip()
    Path(parent).mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="firesteel-executor-", dir=parent)).absolute()
    watched, lifeline = os.pipe()
    janitor = ["sh", "-c", 'exec 3<&0; (read -r _ <&3; rm -rf -- "$0") &', str(folder)]
    subprocess.run(janitor, stdin=watched, check=True, start_new_session=True)
    os.close(watched)
    return folder, lifeline


def _environment(launch: Launch, folder: Path) -> dict[str, str]:
    inherited = {
        name: text for name, text in os.environ.items() if not name.startswith("RAY_") and name != FOLDER_VARIABLE
    }
    defaults = {"PYSPARK_PYTHON": sys.executable, "PYTHONHASHSEED": "0"}
    return defaults | inherited | launch.variables | {"TMPDIR": str(folder)}
