"""Files that a program adds to its context."""

import filecmp
import glob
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


def split_alias(location: str) -> tuple[str, str]:
    """Of `path#alias`, unless a file has that very name."""
    path, mark, alias = location.rpartition("#")
    return (path, alias) if mark and not Path(location).exists() else (location, "")


def expand_glob(location: str) -> list[str]:
    """The locations that an entry of --files, --py-files or --archives stands for. As in Spark, there may be none."""
    path, alias = split_alias(location)
    pattern = local_path(path) if urlsplit(path).scheme else Path(path)
    if pattern.exists() or glob.escape(str(pattern)) == str(pattern):
        return [location]
    matches = sorted(map(str, Path(pattern.anchor).glob(str(pattern.relative_to(pattern.anchor)))))
    if alias and len(matches) > 1:
        raise IllegalArgumentException(f"{path} matches {len(matches)} files, which cannot all be named {alias}.")
    return [f"{match}#{alias}" if alias else match for match in matches]


def add_file(source: Path, recursive: bool, name: str = "") -> Path:
    """Copies it, so that later changes to the original do not reach tasks."""
    target = Path(SparkFiles.get(Path(name).name or source.name))
    if source.is_dir():
        if not recursive:
            raise IllegalArgumentException(f"{source} is a folder. Pass recursive=True to add it.")
        shutil.copytree(source, target, dirs_exist_ok=True)
    elif not target.exists():
        shutil.copy(source, target)
    elif not filecmp.cmp(source, target, shallow=False):
        raise IllegalArgumentException(f"A different file named {target.name} has been added already.")
    return target


def add_archive(source: Path, name: str) -> None:
    """The archive's own paths cannot lead out of the folder `name`."""
    target = SparkFiles.get(Path(name).name)
    if source.suffix in (".zip", ".jar"):
        shutil.unpack_archive(source, target, "zip")
    else:
        shutil.unpack_archive(source, target, filter="data")
