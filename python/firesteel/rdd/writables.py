"""Hadoop's basic Writable types, and Java's form of an array of byte arrays."""

import io
import struct
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol

_PACKAGE = "org.apache.hadoop.io."
INT = struct.Struct(">i")


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


def read_exactly(source: Readable, size: int) -> bytes:
    data = source.read(size) if size >= 0 else b""
    if len(data) != size:
        raise EOFError("it ends inside a record")
    return data


def read_int(source: Readable) -> int:
    return int.from_bytes(read_exactly(source, 4), "big", signed=True)


def read_varint(source: Readable) -> int:
    lead = int.from_bytes(read_exactly(source, 1), "big", signed=True)
    if lead >= -112:
        return lead
    is_negative = lead < -120
    number = int.from_bytes(read_exactly(source, (-120 if is_negative else -112) - lead), "big")
    return ~number if is_negative else number


def varint(number: int) -> bytes:
    """Of a number that is not negative."""
    if number < 128:
        return bytes([number])
    size = (number.bit_length() + 7) // 8
    return bytes([144 - size]) + number.to_bytes(size, "big")


def read_text(source: Readable) -> str:
    return read_exactly(source, read_varint(source)).decode(errors="replace")


def text(value: str) -> bytes:
    data = value.encode()
    return varint(len(data)) + data


def _unpacker(code: str) -> Callable[[bytes], Any]:
    unpack = struct.Struct(code).unpack
    return lambda data: unpack(data)[0]


_READERS: dict[str, Callable[[bytes], Any]] = {
    "BooleanWritable": _unpacker(">?"),
    "ByteWritable": _unpacker(">b"),
    "BytesWritable": lambda data: bytearray(data[4:]),
    "DoubleWritable": _unpacker(">d"),
    "FloatWritable": _unpacker(">f"),
    "IntWritable": _unpacker(">i"),
    "LongWritable": _unpacker(">q"),
    "NullWritable": lambda data: None,
    "ShortWritable": _unpacker(">h"),
    "Text": lambda data: read_text(io.BytesIO(data)),
    "VIntWritable": lambda data: read_varint(io.BytesIO(data)),
    "VLongWritable": lambda data: read_varint(io.BytesIO(data)),
}


def reader_of(java_class: str) -> Callable[[bytes], Any]:
    if reader := _READERS.get(java_class.removeprefix(_PACKAGE)):
        return reader
    raise ValueError(f"it holds {java_class}, and only {', '.join(_READERS)} can be read without Java")


class Writable(NamedTuple):
    name: str
    holds: Callable[[Any], bool]
    pack: Callable[[Any], bytes]

    @property
    def java_class(self) -> str:
        return _PACKAGE + self.name

    def write(self, value: Any) -> bytes:
        if not self.holds(value):
            raise TypeError(f"{value!r:.100} is no {self.name}, the type that the first pair gave the SequenceFile.")
        return self.pack(value)


def _is_int(bits: int) -> Callable[[Any], bool]:
    return lambda value: type(value) is int and -(1 << bits - 1) <= value < 1 << bits - 1


_WRITABLES = [
    Writable("NullWritable", lambda value: value is None, lambda value: b""),
    Writable("BooleanWritable", lambda value: type(value) is bool, lambda value: bytes([value])),
    Writable("IntWritable", _is_int(32), INT.pack),
    Writable("LongWritable", _is_int(64), struct.Struct(">q").pack),
    Writable("DoubleWritable", lambda value: isinstance(value, float), struct.Struct(">d").pack),
    Writable("Text", lambda value: isinstance(value, str), text),
    Writable(
        "BytesWritable", lambda value: isinstance(value, bytes | bytearray), lambda data: INT.pack(len(data)) + data
    ),
]
BY_NAME = {writable.name: writable for writable in _WRITABLES}


def name_for(value: Any) -> str:
    for writable in _WRITABLES:
        if writable.holds(value):
            return writable.name
    raise TypeError(
        f"A SequenceFile holds None, bool, int, float, str and bytes, not {value!r:.100}. Use saveAsPickleFile."
    )


# Java's object stream describes a class once, and refers to it by number after that.
_ARRAYS = b"\xac\xed\x00\x05ur\x00\x03[[B" + bytes.fromhex("4bfd19156767db37") + b"\x02\x00\x00xp"
_FIRST_ARRAY = b"ur\x00\x02[B" + bytes.fromhex("acf317f8060854e0") + b"\x02\x00\x00xp"
_NEXT_ARRAY = b"uq\x00~\x00\x02"


def in_java_arrays(data: bytes) -> bytes:
    return b"".join([_ARRAYS, INT.pack(1), _FIRST_ARRAY, INT.pack(len(data)), data])


def from_java_arrays(data: Any) -> Iterator[bytes]:
    source = io.BytesIO(data if isinstance(data, bytearray) else b"")
    if source.read(len(_ARRAYS)) != _ARRAYS:
        raise ValueError("The file is a SequenceFile, but was not written by saveAsPickleFile. Use sc.sequenceFile.")
    for index in range(read_int(source)):
        read_exactly(source, len(_NEXT_ARRAY if index else _FIRST_ARRAY))
        yield read_exactly(source, read_int(source))
