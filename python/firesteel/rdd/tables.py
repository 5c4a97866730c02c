"""Builds tables by key in bounded memory, on both sides of a shuffle."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from firesteel.rdd import blocks, memory, routing
from firesteel.rdd.aggregations import Aggregation, Table
from firesteel.rdd.blocks import Block, Output
from firesteel.rdd.hashing import Partitioner
from firesteel.rdd.memory import Extents, Meter, Spool

_PARTIALS, _ELEMENTS = b"p", b"e"
_BUCKETS = 32
_DEEPEST_SPLIT = 3

Load = tuple[Callable[[Table, Any], None], Iterable[Any]]
"""Some elements, and the method of an Aggregation that puts them into a table."""


def aggregate_and_route(
    aggregation: Aggregation, partitioner: Partitioner, elements: Iterable[Any]
) -> Iterator[Output]:
    """The map side. A full table needs no file: it is sent, and the other side merges."""
    rest, table, meter = iter(elements), aggregation.new_table(), Meter()
    for piece in meter.slices(rest):
        aggregation.add(table, piece)
        if aggregation.is_futile(table):
            break
        if meter.is_short():
            yield from _marked(_PARTIALS, routing.route(partitioner, aggregation.to_send(table)))
            table.clear()
            meter.note_freed()
    yield from _marked(_PARTIALS, routing.route(partitioner, aggregation.to_send(table)))
    table.clear()
    yield from _marked(_ELEMENTS, routing.route_exact_pairs(partitioner, rest))


def _marked(mark: bytes, outputs: Iterable[Output]) -> Iterator[Output]:
    return ((mark + block, target) for block, target in outputs)


def aggregate_shuffled(aggregation: Aggregation, marked: Iterable[Block]) -> Iterator[Any]:
    loads = (
        (aggregation.merge if block[:1] == _PARTIALS else aggregation.add, blocks.decode(memoryview(block)[1:]))
        for block in marked
    )
    return _results(aggregation, _unscanned_if_safe(aggregation, loads))


def aggregate_in_place(aggregation: Aggregation, elements: Iterable[Any]) -> Iterator[Any]:
    return _results(aggregation, element_loads(aggregation, elements))


def _results(aggregation: Aggregation, loads: Iterable[Load]) -> Iterator[Any]:
    return chain.from_iterable(aggregation.results(table) for (table,) in tabulate(aggregation, [loads]))


def element_loads(aggregation: Aggregation, elements: Iterable[Any]) -> Iterator[Load]:
    return ((aggregation.add, piece) for piece in Meter().slices(elements))


def block_loads(aggregation: Aggregation, put: Callable[..., None], source: Iterable[Block]) -> Iterator[Load]:
    return _unscanned_if_safe(aggregation, ((put, blocks.decode(block)) for block in source))


def _unscanned_if_safe(aggregation: Aggregation, loads: Iterator[Load]) -> Iterator[Load]:
    return loads if aggregation.runs_users_code else memory.unscanned(loads)


def tabulate(aggregation: Aggregation, sides: Sequence[Iterable[Load]], depth: int = 0) -> Iterator[list[Table]]:
    """Gives a table for each side: once if they fit in memory, and else for one share of the keys after another."""
    tables, meter = [aggregation.new_table() for _ in sides], Meter()
    spill = None
    for table, loads in zip(tables, sides, strict=True):
        for put, elements in loads:
            put(table, elements)
            if depth < _DEEPEST_SPLIT and meter.is_short():
                spill = spill or _Spill(aggregation, len(sides), depth)
                spill.take(tables)
                meter.note_freed()
    if spill is None:
        for table in tables:
            aggregation.complete(table)
        yield tables
        for table in tables:
            table.clear()  # The reader still refers to it while the next is built.
        return
    spill.take(tables)
    meter.note_freed()
    for bucket in range(_BUCKETS):
        yield from tabulate(aggregation, spill.sides(bucket), depth + 1)


class _Spill:
    """Partial results in a file, split by a hash of their keys that differs for each depth."""

    def __init__(self, aggregation: Aggregation, sides: int, depth: int) -> None:
        self._aggregation = aggregation
        self._partitioner = Partitioner(_BUCKETS, lambda key: hash((depth, key)) >> 16)
        self._spool = Spool()
        self._extents: list[list[Extents]] = [[[] for _ in range(sides)] for _ in range(_BUCKETS)]

    def take(self, tables: list[Table]) -> None:
        for side, table in enumerate(tables):
            for block, bucket in routing.route(self._partitioner, self._aggregation.to_spill(table)):
                self._extents[bucket][side].append(self._spool.write(block))
            table.clear()

    def sides(self, bucket: int) -> list[Iterator[Load]]:
        return [
            block_loads(self._aggregation, self._aggregation.merge, self._spool.read(extents))
            for extents in self._extents[bucket]
        ]
