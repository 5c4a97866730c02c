"""Read-only values that each process loads once."""

import pickle
from pathlib import Path
from typing import Any, Generic, TypeVar

from pyspark import cloudpickle
from pyspark.errors import PySparkRuntimeError

from firesteel.files import SparkFiles

T = TypeVar("T")

_loaded: dict[Path, Any] = {}


class Broadcast(Generic[T]):
    """The value lies in a file in the context's folder, so a function that uses it carries only the file's name."""

    def __init__(self, path: Path) -> None:
        self._path = path

    @classmethod
    def _write(cls, path: Path, value: T) -> "Broadcast[T]":
        path.parent.mkdir(exist_ok=True)
        with path.open("wb") as file:
            cloudpickle.dump(value, file, pickle.HIGHEST_PROTOCOL)
        return cls(path)

    @property
    def value(self) -> T:
        try:
            return self._value
        except AttributeError:
            self._value: T = self._load()
            return self._value

    def unpersist(self, blocking: bool = False) -> None:
        """Frees this process's copy, which is read again when it is next used."""
        _loaded.pop(self._path, None)
        self.__dict__.pop("_value", None)

    def destroy(self, blocking: bool = False) -> None:
        self._check_exists()
        self.unpersist()
        self._path.unlink()

    def _load(self) -> Any:
        if self._path not in _loaded:
            self._check_exists()
            with self._path.open("rb") as file:
                _loaded[self._path] = pickle.load(file)
        return _loaded[self._path]

    def _check_exists(self) -> None:
        if not self._path.exists():
            raise PySparkRuntimeError(f"Broadcast {self._path.name} was used after it was destroyed.")

    def __reduce__(self) -> tuple[Any, ...]:
        self._check_exists()
        return _named, (self._path.name,)


def _named(name: str) -> Broadcast[Any]:
    """On a cluster, each executor has a copy of the folder."""
    return Broadcast(Path(SparkFiles.getRootDirectory()).with_name("broadcasts") / name)


def forget_destroyed() -> None:
    for path in [path for path in _loaded if not path.exists()]:
        del _loaded[path]
