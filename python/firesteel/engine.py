"""The engine as a child process that serves this program alone."""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from firesteel.locations import program

FOLDER_VARIABLE = "FIRESTEEL_CONTEXT_FOLDER"
_SECONDS_TO_EXIT = 5


class Engine:
    """Starts at once and does not wait. It ends when its standard input closes, so it never outlives this process."""

    def __init__(self, memory: str | None = None) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="firesteel-"))
        """Private to this user. It holds the socket, added files and broadcasts. The engine removes it as it ends."""
        self._owner = os.getpid()
        self._serving = self.is_stopped = False
        # A socket's path has at most 107 bytes, which a deep TMPDIR would exceed.
        self._folder_descriptor = os.open(self.folder, os.O_PATH)
        self._socket = f"/proc/self/fd/{self._folder_descriptor}/socket"
        self._process = self._start(memory)
        atexit.register(self.stop)
        os.register_at_fork(after_in_child=self._close_input)

    def _start(self, memory: str | None) -> "subprocess.Popen[bytes]":
        command = [program("firesteel-server"), "--socket", self._socket, "--exit-with-stdin"]
        command += ["--remove-socket-folder", "--conf", "spark.firesteel.classicBinding=true"]
        defaults = {"PYSPARK_PYTHON": sys.executable, "PYTHONHASHSEED": "0"}
        return subprocess.Popen(
            command + (["--memory", memory] if memory else []),
            env={**defaults, **os.environ, FOLDER_VARIABLE: str(self.folder)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[self._folder_descriptor],
            start_new_session=True,  # Ctrl-C is for the program, which may go on.
        )

    def address(self) -> str:
        """Waits until the engine serves."""
        assert self._process.stdout is not None
        if self.is_stopped:
            raise RuntimeError("This SparkContext has been stopped.")
        if not self._serving and not self._process.stdout.readline():
            raise RuntimeError(f"Firesteel's engine did not start: it {self.fate()}.")
        self._serving = True
        return f"unix:{self._socket}"

    def fate(self) -> str:
        """For messages, once the engine has stopped answering."""
        try:
            status = self._process.wait(1)
        except subprocess.TimeoutExpired:
            return "is still running"
        return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"

    def stop(self) -> None:
        if self.is_stopped or os.getpid() != self._owner:
            return
        self.is_stopped = True
        atexit.unregister(self.stop)
        with self._process:
            self._close_input()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_SECONDS_TO_EXIT)
            self._process.kill()
        os.close(self._folder_descriptor)
        shutil.rmtree(self.folder, ignore_errors=True)  # In case the engine was killed.

    def _close_input(self) -> None:
        assert self._process.stdin is not None
        self._process.stdin.close()
