"""Files that a program adds to its context."""

import filecmp
import os
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pyspark.errors import IllegalArgumentException, PySparkRuntimeError

from firesteel.engine import FOLDER_VARIABLE


class SparkFiles:
    _context_folder = os.environ.get(FOLDER_VARIABLE)  # Workers inherit it; in the driver, the context sets it.

    @classmethod
    def get(cls, filename: str) -> str:
        return str(Path(cls.getRootDirectory(), filename))

    @classmethod
    def getRootDirectory(cls) -> str:
        if cls._context_folder is None:
            raise PySparkRuntimeError("SparkFiles needs a SparkContext, and none is running.")
        return str(Path(cls._context_folder, "files"))


def local_path(location: str) -> Path:
    """Of a path or a file: URL."""
    url = urlsplit(location)
    if url.scheme in ("file", "local"):
        return Path(unquote(url.path))
    if url.scheme and url.netloc:
        raise IllegalArgumentException(f"{location} is not on this machine, and only local files can be used yet.")
    return Path(location).absolute()


def add_file(source: Path, recursive: bool) -> Path:
    """Copies it, so that later changes to the original do not reach tasks."""
    target = Path(SparkFiles.get(source.name))
    if source.is_dir():
        if not recursive:
            raise IllegalArgumentException(f"{source} is a folder. Pass recursive=True to add it.")
        shutil.copytree(source, target, dirs_exist_ok=True)
    elif not target.exists():
        shutil.copy(source, target)
    elif not filecmp.cmp(source, target, shallow=False):
        raise IllegalArgumentException(f"A different file named {source.name} has been added already.")
    return target


def add_archive(source: Path, name: str) -> None:
    """The archive's own paths cannot lead out of the folder `name`."""
    target = SparkFiles.get(Path(name).name)
    if source.suffix in (".zip", ".jar"):
        shutil.unpack_archive(source, target, "zip")
    else:
        shutil.unpack_archive(source, target, filter="data")
