"""A master or a worker: the parent of one Ray node's processes, which end with it however it ends."""

import contextlib
import json
import logging
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from firesteel.cluster import records
from firesteel.cluster.nodes import NodeOptions

# Only the driver's messages pass through it, a piece at a time.
_OBJECT_STORE_BYTES = 100 << 20
_SECONDS_BETWEEN_CHECKS = 1
_LEAN_RAY = {
    "RAY_enable_worker_prestart": "0",
    "RAY_prestart_worker_first_driver": "0",
    "RAY_enable_metrics_collection": "0",  # Ray serves metrics without asking for the token.
}


def main(options_text: str) -> None:
    options = NodeOptions(**json.loads(options_text))
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, _exit_once)
    with contextlib.ExitStack() as cleanup, os.fdopen(os.dup(sys.stdout.fileno()), "w") as starter:
        last_of_all = cleanup.enter_context(contextlib.ExitStack())
        try:
            folder = _enter_folder(options, cleanup)
            _end_group_with_this_process()
            node = _start_ray(options, folder)
            cleanup.callback(node.kill_all_processes, check_alive=False, allow_graceful=not options.is_temporary)
            if not options.is_temporary:
                record = records.Record(
                    os.getpid(), node.gcs_address, str(folder), options.variables, is_master=not options.master
                )
                last_of_all.enter_context(records.published(record))
            answer = {"master": node.gcs_address}
        except Exception as error:  # Ray raises plain exceptions.
            answer = {"error": f"The node did not start: {error}"}
        print(json.dumps(answer), file=starter, flush=True)
        watched = [sys.stdin] if options.is_temporary else []
        while "master" in answer and not node.dead_processes():
            if select.select(watched, [], [], _SECONDS_BETWEEN_CHECKS)[0]:
                break


def _exit_once(number: int, frame: object) -> None:
    signal.signal(number, signal.SIG_IGN)
    sys.exit()


def _end_group_with_this_process() -> None:
    """Ray's agents sometimes hang as they exit. This process leads its group, which holds only what it has started."""
    assert os.getpgrp() == os.getpid()
    watched, _held_until_exit = os.pipe()
    subprocess.Popen(["sh", "-c", "read -r _; kill -KILL 0"], stdin=watched)
    os.close(watched)


def _enter_folder(options: NodeOptions, cleanup: contextlib.ExitStack) -> Path:
    """The node's logs and its executors' scratch files all lie in one private folder."""
    folder = Path(tempfile.mkdtemp(prefix="firesteel-node-", dir=options.work_folder)).absolute()
    cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
    os.chdir(folder)
    with (folder / "node.log").open("w") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    os.environ.update(_LEAN_RAY | options.variables | {"TMPDIR": str(folder)})
    if options.work_folder:
        os.environ["SPARK_LOCAL_DIRS"] = str(folder)
    if not sys.path[0].endswith("-packages"):  # Then Ray's workers would not find this package.
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [sys.path[0], os.environ.get("PYTHONPATH")]))
    return folder


def _start_ray(options: NodeOptions, folder: Path) -> Any:
    """`ray start` cannot do without the dashboard's process, which asks for cloud metadata even if it is turned off."""
    from ray._private.node import Node
    from ray._private.parameter import RayParams

    class NodeWithoutDashboard(Node):  # type: ignore[misc]
        def start_api_server(self, **ignored: object) -> None:
            self._webui_url = ""

    logging.getLogger("ray").setLevel(logging.ERROR)
    # A socket's path has at most 107 bytes, which a deep folder would exceed.
    sockets = f"/proc/{os.getpid()}/fd/{os.open(folder, os.O_PATH)}"
    parameters = RayParams(
        gcs_address=options.master,
        gcs_server_port=None if options.master else options.port,
        node_ip_address=options.host,
        num_cpus=options.cores,
        num_gpus=0,
        resources={"TPU": 0},  # Ray would ask a metadata service about any that it found.
        memory=options.memory,
        object_store_memory=_OBJECT_STORE_BYTES,
        temp_dir=str(folder),
        raylet_socket_name=f"{sockets}/raylet",
        plasma_store_socket_name=f"{sockets}/store",
        dashboard_agent_listen_port=0,
        include_log_monitor=False,
        no_monitor=True,
    )
    return NodeWithoutDashboard(parameters, head=options.master is None, shutdown_at_exit=False)
