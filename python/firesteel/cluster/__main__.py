"""The driver runs this folder as a script, so that the interpreter needs no installed copy of the package."""

import os
import sys
from pathlib import Path

SOCKET = 3

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parents[2])
    from firesteel.cluster.connecting import serve_driver

    serve_driver(SOCKET)
    os._exit(0)  # The driver waits for this, and gRPC can take seconds to shut down.
