"""Puts our SparkContext and its companions where programs import them from, in the driver and in workers."""

import functools
import sys
from types import ModuleType
from typing import Any

import pyspark

from firesteel.broadcast import Broadcast
from firesteel.context import SparkContext
from firesteel.files import SparkFiles
from firesteel.rdd.api import RDD, RDDBarrier
from firesteel.rdd.hashing import Partitioner, portable_hash
from firesteel.rdd.statistics import BoundedFloat
from firesteel.status import SparkJobInfo, SparkStageInfo, StatusTracker
from firesteel.threads import InheritableThread, inheritable_thread_target

_CORE: dict[str, list[Any]] = {
    "broadcast": [Broadcast],
    "context": [SparkContext],
    "files": [SparkFiles],
    "rdd": [RDD, RDDBarrier],
    "status": [SparkJobInfo, SparkStageInfo, StatusTracker],
}
_ONLY_IN_RDD = {
    "BoundedFloat": BoundedFloat,
    "Partitioner": Partitioner,
    "PipelinedRDD": RDD,
    "portable_hash": portable_hash,
}


@functools.cache
def rebind() -> None:
    _redirect_early_imports()
    core = _module(pyspark, "core")
    for home, members in _CORE.items():
        module = sys.modules[f"pyspark.{home}"] = _module(core, home)
        setattr(pyspark, home, module)
        exported = {member.__name__: member for member in members}
        vars(pyspark).update(exported)
        if home == "rdd":
            _overlay(module, exported | _ONLY_IN_RDD)
        else:
            vars(module).update(exported)
    for module in (pyspark, _module(pyspark, "util")):
        vars(module).update(InheritableThread=InheritableThread, inheritable_thread_target=inheritable_thread_target)


def _module(package: ModuleType, name: str) -> ModuleType:
    """pyspark-client lacks all of pyspark.core."""
    path = f"{package.__name__}.{name}"
    module = sys.modules.setdefault(path, ModuleType(path))
    setattr(package, name, module)
    return module


def _overlay(module: ModuleType, members: dict[str, Any]) -> None:
    """Importers get `members`. The module's own namespace stays: it holds PySpark's documentation of RDDs."""
    properties = {name: property(lambda _, member=member: member) for name, member in members.items()}  # type: ignore[misc]
    module.__class__ = type("module", (ModuleType,), properties)
    vars(module).setdefault("__all__", ["RDD"])


def _redirect_early_imports() -> None:
    """A program may have imported the full PySpark's classes before it called activate()."""
    if context := getattr(pyspark, "SparkContext", None):
        context.__new__ = lambda _class, *arguments, **named: SparkContext(*arguments, **named)
        context.getOrCreate = SparkContext.getOrCreate
    if files := getattr(pyspark, "SparkFiles", None):
        files.get = SparkFiles.get
        files.getRootDirectory = SparkFiles.getRootDirectory
