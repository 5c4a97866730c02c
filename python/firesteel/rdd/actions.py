"""Actions that bring elements, or something made of them, to the driver."""

import functools
import heapq
import itertools
import math
import random
import sys
import warnings
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from firesteel.rdd import jobs, steps
from firesteel.rdd.aggregations import Reducing
from firesteel.rdd.pairs import Merge, PairTransformations
from firesteel.rdd.transformations import Function

_TAKE_GROWTH = 4


class Actions(PairTransformations):
    def _each_partition(self, operation: str, summarize: Function) -> list[Any]:
        return self._then_whole(operation, partial(_summary, summarize)).collect()

    def _each_filled_partition(self, operation: str, summarize: Function) -> list[Any]:
        summaries = self._then_whole(operation, partial(_summary_unless_empty, summarize)).collect()
        if not summaries:
            raise ValueError(f"{operation}() needs at least one element, and this is an empty RDD.")
        return summaries

    def collect(self) -> list[Any]:
        return jobs.collect(self._plan)

    def collectWithJobGroup(self, groupId: str, description: str, interruptOnCancel: bool = False) -> list[Any]:
        warnings.warn("Call sc.setJobGroup() and then collect() instead.", FutureWarning, stacklevel=2)
        self.ctx.setJobGroup(groupId, description, interruptOnCancel)
        return self.collect()

    def collectAsMap(self) -> dict[Any, Any]:
        return dict(self.collect())

    def toLocalIterator(self, prefetchPartitions: bool = False) -> Iterator[Any]:
        """Holds one partition at a time."""
        self._plan.freeze()
        return itertools.chain.from_iterable(
            jobs.collect(self._plan, [split]) for split in range(self.getNumPartitions())
        )

    def count(self) -> int:
        return sum(self._each_partition("count", steps.count))

    def foreach(self, f: Function) -> None:
        self.map(f)._each_partition("foreach", _exhaust)

    def foreachPartition(self, f: Function) -> None:
        self._each_partition("foreachPartition", partial(_visit, f))

    def lookup(self, key: Any) -> list[Any]:
        values = self.filter(lambda pair: pair[0] == key).values()
        if self.partitioner is None:
            return values.collect()
        # A worker finds the partition, since this process may hash strings with another seed.
        return jobs.collect(values._plan, self.ctx.parallelize([key], 1).map(self.partitioner).collect())

    # The first elements.

    def take(self, num: int) -> list[Any]:
        taken: list[Any] = []
        scanned = 0
        while len(taken) < num and scanned < self.getNumPartitions():
            width = _next_width(scanned, len(taken), num)
            heads = self._then_whole("take", partial(_head, num - len(taken)))
            taken += jobs.collect(heads._plan, list(range(scanned, min(scanned + width, self.getNumPartitions()))))
            scanned += width
        return taken[:num]

    def first(self) -> Any:
        if taken := self.take(1):
            return taken[0]
        raise ValueError("There is no first element: the RDD is empty.")

    def isEmpty(self) -> bool:
        return not self.take(1)

    def top(self, num: int, key: Function | None = None) -> list[Any]:
        largest = partial(heapq.nlargest, num, key=key)
        return largest(self._then_whole("top", largest).collect())

    def takeOrdered(self, num: int, key: Function | None = None) -> list[Any]:
        if num < 0:
            raise ValueError(f"The number of elements cannot be negative, as {num} is.")
        smallest = partial(heapq.nsmallest, num, key=key)
        return smallest(self._then_whole("takeOrdered", smallest).collect()) if num else []

    def takeSample(self, withReplacement: bool, num: int, seed: int | None = None) -> list[Any]:
        if not 0 <= num <= sys.maxsize - int(10 * math.sqrt(sys.maxsize)):
            raise ValueError(f"A sample cannot have {num} elements.")
        total = self.count() if num else 0
        if not total:
            return []
        chance = random.Random(seed)
        if num >= total and not withReplacement:
            drawn = self.collect()
        else:
            fraction = _ample_fraction(num, total, withReplacement)
            while len(drawn := self.sample(withReplacement, fraction, seed).collect()) < num:
                seed = chance.randint(0, sys.maxsize)
        chance.shuffle(drawn)
        return drawn[:num]

    # Reducing. The partitions' results are combined in order.

    def reduce(self, f: Merge) -> Any:
        return functools.reduce(f, self._each_filled_partition("reduce", partial(functools.reduce, f)))

    def fold(self, zeroValue: Any, op: Merge) -> Any:
        return self.aggregate(zeroValue, op, op)

    def aggregate(self, zeroValue: Any, seqOp: Merge, combOp: Merge) -> Any:
        return _fold(combOp, zeroValue, self._each_partition("aggregate", partial(_fold, seqOp, zeroValue)))

    def treeReduce(self, f: Merge, depth: int = 2) -> Any:
        partials = self._then_whole("treeReduce", partial(_summary_unless_empty, partial(functools.reduce, f)))
        return partials._narrowed(f, depth).reduce(f)

    def treeAggregate(self, zeroValue: Any, seqOp: Merge, combOp: Merge, depth: int = 2) -> Any:
        partials = self._then_whole("treeAggregate", partial(_summary, partial(_fold, seqOp, zeroValue)))
        narrowed = partials._narrowed(combOp, depth)
        return narrowed.reduce(combOp) if self.getNumPartitions() else zeroValue

    def _narrowed(self, combine: Merge, depth: int) -> "Actions":
        """Merges partitions in rounds, for as long as a round saves more than it costs."""
        if depth < 1:
            raise ValueError(f"The depth must be at least 1, not {depth}.")
        level, width = self, float(self.getNumPartitions())
        fan_in = max(math.ceil(width ** (1 / depth)), 2)
        while width > fan_in + width / fan_in:
            width /= fan_in
            level = level.mapPartitionsWithIndex(partial(_keyed_by_split, int(width)))
            level = level.reduceByKey(combine, int(width)).values()
        return level

    def max(self, key: Function | None = None) -> Any:
        return max(self._each_filled_partition("max", partial(max, key=key)), key=key)

    def min(self, key: Function | None = None) -> Any:
        return min(self._each_filled_partition("min", partial(min, key=key)), key=key)

    def countByValue(self) -> defaultdict[Any, int]:
        total: Counter[Any] = Counter()
        for counts in self._each_partition("countByValue", _tally):
            total.update(counts)
        return defaultdict(int, total)

    def countByKey(self) -> defaultdict[Any, int]:
        return self.keys().countByValue()

    def reduceByKeyLocally(self, func: Merge) -> dict[Any, Any]:
        reduced = partial(_reduced_table, func)
        return reduced(
            itertools.chain.from_iterable(map(dict.items, self._each_partition("reduceByKeyLocally", reduced)))
        )


