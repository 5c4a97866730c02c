"""The bridge's process: finds or starts the cluster that the driver's master URL names, and serves the driver."""

import asyncio
import contextlib
import importlib.util
import json
import logging
import os
import secrets
import socket
import sys
from collections.abc import Iterator
from typing import Any

from firesteel.cluster import NO_RAY, ClusterError, access, records
from firesteel.cluster.frames import CALL_BYTES, HEADER, Frame, Kind
from firesteel.cluster.nodes import NodeOptions, NodeProcess


def serve_driver(socket_number: int) -> None:
    os.set_inheritable(socket_number, False)
    with socket.socket(fileno=socket_number) as driver, contextlib.suppress(ConnectionError):
        *_, size = HEADER.unpack(driver.recv(HEADER.size, socket.MSG_WAITALL))
        start = json.loads(driver.recv(size, socket.MSG_WAITALL))
        try:
            with _cluster(start) as address, connected(address):
                asyncio.run(_serve(driver.dup(), start))
        except ClusterError as error:
            driver.setblocking(True)
            driver.sendall(Frame(Kind.FAILED, body=str(error).encode()).encode())


def require_ray() -> None:
    if importlib.util.find_spec("ray") is None:
        raise ClusterError(NO_RAY.format(python=sys.executable))
    access.keep_ray_inside()


@contextlib.contextmanager
def connected(address: str) -> Iterator[None]:
    import ray

    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError, ray.exceptions.RayError) as error:
        raise ClusterError(f"Cannot join the Ray cluster from this machine: {error}") from None
    try:
        yield
    finally:
        ray.shutdown()


@contextlib.contextmanager
def _cluster(start: dict[str, Any]) -> Iterator[str]:
    """Gives the address for Ray, and sets the variables that let this process in."""
    require_ray()
    if start["local_cluster"]:
        with _local_cluster(**start["local_cluster"]) as address:
            yield address
    elif start["master"] == "ray":
        yield "auto"
    else:
        record = records.node_of(start["master"])
        os.environ.update(record.variables)
        yield record.master


@contextlib.contextmanager
def _local_cluster(workers: int, cores: int, memory: int) -> Iterator[str]:
    os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex(32))
    with contextlib.ExitStack() as nodes:
        head = nodes.enter_context(NodeProcess(NodeOptions(is_temporary=True)))
        address = head.wait_until_up()
        options = NodeOptions(master=address, cores=cores, memory=memory, is_temporary=True)
        started = [nodes.enter_context(NodeProcess(options)) for _ in range(workers)]
        for node in (head, *started):
            nodes.callback(node.ask_to_stop)  # So that all stop at once.
        import ray  # noqa: F401  # While the workers start.

        for node in started:
            node.wait_until_up()
        yield address


async def _serve(driver: socket.socket, start: dict[str, Any]) -> None:
    from firesteel.cluster.bridge import Bridge

    if start["needs_tls"] and not access.tls_of_this_node():
        raise ClusterError(f"{start['needs_tls']} asks for encryption, and this cluster was started without TLS.")
    reader, writer = await asyncio.open_unix_connection(sock=driver, limit=CALL_BYTES)
    await Bridge(start, writer).run(reader)
