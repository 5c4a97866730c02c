"""`firesteel cluster`: starts, lists and stops the masters and workers of this machine."""

import argparse
import contextlib
import os
import re
import secrets
import signal
import socket
import sys
import time
from pathlib import Path

from firesteel.cluster import ClusterError, access, records
from firesteel.cluster.connecting import connected, require_ray
from firesteel.cluster.nodes import LOOPBACK, NodeOptions, NodeProcess

_SECONDS_TO_STOP = 10
_SECONDS_TO_REACH_MASTER = 10
_LEAST_TOKEN_LENGTH = 16


def main(arguments: list[str]) -> None:
    options = _parser().parse_args(arguments)
    try:
        options.run(options)
    except (ClusterError, OSError) as error:
        sys.exit(f"firesteel cluster: {error}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="firesteel cluster", description="Runs a standalone cluster, on Ray.")
    commands = parser.add_subparsers(required=True, metavar="start|status|stop")

    start = commands.add_parser("start", help="start a master, or with --master a worker", allow_abbrev=False)
    start.set_defaults(run=_start)
    role = start.add_mutually_exclusive_group()
    role.add_argument("--master", metavar="URL", help="spark://HOST:PORT, to start a worker of that master")
    role.add_argument("--port", type=_count, default=records.DEFAULT_PORT, help="the master's; 0 picks a free one")
    start.add_argument("--host", help="this machine's address; by default loopback, or the one facing the master")
    start.add_argument("--cores", type=_count, help="for executors; by default all on a worker, none on a master")
    start.add_argument("--memory", type=_size, metavar="SIZE", help="for executors, such as 16g; by default most")
    start.add_argument("--work-dir", type=Path, metavar="FOLDER", help="for scratch files and logs")
    start.add_argument("--token-file", type=Path, metavar="FILE", help="a master writes it, if it does not exist")
    for name, holds in (("cert", "this node's certificate"), ("key", "its private key"), ("ca", "the authority's")):
        start.add_argument(f"--tls-{name}", type=_file, metavar="FILE", help=f"{holds}, as PEM")

    status = commands.add_parser("status", help="list this machine's nodes, and their clusters' workers")
    status.set_defaults(run=_status)

    stop = commands.add_parser("stop", help="stop this machine's nodes")
    stop.set_defaults(run=_stop)
    stop.add_argument("pids", nargs="*", type=int, metavar="PID", help="only these, as status lists them")
    return parser


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number")
    return int(text)


def _size(text: str) -> int:
    found = re.fullmatch(r"([1-9]\d*)([kmgt])b?", text.lower())
    if not found:
        raise argparse.ArgumentTypeError(f"'{text}' is not a size such as 512m or 16g")
    return int(found[1]) << 10 * ("kmgt".index(found[2]) + 1)


def _file(text: str) -> str:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"there is no file {text}")
    return str(Path(text).absolute())


def _start(options: argparse.Namespace) -> None:
    require_ray()
    master = records.address_of(options.master) if options.master else None
    host = socket.gethostbyname(options.host) if options.host else None
    host = _reach(master, host) if master else _check_free(host or LOOPBACK, options.port)
    token_file = (options.token_file or records.home() / "token").absolute()
    _check_token(token_file, may_create=master is None)
    if options.work_dir:
        options.work_dir.mkdir(parents=True, exist_ok=True)
    default_cores = len(os.sched_getaffinity(0)) if master else 0
    node = NodeProcess(
        NodeOptions(
            master=master,
            host=host,
            port=options.port,
            cores=default_cores if options.cores is None else options.cores,
            memory=options.memory,
            work_folder=options.work_dir and str(options.work_dir.absolute()),
            variables=access.variables_for(str(token_file), _tls_files(options)),
        )
    )
    url = f"spark://{node.wait_until_up()}"
    print(f"Started {'a worker of' if master else 'the master'} {url} as process {node.pid}.")
    if not master:
        print(f"Workers on other machines need a copy of {token_file}.")


