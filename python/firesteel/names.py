"""Puts our SparkContext and its companions where programs import them from, in the driver and in workers."""

import functools
import sys
from types import ModuleType
from typing import Any

import pyspark

from firesteel.broadcast import Broadcast
from firesteel.context import SparkContext
from firesteel.files import SparkFiles
from firesteel.rdd import RDD
from firesteel.threads import InheritableThread, inheritable_thread_target

_HOMES: dict[str, list[Any]] = {
    "broadcast": [Broadcast],
    "context": [SparkContext],
    "files": [SparkFiles],
    "rdd": [RDD],
    "util": [InheritableThread, inheritable_thread_target],
}


@functools.cache
def rebind() -> None:
    _redirect_early_imports()
    for home, members in _HOMES.items():
        # pyspark-client lacks most of these modules.
        module = sys.modules.setdefault(f"pyspark.{home}", ModuleType(f"pyspark.{home}"))
        setattr(pyspark, home, module)
        for member in members:
            setattr(module, member.__name__, member)
            setattr(pyspark, member.__name__, member)


def _redirect_early_imports() -> None:
    """A program may have imported the full PySpark's classes before it called activate()."""
    if context := getattr(pyspark, "SparkContext", None):
        context.__new__ = lambda _class, *arguments, **named: SparkContext(*arguments, **named)
        context.getOrCreate = SparkContext.getOrCreate
    if files := getattr(pyspark, "SparkFiles", None):
        files.get = SparkFiles.get
        files.getRootDirectory = SparkFiles.getRootDirectory
