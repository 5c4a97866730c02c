"""Runs PySpark programs on Firesteel, with no JVM.

Importing this package is cheap and changes nothing: the worker and the `firesteel` command import it too.
"""

__all__ = ["activate"]


def activate() -> None:
    """From now on, `SparkSession.builder` and `SparkContext` in this process are Firesteel's.

    The engine starts with the first session. Calling this again does nothing.
    """
    from firesteel import launcher

    launcher.activate()