def _reach(master: str, host: str | None) -> str:
    """Gives the address from which this machine reaches the master. Ray would try for minutes."""
    name, _, port = master.rpartition(":")
    try:
        source = (host, 0) if host else None
        with socket.create_connection((name, int(port)), _SECONDS_TO_REACH_MASTER, source) as connection:
            return str(connection.getsockname()[0])
    except OSError as error:
        raise ClusterError(f"Cannot reach the master at {master}: {error}") from None


def _check_free(host: str, port: int) -> str:
    if host == "0.0.0.0":
        raise ClusterError("--host must be the one address by which the other machines know this one.")
    try:
        socket.create_server((host, port)).close()
    except (OSError, OverflowError) as error:
        raise ClusterError(f"Cannot listen on {host}:{port}: {error}") from None
    return host


def _check_token(path: Path, may_create: bool) -> None:
    if may_create and not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600, exist_ok=False)
        path.write_text(secrets.token_hex(32))
    if not path.exists():
        raise ClusterError(f"A worker needs its master's token. Copy it to {path}, or name it with --token-file.")
    if len(path.read_bytes().strip()) < _LEAST_TOKEN_LENGTH:
        raise ClusterError(f"The token in {path} must have at least {_LEAST_TOKEN_LENGTH} characters.")
    if path.stat().st_mode & 0o077:
        print(f"Other users may read {path}, and run code on the cluster with it. Use chmod 600.", file=sys.stderr)


def _tls_files(options: argparse.Namespace) -> access.TlsFiles | None:
    files = access.TlsFiles(options.tls_cert, options.tls_key, options.tls_ca)
    if any(files) and not all(files):
        raise ClusterError("TLS needs all of --tls-cert, --tls-key and --tls-ca.")
    return files if all(files) else None


def _status(options: argparse.Namespace) -> None:
    nodes = records.running()
    if not nodes:
        raise ClusterError("No node runs on this machine.")
    require_ray()
    for master in dict.fromkeys(node.master for node in nodes):
        own = [node for node in nodes if node.master == master]
        if (child := os.fork()) == 0:  # Ray reads a cluster's token once in a process's life.
            _print_cluster(own)
            sys.exit()
        if os.waitpid(child, 0)[1] != 0:
            sys.exit(1)


def _print_cluster(nodes: list[records.Record]) -> None:
    os.environ.update(nodes[0].variables)
    from firesteel.cluster.workers import describe, list_workers

    print(f"spark://{nodes[0].master}")
    for node in nodes:
        print(f"  Here: {'the master' if node.is_master else 'a worker'}, process {node.pid}, in {node.folder}")
    with connected(nodes[0].master):
        workers = list_workers()
    print(f"  The cluster has {describe(workers)}.")
    for worker in sorted(workers, key=lambda worker: worker.host):
        cores, memory = f"{worker.free_cores} of {worker.cores}", f"{worker.free_memory >> 20} of {worker.memory >> 20}"
        print(f"    {worker.host}: {cores} cores and {memory} MiB free")


def _stop(options: argparse.Namespace) -> None:
    nodes = [node for node in records.running() if not options.pids or node.pid in options.pids]
    if unknown := set(options.pids) - {node.pid for node in nodes}:
        raise ClusterError(f"Process {min(unknown)} is not a node that `firesteel cluster start` started.")
    for is_master in (False, True):  # Workers first, so that they can tell the master.
        for number in (signal.SIGTERM, signal.SIGKILL):
            _signal_and_wait([node for node in nodes if node.is_master == is_master], number)
    print(f"Stopped {len(nodes)} node{'s' * (len(nodes) != 1)}.")


def _signal_and_wait(nodes: list[records.Record], number: int) -> None:
    def left() -> list[records.Record]:
        return [node for node in records.running() if node in nodes]

    for node in left():
        with contextlib.suppress(ProcessLookupError):
            os.kill(node.pid, number)
    deadline = time.monotonic() + _SECONDS_TO_STOP
    while left() and time.monotonic() < deadline:
        time.sleep(0.05)
