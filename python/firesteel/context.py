"""SparkContext. Each has an engine of its own, so stopping it drops every view, cached table and worker."""

import getpass
import importlib
import itertools
import os
import sys
import threading
import time
import uuid
from pathlib import Path
from typing import Any, ClassVar, NoReturn, TypeVar

from pyspark import accumulators
from pyspark.accumulators import Accumulator, AccumulatorParam
from pyspark.conf import SparkConf
from pyspark.errors import IllegalArgumentException, PySparkRuntimeError, PySparkTypeError, PySparkValueError
from pyspark.util import _parse_memory

from firesteel import broadcast, files, launch, task, threads
from firesteel.broadcast import Broadcast
from firesteel.connection import Connection
from firesteel.engine import FOLDER_VARIABLE
from firesteel.errors import JvmHandle
from firesteel.files import SparkFiles
from firesteel.hadoop import JavaContext
from firesteel.rdd.lineage import Site
from firesteel.rdd.memory import Allowance
from firesteel.rdd.sources import RddSources
from firesteel.status import StatusTracker

T = TypeVar("T")

_LOG_LEVELS = ("ALL", "DEBUG", "ERROR", "FATAL", "INFO", "OFF", "TRACE", "WARN")
_WORKER_VARIABLE = "spark.executorEnv."
_LEAST_WORKER_BYTES, _MOST_WORKER_BYTES = 16 << 20, 2 << 30
_ADDERS: list[tuple[type, AccumulatorParam[Any]]] = [
    (int, accumulators.INT_ACCUMULATOR_PARAM),
    (float, accumulators.FLOAT_ACCUMULATOR_PARAM),
    (complex, accumulators.COMPLEX_ACCUMULATOR_PARAM),
]


