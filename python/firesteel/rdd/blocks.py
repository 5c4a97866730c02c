"""Elements to and from the blocks that the engine stores and moves."""

import marshal
import pickle
import struct
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from pyspark import cloudpickle

from firesteel.rdd.groups import Values

Block = bytes | bytearray | memoryview
Columns = tuple[Iterable[Any], Iterable[Any]]  # The keys and the values of some pairs.
Output = tuple[bytes, int]  # A block, and the partition that it goes to if it feeds a shuffle.

_MARSHALLED, _PICKLED, _GROUPS, _PAIRS = b"M", b"P", b"G", b"2"
_PAIRS_HEADER = struct.Struct("<cQ")
_ATOMS = frozenset({bool, bytes, float, int, str, type(None)})
_SEQUENCES = frozenset({list, tuple})
_MOST_INSPECTED = 1 << 22  # Elements may all refer to one long list.

first, second = itemgetter(0), itemgetter(1)


def dump_anywhere(value: Any) -> bytes:
    """Also pickles the classes and functions that only the program's main module has."""
    return bytes(cloudpickle.dumps(value, pickle.HIGHEST_PROTOCOL))


def dump_in_worker(value: Any) -> bytes:
    """There, plain pickle is faster and fails on just what it must not refer to by name."""
    try:
        return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    except (pickle.PicklingError, AttributeError, TypeError):
        return dump_anywhere(value)


def encode(items: list[Any], dump: Callable[[Any], bytes] = dump_in_worker) -> bytes:
    """Marshal is several times faster than pickle, but would turn a NumPy number or a bytearray into bytes."""
    kinds = set(map(type, items))
    if kinds == {tuple} and set(map(len, items)) == {2}:
        return encode_columns(list(map(first, items)), list(map(second, items)), dump)
    if kinds == {Values}:
        return _GROUPS + encode(list(map(list, items)), dump)
    if kinds <= _SEQUENCES and sum(map(len, items)) <= _MOST_INSPECTED:
        kinds = set(map(type, chain.from_iterable(items)))
    return _MARSHALLED + marshal.dumps(items) if kinds <= _ATOMS else _PICKLED + dump(items)


def encode_columns(keys: list[Any], values: list[Any], dump: Callable[[Any], bytes] = dump_in_worker) -> bytes:
    encoded_keys = encode(keys, dump)
    return b"".join([_PAIRS_HEADER.pack(_PAIRS, len(encoded_keys)), encoded_keys, encode(values, dump)])


def decode(block: Block) -> Iterable[Any]:
    view = memoryview(block)
    tag, body = view[:1], view[1:]
    if tag == _PAIRS:
        return zip(*decode_columns(view), strict=False)
    if tag == _GROUPS:
        return map(Values, decode(body))
    items: list[Any] = marshal.loads(body) if tag == _MARSHALLED else pickle.loads(body)
    return items


def decode_columns(block: Block) -> Columns:
    _, size = _PAIRS_HEADER.unpack_from(block)
    body = memoryview(block)[_PAIRS_HEADER.size :]
    return decode(body[:size]), decode(body[size:])


def read_elements(blocks: Iterable[Block]) -> Iterator[Any]:
    return chain.from_iterable(map(decode, blocks))


class Pace:
    """How many elements to take next. One may be of any size, so the count starts small and follows the bytes."""

    def __init__(self, blocks: int = 1) -> None:
        """For a batch that is split into `blocks`."""
        self.count = 4
        self._most_elements = min(max(8192, 512 * blocks), 1 << 17)
        self._wanted_bytes = min(max(1 << 19, blocks << 15), 1 << 23)

    def note(self, size: int) -> None:
        """The last batch took `size` bytes."""
        fitting = self.count * self._wanted_bytes // max(size, 1)
        self.count = max(1, min(fitting, 4 * self.count, self._most_elements))


def to_blocks(elements: Iterable[Any], convert: Callable[[list[Any]], bytes] = encode) -> Iterator[bytes]:
    rest, pace = iter(elements), Pace()
    while batch := list(islice(rest, pace.count)):
        block = convert(batch)
        pace.note(len(block))
        yield block


def to_outputs(convert: Callable[[list[Any]], bytes], elements: Iterable[Any]) -> Iterator[Output]:
    return ((block, 0) for block in to_blocks(elements, convert))
