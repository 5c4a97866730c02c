"""The ways to a SparkSession. DataFrames, and pandas with them, are imported only when one of these is taken."""

import functools
from typing import Any

import pyspark.errors.utils
from pyspark.conf import SparkConf
from pyspark.sql.session import SparkSession as ClassicSession
from pyspark.sql.session import classproperty
from pyspark.sql.utils import to_str

from firesteel import launch
from firesteel.context import SparkContext


@functools.cache
def session_class() -> Any:
    with launch.current.importing():
        from firesteel import frames, session
    frames.install()
    return session.SparkSession


def _connect_session_class() -> Any:
    return session_class().__bases__[0]


class Builder:
    def __init__(self) -> None:
        self._options: dict[str, Any] = {}

    def config(
        self,
        key: str | None = None,
        value: Any = None,
        conf: SparkConf | None = None,
        *,
        map: dict[str, Any] | None = None,
    ) -> "Builder":
        pairs = conf.getAll() if conf is not None else map.items() if map is not None else [(str(key), value)]
        self._options.update((name, to_str(setting)) for name, setting in pairs)
        return self

    def master(self, master: str) -> "Builder":
        return self.config("spark.master", master)

    def appName(self, name: str) -> "Builder":
        return self.config("spark.app.name", name)

    def enableHiveSupport(self) -> "Builder":
        return self.config("spark.sql.catalogImplementation", "hive")

    def remote(self, url: str) -> "Builder":
        return self.master(url) if url.startswith("local") else self.config("spark.remote", url)

    def getOrCreate(self) -> Any:
        if remote := self._remote_builder():
            return remote.getOrCreate()
        with SparkContext._lock:
            return session_class()(self._context(), options=self._settings())

    def create(self) -> Any:
        if remote := self._remote_builder():
            return remote.create()
        return session_class()._open(self._context(), self._settings())

    def _settings(self) -> dict[str, str]:
        return {key: text for key, text in self._options.items() if text is not None}

    def _context(self) -> SparkContext:
        return SparkContext.getOrCreate(SparkConf().setAll(list(self._settings().items())))

    def _remote_builder(self) -> Any:
        """A program that names a server gets that server, and Apache's client as it is."""
        settings = launch.current.settings | self._settings()
        return _connect_session_class().Builder().config(map={**settings}) if "spark.remote" in settings else None


def install() -> None:
    """Changes PySpark's class itself, not its name, so that modules that imported it earlier see the change too."""
    replacements = {
        "__new__": lambda _class, *arguments, **named: session_class()(*arguments, **named),
        "Builder": Builder,
        "builder": classproperty(lambda _class: Builder()),
        "getActiveSession": staticmethod(lambda: _connect_session_class().getActiveSession()),
        "active": staticmethod(lambda: _connect_session_class().active()),
    }
    for name, replacement in replacements.items():
        setattr(ClassicSession, name, replacement)
    # Else every operation on a Column tries to import IPython and walks the stack.
    pyspark.errors.utils._enable_debugging_cache = False  # type: ignore[assignment]
