"""Makes PySpark's entry points Firesteel's."""

import functools
import os
from pathlib import Path

from firesteel import launch

_OLDEST_PYSPARK = (4, 1)


@functools.cache
def activate() -> None:
    os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"  # By this PySpark's functions choose their Connect versions.
    with launch.current.importing():
        _check_pyspark()
        from firesteel import builder, names, sql_context
    names.rebind()
    builder.install()
    sql_context.install()
    _give_pyspark_a_home()


def _give_pyspark_a_home() -> None:
    """assertDataFrameEqual looks for Spark's jars, and ends the process where there are none, as in pyspark-client."""
    from pyspark import find_spark_home
    from pyspark.sql import utils

    home = os.environ.get("SPARK_HOME", str(Path(find_spark_home.__file__).parent))
    for module in (find_spark_home, utils):
        vars(module)["_find_spark_home"] = lambda: home


def _check_pyspark() -> None:
    from pyspark.version import __version__

    if tuple(map(int, __version__.split(".")[:2])) < _OLDEST_PYSPARK:
        raise ImportError(
            f"Firesteel launches programs with PySpark 4.1 or later, and {__version__} is installed. Upgrade or "
            "uninstall it, or start `firesteel server` and connect with SparkSession.builder.remote()."
        )
