"""What a worker takes over from the program's context before each task."""

import functools
import importlib
import json
import os
import sys
from pathlib import Path

from firesteel.engine import FOLDER_VARIABLE

PYTHON_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
_FILE = "task.json"


def publish(folder: Path, module_paths: list[str], environment: dict[str, str], file_count: int) -> None:
    """In the driver. `file_count` changes when a module may have appeared on one of the paths."""
    paths = [path.removeprefix(f"{folder}/") for path in module_paths]  # Executors have the folder elsewhere.
    draft = folder / f"{_FILE}.new"
    draft.write_text(json.dumps({"paths": paths, "environment": environment, "files": file_count}))
    draft.replace(folder / _FILE)


def prepare() -> None:
    """In a worker. The workers of `firesteel server` have no context."""
    if folder := os.environ.get(FOLDER_VARIABLE):
        from firesteel import broadcast, names

        names.rebind()
        broadcast.forget_destroyed()
        _apply(folder, _published_file(folder).read_bytes())


@functools.cache
def _published_file(folder: str) -> Path:
    return Path(folder, _FILE)


@functools.lru_cache(maxsize=1)
def _apply(folder: str, text: bytes) -> None:
    published = json.loads(text)
    sys.path[:] = dict.fromkeys([str(Path(folder, path)) for path in published["paths"]] + sys.path)
    os.environ.update(published["environment"])
    importlib.invalidate_caches()
