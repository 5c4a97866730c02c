"""The one use of `_jsc` that needs no JVM: Hadoop's settings, by which many programs configure S3."""

from typing import TYPE_CHECKING, Any, NoReturn

from firesteel.errors import refuse_jvm

if TYPE_CHECKING:
    from firesteel.context import SparkContext

_PREFIX = "spark.hadoop."


class HadoopConfiguration:
    """Each key is the setting `spark.hadoop.KEY` of the context and of all its sessions."""

    def __init__(self, context: "SparkContext") -> None:
        self._context = context

    def get(self, name: str, default: str | None = None) -> str | None:
        return self._context._conf.get(_PREFIX + name, default)

    def set(self, name: str, value: Any) -> None:
        self._context._set_everywhere(_PREFIX + name, str(value).lower() if isinstance(value, bool) else str(value))

    setBoolean = setInt = setLong = set

    def unset(self, name: str) -> None:
        self._context._unset_everywhere(_PREFIX + name)

    def __getattr__(self, name: str) -> NoReturn:
        refuse_jvm(f"hadoopConfiguration().{name}")


class JavaContext:
    def __init__(self, context: "SparkContext") -> None:
        self._context = context

    def hadoopConfiguration(self) -> HadoopConfiguration:
        return HadoopConfiguration(self._context)

    def sc(self) -> "JavaContext":
        return self

    def isStopped(self) -> bool:
        return self._context._connection.engine.is_stopped

    def __getattr__(self, name: str) -> NoReturn:
        refuse_jvm(f"_jsc.{name}")
