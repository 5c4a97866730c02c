"""SparkSession: Apache's Connect session, with what classic programs expect of one."""

from typing import Any

from pyspark.sql.connect.session import SparkSession as ConnectSession
from pyspark.sql.session import SparkSession as ClassicSession
from pyspark.sql.session import classproperty

from firesteel import conversions
from firesteel.builder import Builder
from firesteel.client import Client
from firesteel.context import SparkContext
from firesteel.errors import JvmHandle
from firesteel.rdd import frames as rdd_frames
from firesteel.rdd.api import RDD

_FIXED_BY_THE_CONTEXT = ("spark.master", "spark.app.name")


class SparkSession(ConnectSession, ClassicSession):  # type: ignore[misc]
    """Derives from the classic session for isinstance; every method of substance is the Connect session's."""

    Builder = Builder  # type: ignore[assignment]
    builder = classproperty(lambda _class: Builder())  # type: ignore[assignment]
    _jconf, _jsparkSession, _jvm = JvmHandle(), JvmHandle(), JvmHandle()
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
        context._connection.clients.add(client)
        return session

    def _apply(self, options: dict[str, str]) -> None:
        if settings := {key: text for key, text in options.items() if key not in _FIXED_BY_THE_CONTEXT}:
            self.conf._set_all({**settings}, silent=True)

    @property
    def sparkContext(self) -> SparkContext:
        return self._sc

    @property
    def _jsc(self) -> Any:
        return self._sc._jsc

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
        if isinstance(schema, str):
            schema = self._parse_ddl(schema)
        if isinstance(data, RDD):
            return rdd_frames.to_frame(self, data, schema, samplingRatio, verifySchema)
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
