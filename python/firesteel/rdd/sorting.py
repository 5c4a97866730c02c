"""Sorting in a worker: the sample that chooses the ranges, and a stable sort that spills."""

import functools
import heapq
import itertools
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pyspark.rddsampler import RDDSamplerBase

from firesteel.rdd import memory
from firesteel.rdd.blocks import Block, Columns, decode_columns, first, second
from firesteel.rdd.memory import Extents, Meter, Spool

_SAMPLE_SEED = 1

Draws = list[tuple[float, Any]]


def draw_keys(
    key_of: Callable[[Any], Any], wanted: int, least_total: int, split: int, elements: Iterable[Any]
) -> list[tuple[int, Draws]]:
    """Counts and samples in one pass. Gives each key whose random draw may be below `wanted` / the RDD's size."""
    sampler = RDDSamplerBase(False, _SAMPLE_SEED)
    sampler.initRandomGenerator(split)
    draws = itertools.starmap(sampler._random.random, itertools.repeat(()))  # type: ignore[union-attr]
    rest, seen, asked = iter(elements), 0, 0
    kept: Draws = []
    while seen == asked:
        step, counter = max(seen, wanted), itertools.count()
        cutoff = wanted / max(seen, least_total)
        numbered = zip(itertools.islice(rest, step), draws, counter, strict=False)
        kept += [(draw, key_of(element)) for element, draw, _ in numbered if draw < cutoff]
        seen, asked = seen + next(counter), asked + step
    return [(seen, [entry for entry in kept if entry[0] < wanted / max(seen, least_total)])]


def range_finder(bounds: Sequence[Any], keyfunc: Callable[[Any], Any] | None, ascending: bool) -> Callable[[Any], int]:
    find = functools.partial(bisect_left, bounds)
    if ascending:
        return find if keyfunc is None else lambda key: find(keyfunc(key))
    last = len(bounds)
    return (lambda key: last - find(key)) if keyfunc is None else lambda key: last - find(keyfunc(key))


@dataclass(frozen=True)
class Sort:
    """Sorts pairs by `keyfunc` of their keys."""

    keyfunc: Callable[[Any], Any] | None
    ascending: bool
    keeps_keys: bool

    def of_elements(self, elements: Iterable[Any]) -> Iterator[Any]:
        pieces = map(list, Meter().slices(elements))
        return self._sort((map(first, pairs), pairs if self.keeps_keys else map(second, pairs)) for pairs in pieces)

    def of_shuffled(self, source: Iterable[Block]) -> Iterator[Any]:
        columns = map(decode_columns, source)
        loads = map(_with_whole_pairs, columns) if self.keeps_keys else columns
        return self._sort(loads if self.keyfunc else memory.unscanned(loads))

    def _sort(self, loads: Iterable[Columns]) -> Iterator[Any]:
        keys: list[Any] = []
        items: list[Any] = []
        meter, spool = Meter(), None
        runs: list[Extents] = []
        for more_keys, more_items in loads:
            keys += more_keys if self.keyfunc is None else [self.keyfunc(key) for key in more_keys]
            items += more_items
            if meter.is_short():
                spool = spool or Spool()
                runs.append(spool.write_elements(self._sorted_pairs(keys, items)))
                keys, items = [], []
                meter.note_freed()
        if spool is None:
            # list.sort asks for each item's key once, in order; so no pair is made for the purpose.
            items.sort(key=functools.partial(next, iter(keys)), reverse=not self.ascending)
            return iter(items)
        streams = [*map(spool.read_elements, runs), self._sorted_pairs(keys, items)]
        return map(second, heapq.merge(*streams, key=first, reverse=not self.ascending))

    def _sorted_pairs(self, keys: list[Any], items: list[Any]) -> Iterator[Any]:
        order = sorted(range(len(keys)), key=keys.__getitem__, reverse=not self.ascending)
        return zip(map(keys.__getitem__, order), map(items.__getitem__, order), strict=True)


def _with_whole_pairs(columns: Columns) -> Columns:
    keys = list(columns[0])
    return keys, zip(keys, columns[1], strict=False)
