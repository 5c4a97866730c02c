"""Actions on numbers, and estimates."""

import bisect
import functools
import heapq
import itertools
import math
import operator
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from firesteel.rdd.actions import Actions
from firesteel.rdd.hashing import portable_hash

_LEAST_RELATIVE_ERROR = 0.000017
_EVEN_TOLERANCE = 1e-10
_HASH_BITS = 64


class BoundedFloat(float):
    confidence: float
    low: float
    high: float

    def __new__(cls, mean: float, confidence: float, low: float, high: float) -> "BoundedFloat":
        number = super().__new__(cls, mean)
        number.confidence, number.low, number.high = confidence, low, high
        return number


class Statistics(Actions):
    def sum(self) -> Any:
        return functools.reduce(operator.add, self._each_partition("sum", sum), 0)

    def stats(self) -> Any:
        from pyspark.statcounter import StatCounter  # It imports NumPy.

        return functools.reduce(StatCounter.mergeStats, self._each_partition("stats", _statistics), StatCounter())

    def mean(self) -> Any:
        return self.stats().mean()

    def variance(self) -> Any:
        return self.stats().variance()

    def stdev(self) -> Any:
        return self.stats().stdev()

    def sampleVariance(self) -> Any:
        return self.stats().sampleVariance()

    def sampleStdev(self) -> Any:
        return self.stats().sampleStdev()

    def histogram(self, buckets: int | Sequence[Any]) -> tuple[Sequence[Any], list[int]]:
        """A bucket holds its lower edge, and the last its upper edge too. None and NaN are in no bucket."""
        present = self.filter(_is_present)
        if isinstance(buckets, int):
            if buckets < 1:
                raise ValueError(f"There must be at least one bucket, not {buckets}.")
            extremes = present._each_filled_partition("histogram", _extremes)
            low, high = _extremes(itertools.chain.from_iterable(extremes))
            if buckets == 1 or low == high:
                return [low, high], [present.count()]
            width = _even_width(low, high, buckets)
            edges: Sequence[Any] = [*(index * width + low for index in range(buckets)), high]
        else:
            edges, width = buckets, _checked_width(buckets)
        counts = present._each_partition("histogram", partial(_count_buckets, edges, width))
        return edges, list(map(sum, zip([0] * (len(edges) - 1), *counts, strict=True)))

    # These three run to the end whatever the timeout, so they are exact.

    def countApprox(self, timeout: int, confidence: float = 0.95) -> int:
        return self.count()

    def sumApprox(self, timeout: int, confidence: float = 0.95) -> BoundedFloat:
        return _exactly(self.sum())

    def meanApprox(self, timeout: int, confidence: float = 0.95) -> BoundedFloat:
        return _exactly(self.map(float).mean())

    def countApproxDistinct(self, relativeSD: float = 0.05) -> int:
        """The k smallest of n distinct hashes fill about k / n of their range. Below k, the count is exact."""
        if relativeSD < _LEAST_RELATIVE_ERROR:
            raise ValueError(f"relativeSD must be at least {_LEAST_RELATIVE_ERROR:f}.")
        kept = math.ceil((4 / relativeSD) ** 2) + 2
        sketches = self._each_partition("countApproxDistinct", partial(_sketch, kept))
        smallest = heapq.nsmallest(kept, set().union(*sketches))
        if len(smallest) < kept:
            return len(smallest)
        return int((kept - 1) * 2**_HASH_BITS / (smallest[-1] + 2 ** (_HASH_BITS - 1)))


def _exactly(value: float) -> BoundedFloat:
    return BoundedFloat(value, 1.0, float(value), float(value))


def _statistics(elements: Iterable[Any]) -> Any:
    """StatCounter's own sums, without its two calls of NumPy for each plain number."""
    from pyspark.statcounter import StatCounter

    counter, rest = StatCounter(), iter(elements)
    while batch := list(itertools.islice(rest, 256)):
        if set(map(type, batch)) <= {int, float} and not math.isnan(sum(batch)):
            count, mean, squares = counter.n, counter.mu, counter.m2
            for value in batch:
                step = value - mean
                count += 1
                mean += step / count
                squares += step * (value - mean)
            counter.merge(min(batch)).merge(max(batch))  # For the extremes alone.
            counter.n, counter.mu, counter.m2 = count, mean, squares
        else:
            for value in batch:
                counter.merge(value)
    return counter


def _sketch(kept: int, elements: Iterable[Any]) -> list[int]:
    hashes = map(hash, zip(map(portable_hash, elements)))  # A tuple's hash spreads even consecutive numbers.
    smallest: list[int] = []
    while batch := set(itertools.islice(hashes, 16 * kept)):
        smallest = sorted(batch.union(smallest))[:kept]
    return smallest


def _is_present(value: Any) -> bool:
    return value is not None and not (isinstance(value, float) and math.isnan(value))


def _extremes(elements: Iterable[Any]) -> tuple[Any, Any]:
    rest = iter(elements)
    low = high = next(rest)
    for value in rest:
        if value < low:
            low = value
        elif value > high:
            high = value
    return low, high


def _even_width(low: Any, high: Any, buckets: int) -> Any:
    """It is an int if it is whole."""
    try:
        width = (high - low) / buckets
    except TypeError:
        raise TypeError("Only numbers can be split into even buckets. Pass a list of edges.") from None
    if math.isinf(width):
        raise ValueError("An infinite range cannot be split into even buckets.")
    return int(width) if int(width) * buckets == high - low else width


def _checked_width(edges: Sequence[Any]) -> Any:
    """None unless the edges are evenly spaced."""
    if not isinstance(edges, list | tuple):
        raise TypeError("buckets must be an int, or a list or tuple of edges.")
    if (
        len(edges) < 2
        or not all(map(_is_present, edges))
        or any(itertools.starmap(operator.ge, itertools.pairwise(edges)))
    ):
        raise ValueError("buckets must be two or more edges in rising order, without None, NaN or repeats.")
    try:
        widths = [upper - lower for lower, upper in itertools.pairwise(edges)]
        is_even = max(widths) - min(widths) < _EVEN_TOLERANCE
    except TypeError:
        return None
    return (edges[-1] - edges[0]) / len(widths) if is_even else None


def _count_buckets(edges: Sequence[Any], width: Any, elements: Iterable[Any]) -> list[int]:
    low, high, last = edges[0], edges[-1], len(edges) - 2
    counts = [0] * (last + 1)
    for value in elements:
        if low <= value <= high:
            index = bisect.bisect_right(edges, value) - 1 if width is None else int((value - low) / width)
            counts[min(index, last)] += 1
    return counts
