"""What a worker runs for a partition: a tree of these functions, each with all but its last two arguments given."""

import bisect
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

from firesteel.rdd import steps
from firesteel.rdd.blocks import Block, Output
from firesteel.rdd.memory import Allowance, Extents, Meter, Spool

Read = Callable[[int, int], Iterator[Block]]
"""Gives the blocks of a partition of one of the task's inputs."""
Compute = Callable[[int, Read], Iterable[Any]]
Decode = Callable[[Iterator[Block]], Iterable[Any]]
Encode = Callable[[Iterable[Any]], Iterable[Output]]


class Program(NamedTuple):
    compute: Compute
    encode: Encode
    allowance: Allowance


def nothing(split: int, read: Read) -> Iterable[Any]:
    return iter(())


def stored(index: int, decode: Decode, split: int, read: Read) -> Iterable[Any]:
    return decode(read(index, split))


def narrow(pickled_steps: bytes, parent: Compute, split: int, read: Read) -> Iterable[Any]:
    """The functions are loaded anew for each partition, so none sees what another has done to a zero value."""
    return steps.run_steps(pickle.loads(pickled_steps), split, parent(split, read))


def zipped(combine: Callable[..., Iterable[Any]], parents: Sequence[Compute], split: int, read: Read) -> Iterable[Any]:
    return combine(*[parent(split, read) for parent in parents])


def union(starts: Sequence[int], parents: Sequence[Compute], split: int, read: Read) -> Iterable[Any]:
    index = bisect.bisect_right(starts, split) - 1
    return iter(parents[index](split - starts[index], read))


def coalesced(count: int, total: int, parent: Compute, split: int, read: Read) -> Iterable[Any]:
    return chain.from_iterable(parent(own, read) for own in range(split * total // count, (split + 1) * total // count))


def cartesian(right_count: int, left: Compute, right: Compute, split: int, read: Read) -> Iterable[Any]:
    others = _rereadable(right(split % right_count, read))
    return chain.from_iterable(zip(repeat(one), others()) for one in left(split // right_count, read))


def _rereadable(elements: Iterable[Any]) -> Callable[[], Iterable[Any]]:
    held: list[Any] = []
    meter, spool = Meter(), None
    extents: Extents = []
    for piece in meter.slices(elements):
        held += piece
        if meter.is_short():
            spool = spool or Spool()
            extents += spool.write_elements(held)
            held.clear()
            meter.note_freed()
    return lambda: held if spool is None else chain(spool.read_elements(extents), held)


def zip_evenly(left: Iterable[Any], right: Iterable[Any]) -> Iterator[Any]:
    end = object()
    others = iter(right)
    for one in left:
        if (other := next(others, end)) is end:
            break
        yield one, other
    else:
        if next(others, end) is end:
            return
    raise ValueError("RDDs can be zipped only if their partitions have the same number of elements, one by one.")
