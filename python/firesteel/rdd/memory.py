"""A worker's memory: when its tables must leave it, and the file that they go to."""

import functools
import gc
import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from firesteel.rdd import blocks, steps

Extents = list[tuple[int, int]]  # Offsets and sizes.

_MOST_BETWEEN_CHECKS = 1 << 14
_GROWTH_WORTH_A_COLLECTION = 64 << 20


@dataclass(frozen=True)
class Allowance:
    limit: int
    """The bytes by which tables may grow a worker."""
    folder: str | None


@dataclass
class _Worker:
    allowance = Allowance(0, None)
    empty_size: int = 0
    collected_size: int = 0


_worker = _Worker()


@functools.cache
def _size_file() -> int:
    return os.open("/proc/self/statm", os.O_RDONLY)


def _resident_bytes() -> int:
    return int(os.pread(_size_file(), 128, 0).split()[1]) * os.sysconf("SC_PAGESIZE")


def begin_task(allowance: Allowance) -> None:
    """The collector looks at young objects only while a task runs: it would scan every table again and again."""
    _worker.allowance = allowance
    gc.unfreeze()
    gc.set_threshold(2000, 500, 100)
    if not _worker.empty_size:
        _worker.empty_size = _worker.collected_size = _resident_bytes()
    elif _resident_bytes() > _worker.collected_size + _GROWTH_WORTH_A_COLLECTION:
        gc.collect()
        _worker.collected_size = _resident_bytes()


def unscanned(loads: Iterable[Any]) -> Iterator[Any]:
    """For a loop that runs none of the user's code, and so makes no garbage: what it builds is never scanned."""
    for load in loads:
        gc.disable()
        try:
            yield load
        finally:
            gc.freeze()
            gc.enable()


class Meter:
    """Watches the process grow while one table is built. Whatever else it holds, the table gets some room."""

    def __init__(self) -> None:
        self._reset()

    def is_short(self) -> bool:
        return _resident_bytes() > self._ceiling

    def note_freed(self) -> None:
        import ctypes

        ctypes.CDLL(None).malloc_trim(0)
        self._reset()

    def slices(self, elements: Iterable[Any]) -> Iterator[Iterable[Any]]:
        """Short enough that checking after each is soon enough."""
        count, size = 4, _resident_bytes()

        def next_count() -> int:
            nonlocal count, size
            before, size = size, _resident_bytes()
            grows_fast = size - before > _worker.allowance.limit // 32
            count = max(count // 2, 1) if grows_fast else min(count * 2, _MOST_BETWEEN_CHECKS)
            return count

        return steps.slices(elements, next_count)

    def _reset(self) -> None:
        limit = _worker.allowance.limit
        self._ceiling = max(_worker.empty_size + limit, _resident_bytes() + limit // 4)


class Spool:
    """Blocks in a file that has no name. It is freed with this object."""

    def __init__(self) -> None:
        if _worker.allowance.folder:
            Path(_worker.allowance.folder).mkdir(parents=True, exist_ok=True)
        self._file = tempfile.TemporaryFile(dir=_worker.allowance.folder)  # noqa: SIM115

    def __del__(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()

    def write(self, block: bytes) -> tuple[int, int]:
        return self._file.seek(0, os.SEEK_END), self._file.write(block)

    def read(self, extents: Extents) -> Iterator[bytes]:
        for offset, size in extents:
            self._file.seek(offset)
            yield self._file.read(size)

    def write_elements(self, elements: Iterable[Any]) -> Extents:
        return list(map(self.write, blocks.to_blocks(elements)))

    def read_elements(self, extents: Extents) -> Iterator[Any]:
        return blocks.read_elements(self.read(extents))