class SparkContext(RddSources):
    _active_spark_context: ClassVar["SparkContext | None"] = None
    _lock: ClassVar = threading.RLock()
    _ids: ClassVar = itertools.count()
    _gateway, _jvm = JvmHandle(), JvmHandle()
    _jsc: JavaContext | None = None

    uiWebUrl = None
    pythonVer = task.PYTHON_VERSION
    resources: ClassVar[dict[str, Any]] = {}

    def __init__(
        self,
        master: str | None = None,
        appName: str | None = None,
        sparkHome: str | None = None,
        pyFiles: list[str] | None = None,
        environment: dict[str, Any] | None = None,
        batchSize: int = 0,
        serializer: Any = None,
        conf: SparkConf | None = None,
    ) -> None:
        if FOLDER_VARIABLE in os.environ:
            self.__reduce__()
        self.startTime = int(time.time() * 1000)
        self._conf = _defaults(self.startTime).setAll(conf.getAll() if conf else [])
        self._conf.setAll(
            [(key, text) for key, text in (("spark.master", master), ("spark.app.name", appName)) if text]
        )
        self._conf.setExecutorEnv(pairs=list((environment or {}).items()))
        self.master = self._conf.get("spark.master", "")
        self.appName = self._conf.get("spark.app.name", "")
        self.applicationId = self._conf.get("spark.app.id", "")
        self.sparkHome = sparkHome
        self._batch_size = max(batchSize, 0)
        self.listFiles: list[str] = []
        self.listArchives: list[str] = []
        self._module_paths: list[str] = []
        self._checkpoint_folder: str | None = None
        with self._lock:
            self._start(pyFiles or [])

    def _start(self, py_files: list[str]) -> None:
        if running := SparkContext._active_spark_context:
            raise PySparkValueError(f"Cannot run multiple SparkContexts at once; {running} is running.")
        self._connection = Connection(launch.current.take_engine(self._conf.get(launch.MEMORY)))
        self._folder = self._connection.engine.folder
        SparkContext._active_spark_context = self
        SparkFiles._context_folder = str(self._folder)
        try:
            engine = self._connection.ask("Configure", {"settings": dict(self._conf.getAll())})
            self._cores = engine["threads"] if engine["cluster_cores"] is None else max(engine["cluster_cores"], 2)
            self.version = engine["version"]
            self._site = Site(self._connection, self._worker_allowance(engine))
            self._jsc = JavaContext(self)
            self._add_configured_files(py_files)
        except BaseException:
            self.stop()
            raise

    def _worker_allowance(self, engine: dict[str, Any]) -> Allowance:
        """On a cluster, a worker spills to the temporary folder, which is its executor's own."""
        share = min(max(engine["memory"] // (2 * engine["threads"]), _LEAST_WORKER_BYTES), _MOST_WORKER_BYTES)
        configured = self._conf.get("spark.python.worker.memory")
        folder = self._conf.get("spark.local.dir", "").split(",")[0].strip() if engine["cluster_cores"] is None else ""
        return Allowance(_parse_memory(configured.rstrip("bB")) << 20 if configured else share, folder or None)

    def _add_configured_files(self, py_files: list[str]) -> None:
        def listed(key: str) -> list[str]:
            entries = filter(None, map(str.strip, self._conf.get(key, "").split(",")))
            return [location for entry in entries for location in files.expand_glob(entry)]

        Path(SparkFiles.getRootDirectory()).mkdir()
        self._add_module_path(SparkFiles.getRootDirectory())
        for location in listed("spark.files"):
            path, alias = files.split_alias(location)
            self.addFile(path)
            if alias:
                files.add_file(files.local_path(path), recursive=False, name=alias)
        for location in listed("spark.archives"):
            self.addArchive(location)
        for location in listed("spark.submit.pyFiles") + py_files:
            self.addPyFile(location)

    @classmethod
    def getOrCreate(cls, conf: SparkConf | None = None) -> "SparkContext":
        with cls._lock:
            return SparkContext._active_spark_context or SparkContext(conf=conf)

    @classmethod
    def setSystemProperty(cls, key: str, value: str) -> None:
        """A setting for the contexts that start later."""
        launch.current.settings[key] = value

    @classmethod
    def getSystemProperty(cls, key: str) -> str | None:
        return launch.current.settings.get(key)

    def stop(self) -> None:
        with self._lock:
            if SparkContext._active_spark_context is not self:
                return
            SparkContext._active_spark_context = None
            SparkFiles._context_folder = self._jsc = None
            self._connection.close()
            sys.path[:] = [path for path in sys.path if path not in self._module_paths]
            broadcast.forget_destroyed()

    def __enter__(self) -> "SparkContext":
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"<SparkContext master={self.master} appName={self.appName}>"

    def __reduce__(self) -> NoReturn:
        raise PySparkRuntimeError(errorClass="CONTEXT_ONLY_VALID_ON_DRIVER", messageParameters={})

    def getConf(self) -> SparkConf:
        return SparkConf().setAll(self._conf.getAll())

    def _set_everywhere(self, key: str, text: str) -> None:
        self._connection.ask("Configure", {"settings": dict(self._conf.getAll()) | {key: text}})
        self._conf.set(key, text)
        for client in list(self._connection.clients):
            client.set(key, text)

    def _unset_everywhere(self, key: str) -> None:
        self._connection.ask("Unset", {"key": key})
        self._conf = SparkConf().setAll([entry for entry in self._conf.getAll() if entry[0] != key])
        for client in list(self._connection.clients):
            client.unset(key)

    def sparkUser(self) -> str:
        return os.environ.get("SPARK_USER") or getpass.getuser()

    def setLogLevel(self, logLevel: str) -> None:
        """The engine keeps no log yet, so every level is quiet."""
        if logLevel.upper() not in _LOG_LEVELS:
            raise IllegalArgumentException(f"{logLevel} is not a log level. Use one of {', '.join(_LOG_LEVELS)}.")

    def setCheckpointDir(self, dirName: str) -> None:
        location = f"{os.fspath(dirName).rstrip('/')}/{uuid.uuid4()}"
        if "://" not in location or location.startswith("file:"):
            folder = files.local_path(location)
            folder.mkdir(parents=True)
            location = f"file:{folder}"
        self._checkpoint_folder = location

    def getCheckpointDir(self) -> str | None:
        return self._checkpoint_folder

    # Shared variables.

    def broadcast(self, value: T) -> Broadcast[T]:
        return Broadcast._write(self._folder / "broadcasts" / str(next(self._ids)), value)

    def accumulator(self, value: T, accum_param: AccumulatorParam[T] | None = None) -> Accumulator[T]:
        if accum_param is None:
            accum_param = next((adder for kind, adder in _ADDERS if isinstance(value, kind)), None)
        if accum_param is None:
            raise PySparkTypeError(f"No default accumulator param for type {type(value)}")
        accumulator = Accumulator(next(self._ids), value, accum_param)
        self._connection.accumulators[accumulator.aid] = accumulator
        return accumulator

    # Files.

    def addFile(self, path: str, recursive: bool = False) -> None:
        source = files.local_path(os.fspath(path))
        files.add_file(source, recursive)
        if f"file:{source}" not in self.listFiles:
            self.listFiles.append(f"file:{source}")
        self._publish()

    def addPyFile(self, path: str) -> None:
        self.addFile(path)
        name = files.local_path(os.fspath(path)).name
        if name.lower().endswith((".zip", ".egg", ".jar", ".whl")):
            self._add_module_path(SparkFiles.get(name))

    def addArchive(self, path: str) -> None:
        location, _, name = os.fspath(path).partition("#")
        source = files.local_path(location)
        files.add_archive(source, name or source.name)
        self.listArchives.append(f"file:{source}")

    def _add_module_path(self, path: str) -> None:
        self._module_paths.append(path)
        sys.path.insert(1, path)
        self._publish()

    def _publish(self) -> None:
        """Workers can import what this program can, but keep their own interpreter's libraries."""
        installed = (sys.prefix + "/lib", sys.base_prefix + "/lib")
        paths = [str(Path(path).absolute()) for path in sys.path if not str(path).startswith(installed)]
        variables = {
            key.removeprefix(_WORKER_VARIABLE): text
            for key, text in self._conf.getAll()
            if key.startswith(_WORKER_VARIABLE)
        }
        with self._lock:
            task.publish(self._folder, paths, variables, len(self.listFiles))
        importlib.invalidate_caches()

    # Jobs.

    def statusTracker(self) -> StatusTracker:
        return StatusTracker(self._connection)

    def setLocalProperty(self, key: str, value: str | None) -> None:
        if value is None:
            threads.current.properties.pop(key, None)
        else:
            threads.current.properties[key] = value

    def getLocalProperty(self, key: str) -> str | None:
        return threads.current.properties.get(key)

    def setJobDescription(self, value: str | None) -> None:
        self.setLocalProperty(threads.JOB_DESCRIPTION, value)

    def setInterruptOnCancel(self, interruptOnCancel: bool) -> None:
        self.setLocalProperty("spark.job.interruptOnCancel", str(interruptOnCancel).lower())

    def setJobGroup(self, groupId: str, description: str, interruptOnCancel: bool = False) -> None:
        self.setLocalProperty(threads.JOB_GROUP, groupId)
        self.setJobDescription(description)
        self.setInterruptOnCancel(interruptOnCancel)

    def addJobTag(self, tag: str) -> None:
        if not tag or "," in tag:
            raise IllegalArgumentException("A job tag cannot be empty or hold a comma.")
        threads.current.job_tags.add(tag)

    def removeJobTag(self, tag: str) -> None:
        threads.current.job_tags.discard(tag)

    def getJobTags(self) -> set[str]:
        return set(threads.current.job_tags)

    def clearJobTags(self) -> None:
        threads.current.job_tags.clear()

    def cancelJobsWithTag(self, tag: str) -> None:
        self._connection.ask("Cancel", {"tag": tag})
        for client in list(self._connection.clients):
            client.interrupt_tag(tag)

    def cancelJobGroup(self, groupId: str) -> None:
        self.cancelJobsWithTag(threads.group_tag(groupId))

    def cancelAllJobs(self) -> None:
        self._connection.ask("Cancel", {"tag": None})
        for client in list(self._connection.clients):
            client.interrupt_all()


def _defaults(start_time: int) -> SparkConf:
    settings = {
        "spark.master": "local[*]",
        "spark.app.name": "pyspark-shell",
        "spark.app.id": f"local-{start_time}",
        "spark.app.startTime": str(start_time),
        "spark.submit.deployMode": "client",
    }
    return SparkConf().setAll(list((settings | launch.current.settings).items()))
