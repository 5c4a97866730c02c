"""What a session shares with its workers: files, broadcast values and accumulators."""

import importlib
import pickle
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

_folder: Path | None = None
_broadcasts: dict[int, Any] = {}


def in_worker() -> bool:
    return _folder is not None


def files_directory() -> str:
    """What `SparkFiles.getRootDirectory()` gives in a worker."""
    return str(_session_folder() / "files")


def broadcast_value(broadcast_id: int) -> Any:
    """Each worker loads a value once."""
    if broadcast_id not in _broadcasts:
        path = _broadcast_path(broadcast_id)
        if not path.exists():
            raise RuntimeError(f"Broadcast variable {broadcast_id} was destroyed, or belongs to another SparkContext.")
        with path.open("rb") as file:
            _broadcasts[broadcast_id] = pickle.load(file)
    return _broadcasts[broadcast_id]


def begin_task(folder: Path) -> None:
    """Catches up with what the session has gained and lost since this worker's last task."""
    global _folder
    _folder = folder
    _accumulators().clear()
    for broadcast_id in [known for known in _broadcasts if not _broadcast_path(known).exists()]:
        del _broadcasts[broadcast_id]

    files = Path(files_directory())
    files.mkdir(exist_ok=True)
    for archive in folder.glob("archives/*"):
        _unpack(archive, files)
    _add_import_path(files)
    for module in sorted(folder.glob("pyfiles/*")):
        _add_import_path(module if module.suffix in (".zip", ".egg", ".whl", ".jar") else module.parent)
    importlib.invalidate_caches()


def take_accumulator_updates() -> bytes:
    """A pickled list of (id, what this task added), or nothing if the task had no accumulators."""
    updates = [(key, accumulator._value) for key, accumulator in _accumulators().items()]
    if not updates:
        return b""
    from pyspark import cloudpickle

    return bytes(cloudpickle.dumps(updates))


def _accumulators() -> dict[int, Any]:
    """An accumulator enters this registry, with its zero, when it is unpickled."""
    from pyspark.accumulators import _accumulatorRegistry

    return _accumulatorRegistry


def _session_folder() -> Path:
    if _folder is None:
        raise RuntimeError("This process is not a Firesteel worker.")
    return _folder


def _broadcast_path(broadcast_id: int) -> Path:
    return _session_folder() / "broadcasts" / str(broadcast_id)


def _add_import_path(path: Path) -> None:
    if str(path) not in sys.path:
        sys.path.insert(0, str(path))


def _unpack(archive: Path, files: Path) -> None:
    """Several workers may do this at once. The first to finish wins."""
    name, _, fragment = archive.name.partition("#")
    target = files / Path(fragment or name).name
    if target.exists():
        return
    with tempfile.TemporaryDirectory(dir=archive.parent.parent) as scratch:
        unpacked = Path(scratch) / "unpacked"
        if name.endswith((".zip", ".jar")):
            shutil.unpack_archive(archive, unpacked, "zip")
        else:
            shutil.unpack_archive(archive, unpacked, "tar", filter="tar")
        try:
            unpacked.rename(target)
        except OSError:
            if not target.exists():
                raise
