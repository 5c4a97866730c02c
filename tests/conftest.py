"""Servers and PySpark sessions for every test."""

import os
import signal
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from pyspark.sql.connect.client import SparkConnectClient
from pyspark.sql.connect.session import SparkSession

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"  # Else the AWS SDK probes for a cloud's metadata service.

# A shell starts background jobs with Ctrl-C ignored, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# PySpark deadlocks if the garbage collector closes an old session while another is releasing a result.
del SparkSession.__del__

# At exit, each client that is still open would call its stopped server, and retry for ten minutes.
SparkConnectClient._cleanup_ml_cache = lambda client: []


class Server:
    """`firesteel server` on a free loopback port, working in `folder`."""

    def __init__(self, folder: Path, *flags: str) -> None:
        self.folder = folder
        self.temporary_folder = folder / "tmp"
        self.temporary_folder.mkdir()
        port = () if "--socket" in flags else ("--port", "0")
        self.process = subprocess.Popen(
            ["firesteel", "server", "--exit-with-stdin", "--conf", "spark.sql.session.timeZone=UTC", *port, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=folder,
            env=os.environ | {"TMPDIR": str(self.temporary_folder)},
        )
        assert self.process.stdout is not None
        self.url = self.process.stdout.readline().split()[-1]

    def connect(self) -> SparkSession:
        """A new session."""
        session = SparkSession.builder.remote(self.url).create()
        session.client.set_retry_policies([])  # Else a test waits ten minutes for a server that has died.
        return session

    def stop(self) -> None:
        self.process.communicate(timeout=30)
        assert self.process.returncode == 0


@pytest.fixture(scope="session")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    """One server for all tests."""
    started = Server(tmp_path_factory.mktemp("server"))
    yield started
    started.stop()


@pytest.fixture
def spark(server: Server) -> Iterator[SparkSession]:
    """A session of the test's own, in UTC. It is the active one."""
    session = server.connect()
    SparkSession._default_session = SparkSession._active_session.session = session
    yield session
    session.stop()


@pytest.fixture
def start_server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Callable[..., Server]]:
    """Starts a server of the test's own, with the given flags."""
    started: list[Server] = []

    def start(*flags: str) -> Server:
        started.append(Server(tmp_path_factory.mktemp("server"), *flags))
        return started[-1]

    yield start
    for each in started:
        if each.process.returncode is None:
            each.stop()


@pytest.fixture
def small_disk(tmp_path: Path) -> Iterator[list[str]]:
    """What to put before a command so that, for it, tmp_path is an empty disk of 4 MiB."""
    hold = 'mount -t tmpfs -o size=4m none "$0" && echo mounted && read never'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", hold, str(tmp_path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout is not None
        if not holder.stdout.readline():
            pytest.skip("user namespaces are not allowed")
        yield ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]
