"""Hadoop's SequenceFile, version 6, and the pickle files that Spark keeps in one."""

import bz2
import gzip
import io
import itertools
import os
import pickle
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from firesteel.rdd import blocks, writables
from firesteel.rdd.blocks import Block, Output
from firesteel.rdd.text import Split
from firesteel.rdd.writables import INT, read_exactly, read_int, read_text, read_varint, varint

_MAGIC = b"SEQ\x06"
_SYNC_ESCAPE = INT.pack(-1)
_SYNC_BYTES = 16

Record = tuple[bytes, bytes]


class _Codec(NamedTuple):
    compress: Callable[[bytes], bytes]
    decompress: Callable[[bytes], bytes]


CODECS = {
    "org.apache.hadoop.io.compress.BZip2Codec": _Codec(bz2.compress, bz2.decompress),
    "org.apache.hadoop.io.compress.DefaultCodec": _Codec(zlib.compress, zlib.decompress),
    "org.apache.hadoop.io.compress.DeflateCodec": _Codec(zlib.compress, zlib.decompress),
    "org.apache.hadoop.io.compress.GzipCodec": _Codec(gzip.compress, gzip.decompress),
}


def write(key_type: str, value_type: str, codec: str | None, pairs: Iterable[Any]) -> Iterator[Output]:
    """Each batch follows a sync mark, where a reader's split can start."""
    key_writable, value_writable = writables.BY_NAME[key_type], writables.BY_NAME[value_type]
    sync = os.urandom(_SYNC_BYTES)
    header = [_MAGIC, writables.text(key_writable.java_class), writables.text(value_writable.java_class)]
    header += [b"\x01\x01", writables.text(codec)] if codec else [b"\x00\x00"]
    yield b"".join([*header, INT.pack(0), sync]), 0

    def convert(batch: list[Any]) -> bytes:
        records = [(key_writable.write(key), value_writable.write(value)) for key, value in batch]
        return _SYNC_ESCAPE + sync + (_compressed_block(records, CODECS[codec]) if codec else _plain_records(records))

    yield from blocks.to_outputs(convert, pairs)


def _plain_records(records: list[Record]) -> bytes:
    return b"".join(INT.pack(len(key) + len(value)) + INT.pack(len(key)) + key + value for key, value in records)


def _compressed_block(records: list[Record], codec: _Codec) -> bytes:
    parts = [varint(len(records))]
    for column in zip(*records, strict=True):
        for data in (b"".join(map(varint, map(len, column))), b"".join(column)):
            packed = codec.compress(data)
            parts += [varint(len(packed)), packed]
    return b"".join(parts)


def read(source: Iterator[Block]) -> Iterator[tuple[Any, Any]]:
    split = Split(source)
    try:
        yield from _Reader(split).pairs()
    except (EOFError, ValueError, OSError, struct.error, zlib.error) as error:
        raise ValueError(f"{split.path} cannot be read as a SequenceFile: {error}.") from None


class _Reader:
    """A split has the records after each sync mark that starts in it. The end of the header counts as one."""

    def __init__(self, split: Split) -> None:
        head = io.BytesIO(split.head)
        if head.read(len(_MAGIC)) != _MAGIC:
            raise ValueError("it does not start as one of version 6 does")
        self._read_key, self._read_value = writables.reader_of(read_text(head)), writables.reader_of(read_text(head))
        is_compressed, self._has_blocks = read_exactly(head, 2)
        self._decompress = _decompressor(read_text(head)) if is_compressed else bytes
        for _ in range(2 * read_int(head)):
            read_text(head)  # Metadata.
        self._sync = read_exactly(head, _SYNC_BYTES)
        self._header_size = head.tell()
        self._split = split

    def pairs(self) -> Iterator[tuple[Any, Any]]:
        return ((self._read_key(key), self._read_value(value)) for key, value in self._records())

    def _records(self) -> Iterator[Record]:
        split = self._split
        if split.position <= self._header_size:
            split.read(self._header_size - split.position)
        else:
            split.skip_to(_SYNC_ESCAPE + self._sync)
        if split.position >= split.end:
            return
        while lead := split.read(4):
            if lead != _SYNC_ESCAPE:
                yield self._record(INT.unpack(lead)[0])
            elif split.position - len(lead) >= split.end:
                return
            elif split.read(_SYNC_BYTES) != self._sync:
                raise ValueError("a sync mark is damaged")
            elif self._has_blocks:
                count = read_varint(split)
                yield from zip(self._column(count), self._column(count), strict=True)

    def _record(self, size: int) -> Record:
        key = read_exactly(self._split, read_int(self._split))
        return key, self._decompress(read_exactly(self._split, size - len(key)))

    def _column(self, count: int) -> list[bytes]:
        sizes, data = (
            io.BytesIO(self._decompress(read_exactly(self._split, read_varint(self._split)))) for _ in range(2)
        )
        return [read_exactly(data, read_varint(sizes)) for _ in range(count)]


def _decompressor(codec: str) -> Callable[[bytes], bytes]:
    if codec not in CODECS:
        raise ValueError(f"{codec} is not supported, only {', '.join(CODECS)}")
    return CODECS[codec].decompress


def write_pickles(batch_size: int, elements: Iterable[Any]) -> Iterator[Output]:
    if batch_size > 0:
        rest = iter(elements)
        pickles: Iterable[bytes] = map(
            blocks.dump_in_worker, iter(lambda: list(itertools.islice(rest, batch_size)), [])
        )
    else:
        pickles = blocks.to_blocks(elements, blocks.dump_in_worker)
    return write("NullWritable", "BytesWritable", None, ((None, writables.in_java_arrays(data)) for data in pickles))


def read_pickles(source: Iterator[Block]) -> Iterator[Any]:
    pickles = (data for _, arrays in read(source) for data in writables.from_java_arrays(arrays))
    return itertools.chain.from_iterable(map(pickle.loads, pickles))
