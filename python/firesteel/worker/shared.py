"""What a session shares with its workers: files, accumulators and the task's context."""

import importlib
import itertools
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any, NoReturn

from firesteel import task
from firesteel.engine import FOLDER_VARIABLE

_task_numbers = itertools.count()


def begin_task(description: dict[str, Any], partition: int) -> None:
    """A DataFrame's task names the folder of the artifacts that its session has been sent so far."""
    _accumulators().clear()
    _set_task_context(description, partition)
    if "folder" in description:
        _use_artifacts(Path(description["folder"]))
    task.prepare()


def take_accumulator_updates() -> bytes:
    """A pickled list of (id, what this task added), or nothing if the task had no accumulators."""
    updates = [(key, accumulator._value) for key, accumulator in _accumulators().items()]
    if not updates:
        return b""
    from pyspark import cloudpickle

    return bytes(cloudpickle.dumps(updates))


def _set_task_context(description: dict[str, Any], partition: int) -> None:
    """Only the tasks of RDDs have stages, attempts and properties."""
    from pyspark.taskcontext import BarrierTaskContext, TaskContext

    BarrierTaskContext.get = _refuse_barrier  # type: ignore[method-assign]
    context = TaskContext._getOrCreate()
    context._partitionId = partition
    context._stageId = description.get("stage", 0)
    context._attemptNumber = description.get("attempt", 0)
    context._taskAttemptId = description.get("attempt_id", (os.getpid() << 32) + next(_task_numbers))
    context._cpus = 1
    context._localProperties = description.get("properties", {})
    context._resources = {}


def _refuse_barrier() -> NoReturn:
    raise NotImplementedError("BarrierTaskContext is not supported: tasks cannot wait for one another.")


def _accumulators() -> dict[int, Any]:
    """An accumulator enters this registry, with its zero, when it is unpickled."""
    from pyspark.accumulators import _accumulatorRegistry

    return _accumulatorRegistry


def _use_artifacts(folder: Path) -> None:
    from firesteel import names
    from firesteel.files import SparkFiles

    if FOLDER_VARIABLE not in os.environ:  # Without a SparkContext, SparkFiles are the session's.
        names.rebind()
        SparkFiles._context_folder = str(folder)
    files = Path(SparkFiles.getRootDirectory())
    files.mkdir(parents=True, exist_ok=True)
    for archive in folder.glob("archives/*"):
        _unpack(archive, files)
    for module in sorted(folder.glob("pyfiles/*")):
        _add_import_path(module if module.suffix in (".zip", ".egg", ".whl", ".jar") else module.parent)
    importlib.invalidate_caches()


def _add_import_path(path: Path) -> None:
    if str(path) not in sys.path:
        sys.path.insert(0, str(path))


def _unpack(archive: Path, files: Path) -> None:
    """Several workers may do this at once. The first to finish wins."""
    name, _, fragment = archive.name.partition("#")
    target = files / Path(fragment or name).name
    if target.exists():
        return
    with tempfile.TemporaryDirectory(dir=files.parent) as scratch:
        unpacked = Path(scratch) / "unpacked"
        if name.endswith((".zip", ".jar")):
            shutil.unpack_archive(archive, unpacked, "zip")
        else:
            shutil.unpack_archive(archive, unpacked, "tar", filter="data")
        try:
            unpacked.rename(target)
        except OSError:
            if not target.exists():
                raise
