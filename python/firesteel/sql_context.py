"""SQLContext and HiveContext. PySpark's own classes stay; the methods that would call the JVM call the session."""

import warnings
from typing import Any

import pyspark
from pyspark.sql import HiveContext, SparkSession, SQLContext


def _initialize(self: Any, sparkContext: Any, sparkSession: Any = None, jsqlContext: None = None) -> None:
    if sparkSession is None:
        warnings.warn(f"{type(self).__name__} is deprecated. Use SparkSession.builder.", FutureWarning, stacklevel=2)
    self._sc, self._jsc = sparkContext, sparkContext._jsc
    self.sparkSession = sparkSession or SparkSession(sparkContext)
    if not _is_current(SQLContext._instantiatedContext, sparkContext):
        SQLContext._instantiatedContext = self


def _is_current(known: Any, context: Any) -> bool:
    return known is not None and known._sc is context


def _get_or_create(cls: Any, /, sc: Any, **_: Any) -> Any:
    known = SQLContext._instantiatedContext
    return known if _is_current(known, sc) else cls(sc, SparkSession(sc))


def _tables(self: Any, dbName: str | None = None) -> Any:
    quoted = "" if dbName is None else f" IN `{dbName.replace('`', '``')}`"
    return self.sparkSession.sql(f"SHOW TABLES{quoted}")


def install() -> None:
    replacements = {
        "__init__": _initialize,
        "_get_or_create": classmethod(_get_or_create),
        "tables": _tables,
        "tableNames": lambda self, dbName=None: [row.tableName for row in self.tables(dbName).collect()],
        "cacheTable": lambda self, tableName: self.sparkSession.catalog.cacheTable(tableName),
        "uncacheTable": lambda self, tableName: self.sparkSession.catalog.uncacheTable(tableName),
        "refreshTable": lambda self, tableName: self.sparkSession.catalog.refreshTable(tableName),
        "clearCache": lambda self: self.sparkSession.catalog.clearCache(),
        "read": property(lambda self: self.sparkSession.read),
        "readStream": property(lambda self: self.sparkSession.readStream),
        "streams": property(lambda self: self.sparkSession.streams),
    }
    for owner in (SQLContext, HiveContext):
        setattr(pyspark, owner.__name__, owner)
        for name, replacement in replacements.items():
            setattr(owner, name, replacement)
