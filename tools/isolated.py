"""Runs a command where nothing that it starts can reach a network or outlive it: python -m tools.isolated COMMAND...

Everything that starts Ray for a test or a benchmark goes through this. It needs user namespaces, or root.
"""

import fcntl
import os
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

MARK = "FIRESTEEL_ISOLATED"
_NAMESPACES = ["--map-root-user", "--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"]
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


def is_possible() -> bool:
    return subprocess.run(["unshare", *_NAMESPACES, "true"], capture_output=True).returncode == 0


def run(command: list[str]) -> int:
    with tempfile.TemporaryDirectory(prefix="isolated-") as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")  # Else `ray start` asks for cloud metadata.
        Path(home, "resolv.conf").write_text("nameserver 127.0.0.1\n")
        Path(home, "tmp").mkdir()
        environment = {name: text for name, text in os.environ.items() if not name.startswith("RAY_")} | {
            MARK: "1",
            "HOME": home,
            "TMPDIR": f"{home}/tmp",
            "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache"),
            "AWS_EC2_METADATA_DISABLED": "true",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        }
        environment.pop("FIRESTEEL_CLUSTER_HOME", None)
        inside = ["setpriv", "--pdeathsig=KILL", "unshare", *_NAMESPACES, sys.executable, __file__, *command]
        return subprocess.run(inside, env=environment).returncode


def _be_init(command: list[str]) -> int:
    """As the first process of the namespace, this also reaps the orphans."""
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    subprocess.run(["mount", "--bind", Path.home() / "resolv.conf", "/etc/resolv.conf"], check=True)
    child = subprocess.Popen(command)
    while (ended := os.wait())[0] != child.pid:
        pass
    return os.waitstatus_to_exitcode(ended[1])


if __name__ == "__main__":
    sys.exit(_be_init(sys.argv[1:]) if os.getpid() == 1 else run(sys.argv[1:]))
