"""Where the native programs are."""

import os
from pathlib import Path


def program(name: str) -> str:
    """A wheel holds the programs. Beside a source tree, FIRESTEEL_ENGINE names their folder."""
    return str(Path(os.environ.get("FIRESTEEL_ENGINE", Path(__file__).parent / "bin"), name))
