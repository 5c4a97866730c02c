"""Errors for what needs a JVM."""

import functools
import importlib.util
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

from pyspark.errors import PySparkAttributeError, PySparkNotImplementedError

E = TypeVar("E", bound=Exception)


def needs_hadoop(feature: str) -> Callable[..., NoReturn]:
    def method(*arguments: Any, **named: Any) -> NoReturn:
        raise PySparkNotImplementedError(
            message=f"{feature} runs Hadoop's Java classes, and Firesteel has no JVM. Use the methods for text, "
            "pickle and SequenceFiles, or spark.read and DataFrame.write.",
            errorClass="NOT_IMPLEMENTED",
            messageParameters={"feature": feature},
        )

    return method


def as_from_the_jvm(error: E) -> E:
    """Classic PySpark's RDDs fail with a Py4JJavaError, which programs catch. This makes `error` one as well."""
    vars(error).update(errmsg=str(error), java_exception=str(error))
    kind: type = type(error)
    error.__class__ = _java_error_class(kind)
    return error


@functools.cache
def _java_error_class(kind: type) -> type:
    """Only the full PySpark brings Py4J."""
    bases = [importlib.import_module("py4j.protocol").Py4JJavaError] if importlib.util.find_spec("py4j") else []
    return type("Py4JJavaError", (kind, *bases), {"__module__": __name__})


def refuse_jvm(name: str) -> NoReturn:
    raise PySparkAttributeError(
        message=f"{name} is a handle on Spark's JVM, and Firesteel has no JVM. Use the public API: "
        "spark.conf for settings, and spark.read or Python's own libraries for files.",
        errorClass="JVM_ATTRIBUTE_NOT_SUPPORTED",
        messageParameters={"attr_name": name},
    )


class JvmHandle:
    """An attribute such as `_jvm`. On the class it is None, which tells PySpark that no JVM runs."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: Any, owner: type) -> None:
        if instance is not None:
            refuse_jvm(self._name)
