"""The map side of a shuffle: elements become blocks, each for one partition."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from firesteel.jvm_order import first_random_int
from firesteel.rdd import blocks
from firesteel.rdd.blocks import Output, Pace
from firesteel.rdd.hashing import HASHED_AS_IN_PYTHON, Partitioner, portable_hash

_DEALT_TOGETHER = 10

Buckets = defaultdict[int, list[Any]]  # For each partition: a key, its value, the next key and so on.


def route(partitioner: Partitioner, pairs: Iterable[Any]) -> Iterator[Output]:
    count, place = partitioner.numPartitions, partitioner.partitionFunc
    rest, pace = iter(pairs), Pace(count)
    fill = _by_hash if place is portable_hash else partial(_by_function, place)
    while buckets := fill(count, islice(rest, pace.count)):
        outputs = [(blocks.encode_columns(flat[::2], flat[1::2]), to) for to, flat in buckets.items()]
        pace.note(sum(len(block) for block, _ in outputs))
        yield from outputs


def _by_hash(count: int, pairs: Iterable[Any]) -> Buckets:
    """Takes the first two fields of a longer element, as a join does."""
    buckets: Buckets = defaultdict(list)
    for pair in pairs:
        key = pair[0]
        bucket = buckets[(hash(key) if type(key) in HASHED_AS_IN_PYTHON else portable_hash(key)) % count]
        bucket.append(key)
        bucket.append(pair[1])
    return buckets


def _by_function(place: Callable[[Any], int], count: int, pairs: Iterable[Any]) -> Buckets:
    buckets: Buckets = defaultdict(list)
    for key, value in pairs:
        bucket = buckets[place(key) % count]
        bucket.append(key)
        bucket.append(value)
    return buckets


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
