"""SparkSession: Apache's Connect session, with what classic programs expect of one."""

from typing import Any

import pyspark.errors.utils
from pyspark.conf import SparkConf
from pyspark.sql.connect.session import SparkSession as ConnectSession
from pyspark.sql.session import SparkSession as ClassicSession
from pyspark.sql.session import classproperty
from pyspark.sql.utils import to_str

from firesteel import conversions, launch
from firesteel.connection import Client
from firesteel.context import SparkContext
from firesteel.errors import JvmHandle

_FIXED_BY_THE_CONTEXT = ("spark.master", "spark.app.name")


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

    def getOrCreate(self) -> ConnectSession:
        if remote := self._remote_builder():
            return remote.getOrCreate()
        with SparkContext._lock:
            return SparkSession(self._context(), options=self._settings())

    def create(self) -> ConnectSession:
        if remote := self._remote_builder():
            return remote.create()
        return SparkSession._open(self._context(), self._settings())

    def _settings(self) -> dict[str, str]:
        return {key: text for key, text in self._options.items() if text is not None}

    def _context(self) -> SparkContext:
        return SparkContext.getOrCreate(SparkConf().setAll(list(self._settings().items())))

    def _remote_builder(self) -> ConnectSession.Builder | None:
        """A program that names a server gets that server, and Apache's client as it is."""
        settings = launch.current.settings | self._settings()
        return ConnectSession.Builder().config(map={**settings}) if "spark.remote" in settings else None


class SparkSession(ConnectSession, ClassicSession):  # type: ignore[misc]
    """Derives from the classic session for isinstance; every method of substance is the Connect session's."""

    Builder = Builder  # type: ignore[assignment]
    builder = classproperty(lambda _class: Builder())  # type: ignore[assignment]
    _jconf, _jsc, _jsparkSession, _jvm = JvmHandle(), JvmHandle(), JvmHandle(), JvmHandle()
    _client: Client
    _sc: SparkContext
    _options: dict[str, str]

    def __new__(cls, sparkContext: SparkContext, jsparkSession: None = None, options: Any = None) -> "SparkSession":
        """As in classic PySpark, this is the session that exists already, if there is one."""
        with SparkContext._lock:
            for session in (ConnectSession.getActiveSession(), ConnectSession._get_default_session()):
                if isinstance(session, SparkSession) and session._sc is sparkContext:
                    session._apply(options or {})
                    break
            else:
                session = ConnectSession._default_session = cls._open(sparkContext, options or {})
            ConnectSession._active_session.session = session
            return session

    def __init__(self, *arguments: Any, **named: Any) -> None:
        pass

    @classmethod
    def _open(cls, context: SparkContext, options: dict[str, str]) -> "SparkSession":
        session = cls._around(context, Client(context._connection))
        session._client.configure(context._conf.getAll())
        session._options = dict(options)
        session._apply(options)
        return session

    @classmethod
    def _around(cls, context: SparkContext, client: Client) -> "SparkSession":
        session = object.__new__(cls)
        session._sc, session._client, session._session_id = context, client, client._session_id
        session._options = {}
        return session

    def _apply(self, options: dict[str, str]) -> None:
        if settings := {key: text for key, text in options.items() if key not in _FIXED_BY_THE_CONTEXT}:
            self.conf._set_all({**settings}, silent=True)

    @property
    def sparkContext(self) -> SparkContext:
        return self._sc

    def newSession(self) -> "SparkSession":
        """Has settings, temporary views and functions of its own, and shares tables and the cache."""
        return self._open(self._sc, self._options)

    def cloneSession(self, new_session_id: str | None = None) -> "SparkSession":
        clone = self._client.clone(new_session_id)
        clone.close()
        return self._around(self._sc, Client(self._sc._connection, clone._session_id))

    def createDataFrame(  # type: ignore[override]
        self, data: Any, schema: Any = None, samplingRatio: float | None = None, verifySchema: bool = True
    ) -> Any:
        """The ratio is for RDDs."""
        return conversions.create_frame(self, data, schema, verifySchema)

    def stop(self) -> None:
        self._sc.stop()

    def _repr_html_(self) -> str:
        return f"<p><b>SparkSession</b> on Firesteel, as Spark {self.version}</p>"

    def __getattr__(self, name: str) -> Any:
        """The Connect session's would replace our explanation of `_jvm` with advice to stop using Connect."""
        return object.__getattribute__(self, name)

    def __reduce__(self) -> Any:
        return self._sc.__reduce__()


def install() -> None:
    """Changes PySpark's class itself, not its name, so that modules that imported it earlier see the change too."""
    replacements = {
        "__new__": lambda _class, *arguments, **named: SparkSession(*arguments, **named),
        "Builder": Builder,
        "builder": classproperty(lambda _class: Builder()),
        "getActiveSession": ConnectSession.getActiveSession,
        "active": ConnectSession.active,
    }
    for name, replacement in replacements.items():
        setattr(ClassicSession, name, replacement)
    # Else every operation on a Column tries to import IPython and walks the stack.
    pyspark.errors.utils._enable_debugging_cache = False  # type: ignore[assignment]
