"""The engine runs this folder as a script, so that the interpreter needs no installed copy of the package."""

import fcntl
import importlib
import os
import resource
import signal
import sys
from pathlib import Path

SOCKET = 3
LIFELINE = 4


def end_with_the_engine() -> None:
    """The kernel kills this process group when the engine's end of the lifeline closes, even amid native code."""
    fcntl.fcntl(LIFELINE, fcntl.F_SETOWN, -os.getpgrp())
    fcntl.fcntl(LIFELINE, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(LIFELINE, fcntl.F_SETFL, os.O_ASYNC)


def main() -> None:
    os.closerange(LIFELINE + 1, min(resource.getrlimit(resource.RLIMIT_NOFILE)[0], 1 << 16))
    for descriptor in (SOCKET, LIFELINE):
        os.set_inheritable(descriptor, False)
    end_with_the_engine()

    # The package's neighbours may have been built for another interpreter, so their folder does not stay on the path.
    sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
    importlib.import_module("firesteel")
    del sys.path[:2]

    from firesteel.worker.serving import serve

    serve(SOCKET)


if __name__ == "__main__":
    main()
