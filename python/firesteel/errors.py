"""Errors for what Firesteel does not do."""

from typing import Any, NoReturn

from pyspark.errors import PySparkAttributeError, PySparkNotImplementedError


def fail_rdd(feature: str) -> NoReturn:
    raise PySparkNotImplementedError(
        message=f"{feature} needs RDDs, which Firesteel does not have yet. Use DataFrames: spark.createDataFrame or "
        "spark.read to make one, and a UDF or mapInPandas to run Python code on its rows.",
        errorClass="NOT_IMPLEMENTED",
        messageParameters={"feature": feature},
    )


class JvmHandle:
    """An attribute such as `_jvm`. On the class it is None, which tells PySpark that no JVM runs."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: Any, owner: type) -> None:
        if instance is not None:
            raise PySparkAttributeError(
                message=f"{self._name} is a handle on Spark's JVM, and Firesteel has no JVM. Use the public API: "
                "spark.conf for settings, and spark.read or Python's own libraries for files.",
                errorClass="JVM_ATTRIBUTE_NOT_SUPPORTED",
                messageParameters={"attr_name": self._name},
            )
