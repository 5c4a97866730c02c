"""The map side of a shuffle: elements become blocks, each for one partition."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from firesteel.jvm_order import first_random_int
from firesteel.rdd import blocks
from firesteel.rdd.blocks import Output, Pace
from firesteel.rdd.hashing import HASHED_AS_IN_PYTHON, Partitioner, portable_hash

_DEALT_TOGETHER = 10

Buckets = list[list[Any]]  # For each partition: a key, its value, the next key and so on.


def route(partitioner: Partitioner, pairs: Iterable[Any]) -> Iterator[Output]:
    rest, pace = iter(pairs), Pace(partitioner.numPartitions)
    while True:
        buckets: Buckets = [[] for _ in range(partitioner.numPartitions)]
        if partitioner.partitionFunc is portable_hash:
            _fill_by_hash(buckets, islice(rest, pace.count))
        else:
            _fill(buckets, islice(rest, pace.count), partitioner.partitionFunc)
        if not any(buckets):
            return
        outputs = [(blocks.encode_columns(flat[::2], flat[1::2]), to) for to, flat in enumerate(buckets) if flat]
        pace.note(sum(len(block) for block, _ in outputs))
        yield from outputs


def _fill_by_hash(buckets: Buckets, pairs: Iterable[Any]) -> None:
    """Takes the first two fields of a longer element, as a join does."""
    count, plain = len(buckets), HASHED_AS_IN_PYTHON
    for pair in pairs:
        key = pair[0]
        bucket = buckets[(hash(key) if type(key) in plain else portable_hash(key)) % count]
        bucket.append(key)
        bucket.append(pair[1])


def _fill(buckets: Buckets, pairs: Iterable[Any], place: Callable[[Any], int]) -> None:
    count = len(buckets)
    for key, value in pairs:
        bucket = buckets[place(key) % count]
        bucket.append(key)
        bucket.append(value)


def route_exact_pairs(partitioner: Partitioner, pairs: Iterable[Any]) -> Iterator[Output]:
    return route(partitioner, ((key, value) for key, value in pairs))


def deal(count: int, split: int, elements: Iterable[Any]) -> Iterator[Output]:
    """Round robin, in hands of ten from a seeded start, so that each element lands where Spark puts it."""
    rest, pace = iter(elements), Pace(count)
    turn = first_random_int(split, count)
    while batch := list(islice(rest, -(-pace.count // _DEALT_TOGETHER) * _DEALT_TOGETHER)):
        hands: dict[int, list[Any]] = {}
        for start in range(0, len(batch), _DEALT_TOGETHER):
            turn = (turn + 1) % count
            hands.setdefault(turn, []).extend(batch[start : start + _DEALT_TOGETHER])
        outputs = [(blocks.encode(hand), to) for to, hand in hands.items()]
        pace.note(sum(len(block) for block, _ in outputs))
        yield from outputs
