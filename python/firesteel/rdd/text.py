"""Text and plain bytes to and from the engine's blocks. src/rdd/rdd_files.h says how files become blocks."""

import struct
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from firesteel.rdd.blocks import Block

ToText = Callable[[Block], str]

_SEPARATOR_SIZE = struct.Struct("=I")
_BYTES_SHOWN = 30


def to_text(errors: str, source: str, data: Block) -> str:
    """`errors` is as for bytes.decode."""
    try:
        return str(data, "utf-8", errors)
    except UnicodeDecodeError as error:
        near = bytes(data[max(error.start - _BYTES_SHOWN, 0) : error.end + _BYTES_SHOWN])
        raise ValueError(
            f"{source} has bytes that are not UTF-8, near {near!r}. Pass use_unicode=False and decode them, or set "
            "spark.firesteel.fileDefaults=spark to have them replaced."
        ) from None


def read_lines(decode: ToText | None, blocks: Iterable[Block]) -> Iterator[Any]:
    return chain.from_iterable(_lines(decode, memoryview(block)) for block in blocks)


def _lines(decode: ToText | None, block: memoryview) -> list[str] | list[bytes]:
    start = _SEPARATOR_SIZE.size + _SEPARATOR_SIZE.unpack_from(block)[0]
    separator, lines = bytes(block[_SEPARATOR_SIZE.size : start]), block[start:]
    return decode(lines).split(separator.decode()) if decode else bytes(lines).split(separator)


def read_whole_files(text_names: bool, decode: ToText | None, blocks: Iterator[Block]) -> Iterator[tuple[Any, Any]]:
    for name, content in zip(blocks, blocks, strict=True):
        yield str(name, "utf-8", "replace") if text_names else bytes(name), (decode or bytes)(content)


def to_lines(elements: list[Any], separator: str = "\n") -> bytes:
    if set(map(type, elements)) == {str}:
        return (separator.join(elements) + separator).encode()
    end = separator.encode()
    return end.join([item if isinstance(item, bytes) else str(item).encode() for item in elements]) + end


class Split:
    """A range of a file, whose bytes can be read from its start to the end of the file."""

    def __init__(self, blocks: Iterator[Block]) -> None:
        begin, end, self.path = str(next(blocks), "utf-8", "replace").split(" ", 2)
        self.position, self.end = int(begin), int(end)
        self.head = bytes(next(blocks))
        """The first bytes of the file."""
        self._blocks = blocks
        self._buffer = bytearray()

    def read(self, size: int) -> bytes:
        """Fewer only at the end of the file."""
        while len(self._buffer) < size and self._fill():
            pass
        taken = bytes(self._buffer[:size])
        self._drop(len(taken))
        return taken

    def skip_to(self, mark: bytes) -> None:
        """Stops before `mark`, or somewhere past the range or at the end of the file."""
        while (found := self._buffer.find(mark)) < 0:
            self._drop(max(len(self._buffer) - len(mark), 0))
            if self.position >= self.end or not self._fill():
                found = len(self._buffer)
                break
        self._drop(found)

    def _fill(self) -> bool:
        block = next(self._blocks, None)
        self._buffer += block or b""
        return block is not None

    def _drop(self, size: int) -> None:
        del self._buffer[:size]
        self.position += size


def read_records(length: int, blocks: Iterator[Block]) -> Iterator[bytes]:
    split = Split(blocks)
    split.read(-split.position % length)
    while split.position < split.end:
        record = split.read(length)
        if len(record) < length:
            raise EOFError(f"{split.path} ends with {len(record)} bytes, which are no whole record of {length}.")
        yield record
