"""The nodes that `firesteel cluster start` has started on this machine, as files that each keeps locked."""

import contextlib
import fcntl
import json
import os
import shutil
import socket
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from urllib.parse import urlsplit

from firesteel.cluster import ClusterError

DEFAULT_PORT = 7077


@dataclass(frozen=True)
class Record:
    pid: int
    master: str
    """HOST:PORT."""
    folder: str
    variables: dict[str, str]
    """What a driver on this node needs in its environment."""
    is_master: bool


def home() -> Path:
    return Path(os.environ.get("FIRESTEEL_CLUSTER_HOME") or Path.home() / ".firesteel/cluster").absolute()


def _nodes_folder() -> Path:
    """Machines may share a home folder."""
    return home() / f"nodes-{socket.gethostname()}"


@contextlib.contextmanager
def published(record: Record) -> Iterator[None]:
    """The lock ends with the process, so a locked record never names a process id that has been used again."""
    _nodes_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    path = _nodes_folder() / f"{Path(record.folder).name}.json"
    draft = path.with_suffix(".new")
    with draft.open("w") as file:
        fcntl.lockf(file, fcntl.LOCK_EX)
        print(json.dumps(asdict(record)), file=file, flush=True)
        draft.rename(path)
        try:
            yield
        finally:
            path.unlink()


def running() -> list[Record]:
    """Masters first. Removes what nodes that were killed have left."""
    found = []
    for path in _nodes_folder().glob("*.json"):
        with contextlib.suppress(FileNotFoundError), path.open() as file:
            record = Record(**json.load(file))
            try:
                fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError):
                found.append(record)
            else:
                shutil.rmtree(record.folder, ignore_errors=True)
                path.unlink()
    return sorted(found, key=lambda record: (not record.is_master, record.pid))


def address_of(url: str) -> str:
    """HOST:PORT of spark://NAME[:PORT], with the name resolved."""
    try:
        parts = urlsplit(url)
        if parts.scheme != "spark" or not parts.hostname:
            raise ValueError("it must look like spark://HOST:PORT")
        return f"{socket.gethostbyname(parts.hostname)}:{parts.port or DEFAULT_PORT}"
    except (ValueError, OSError) as error:
        raise ClusterError(f"Cannot use the master {url}: {error}.") from None


def node_of(url: str) -> Record:
    address = address_of(url)
    for record in running():
        if record.master == address:
            return record
    raise ClusterError(
        f"This machine runs no node of {url}, and a driver must be on one. Start one with `firesteel cluster start "
        f"--master {url} --cores 0`, or connect to a `firesteel server` that runs on a node."
    )