def _summary(summarize: Function, elements: Iterable[Any]) -> list[Any]:
    return [summarize(elements)]


def _summary_unless_empty(summarize: Function, elements: Iterable[Any]) -> list[Any]:
    rest = iter(elements)
    head = list(itertools.islice(rest, 1))
    return [summarize(itertools.chain(head, rest))] if head else []


def _fold(function: Merge, zero: Any, elements: Iterable[Any]) -> Any:
    return functools.reduce(function, elements, zero)


def _head(count: int, elements: Iterable[Any]) -> Iterator[Any]:
    return itertools.islice(elements, min(math.ceil(count), sys.maxsize))


def _exhaust(elements: Iterable[Any]) -> None:
    deque(elements, maxlen=0)


def _visit(function: Callable[[Any], Any], elements: Iterable[Any]) -> None:
    """A generator function does its work only when it is read."""
    if isinstance(returned := function(elements), Iterable):
        _exhaust(returned)


def _tally(elements: Iterable[Any]) -> Counter[Any]:
    return Counter(iter(elements))


def _reduced_table(function: Merge, pairs: Iterable[Any]) -> dict[Any, Any]:
    table: dict[Any, Any] = {}
    Reducing(function).add(table, pairs)
    return table


def _keyed_by_split(count: int, split: int, elements: Iterable[Any]) -> Iterator[Any]:
    return zip(itertools.repeat(split % count), elements)


def _next_width(scanned: int, found: int, wanted: int) -> int:
    """How many more partitions take() tries: one at first, then half as many again as seem needed."""
    most = max(scanned * _TAKE_GROWTH, 1)
    return min(max(int(1.5 * wanted * scanned / found) - scanned, 1), most) if found else most


def _ample_fraction(wanted: int, total: int, with_replacement: bool) -> float:
    """Gives at least `wanted` elements 9,999 times in 10,000. The margins are Spark's, as seeded samples must be."""
    share = wanted / total
    if with_replacement:
        return share + (9 if wanted < 12 else 5) * math.sqrt(share / total)
    margin = -math.log(0.00005) / total
    return min(1.0, share + margin + math.sqrt(margin * margin + 2 * margin * share))
