"""The reduce side of joins, cogroup and set operations. Keys come in the order in which the sides first have them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, repeat
from operator import itemgetter
from typing import Any

from firesteel.rdd import tables
from firesteel.rdd.aggregations import Grouping, Table

Meeting = Callable[..., Iterable[Any]]
"""From a Grouping and its table for each side to the result."""

_NO_MATCH = (None,)


def meet(meeting: Meeting, shuffled: Sequence[bool], *sides: Iterable[Any]) -> Iterator[Any]:
    """A side that was shuffled comes as blocks, and any other as elements."""
    grouping = Grouping()
    loads = [
        tables.block_loads(grouping, grouping.add, side)
        if is_shuffled
        else tables.element_loads(grouping, map(itemgetter(0, 1), side))
        for is_shuffled, side in zip(shuffled, sides, strict=True)
    ]
    return chain.from_iterable(meeting(grouping, *share) for share in tables.tabulate(grouping, loads))


def inner(_: Grouping, left: Table, right: Table) -> Iterator[Any]:
    return _products(left, right, ())


def left_outer(_: Grouping, left: Table, right: Table) -> Iterator[Any]:
    return _products(left, right, _NO_MATCH)


def right_outer(_: Grouping, left: Table, right: Table) -> Iterator[Any]:
    return chain(_products(left, right, ()), _only_right(left, right))


def full_outer(_: Grouping, left: Table, right: Table) -> Iterator[Any]:
    return chain(_products(left, right, _NO_MATCH), _only_right(left, right))


def _products(left: Table, right: Table, missing: tuple[None, ...]) -> Iterator[Any]:
    matches = zip(left, left.values(), map(right.get, left, repeat(missing)), strict=False)
    return ((key, (one, other)) for key, ones, others in matches if others for one in ones for other in others)


def _only_right(left: Table, right: Table) -> Iterator[Any]:
    return ((key, (None, other)) for key, others in right.items() if key not in left for other in others)


def only_left(_: Grouping, left: Table, right: Table) -> Iterator[Any]:
    return ((key, one) for key, ones in left.items() if key not in right for one in ones)


def common_keys(_: Grouping, left: Table, right: Table) -> Iterator[Any]:
    return filter(right.__contains__, left)


def cogroup(grouping: Grouping, *sides: Table) -> Iterator[Any]:
    keys = dict.fromkeys(chain(*sides))
    groups = [grouping.views(map(side.get, keys, repeat(()))) for side in sides]
    return zip(keys, zip(*groups, strict=True), strict=True)
