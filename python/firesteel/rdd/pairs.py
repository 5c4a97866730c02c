"""Transformations that bring equal keys together."""

import copy
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from firesteel.rdd import blocks, joins, routing, sorting, steps, tables
from firesteel.rdd.aggregations import Aggregation, Combining, Distinct, Grouping, Reducing
from firesteel.rdd.base import Basics
from firesteel.rdd.hashing import Partitioner, portable_hash
from firesteel.rdd.lineage import Narrow, Plan, Shuffled, Zipped
from firesteel.rdd.sorting import Sort
from firesteel.rdd.steps import ForEach, Whole
from firesteel.rdd.transformations import Function, Transformations, shared_partitioner

if TYPE_CHECKING:
    from firesteel.rdd.api import RDD

Merge = Callable[[Any, Any], Any]

_SAMPLES_PER_RANGE = 20
_MOST_UNFILTERED_SAMPLES = 200_000


class PairTransformations(Transformations):
    def _reducers(self, wanted: int | None, inputs: Callable[[], int] | None = None) -> int:
        """The number of partitions after a shuffle. `inputs` counts those before it."""
        if wanted is None:
            if self.ctx._conf.contains("spark.default.parallelism"):
                return self.ctx.defaultParallelism
            return (inputs or self.getNumPartitions)()
        if operator.index(wanted) < 1:
            raise ValueError(f"The number of partitions must be positive, not {wanted}.")
        return operator.index(wanted)

    def _shuffle(self, operation: str, partitioner: Partitioner, route: Callable[..., Iterable[Any]]) -> Plan:
        return Shuffled(Narrow(self._plan, operation, Whole(partial(route, partitioner))), partitioner.numPartitions)

    def partitionBy(self, numPartitions: int | None, partitionFunc: Function = portable_hash) -> "RDD[Any]":
        partitioner = Partitioner(self._reducers(numPartitions), partitionFunc)
        if self.partitioner == partitioner:
            return self  # type: ignore[return-value]
        routed = Narrow(self._plan, "partitionBy", Whole(partial(routing.route_exact_pairs, partitioner)))
        return self._with(Shuffled(routed, partitioner.numPartitions, blocks.read_elements), partitioner)

    # Aggregating.

    def _aggregate(self, operation: str, aggregation: Aggregation, count: int | None, place: Function) -> "RDD[Any]":
        partitioner = Partitioner(self._reducers(count), place)
        if self.partitioner == partitioner:
            return self._then(operation, Whole(partial(tables.aggregate_in_place, aggregation)), keeps_partitioner=True)
        shuffled = self._shuffle(operation, partitioner, partial(tables.aggregate_and_route, aggregation))
        return self._with(
            Narrow(shuffled, operation, Whole(partial(tables.aggregate_shuffled, aggregation))), partitioner
        )

    def reduceByKey(
        self, func: Merge, numPartitions: int | None = None, partitionFunc: Function = portable_hash
    ) -> "RDD[Any]":
        return self._aggregate("reduceByKey", Reducing(func), numPartitions, partitionFunc)

    def combineByKey(
        self,
        createCombiner: Function,
        mergeValue: Merge,
        mergeCombiners: Merge,
        numPartitions: int | None = None,
        partitionFunc: Function = portable_hash,
    ) -> "RDD[Any]":
        combining = Combining(mergeCombiners, createCombiner, mergeValue)
        return self._aggregate("combineByKey", combining, numPartitions, partitionFunc)

    def aggregateByKey(
        self,
        zeroValue: Any,
        seqFunc: Merge,
        combFunc: Merge,
        numPartitions: int | None = None,
        partitionFunc: Function = portable_hash,
    ) -> "RDD[Any]":
        is_immutable = copy.deepcopy(zeroValue) is zeroValue
        start = partial(seqFunc, zeroValue) if is_immutable else lambda one: seqFunc(copy.deepcopy(zeroValue), one)
        return self._aggregate("aggregateByKey", Combining(combFunc, start, seqFunc), numPartitions, partitionFunc)

    def foldByKey(
        self, zeroValue: Any, func: Merge, numPartitions: int | None = None, partitionFunc: Function = portable_hash
    ) -> "RDD[Any]":
        return self.aggregateByKey(zeroValue, func, func, numPartitions, partitionFunc)

    def groupByKey(self, numPartitions: int | None = None, partitionFunc: Function = portable_hash) -> "RDD[Any]":
        return self._aggregate("groupByKey", Grouping(), numPartitions, partitionFunc)

    def groupBy(
        self, f: Function, numPartitions: int | None = None, partitionFunc: Function = portable_hash
    ) -> "RDD[Any]":
        return self.keyBy(f).groupByKey(numPartitions, partitionFunc)

    def distinct(self, numPartitions: int | None = None) -> "RDD[Any]":
        # Whole elements are the keys here, so a partitioner of pairs says nothing about them, before or after.
        result = self._with(self._plan)._aggregate("distinct", Distinct(), numPartitions, portable_hash)
        result.partitioner = None
        return result

    # Joining.

    def _meet(
        self, operation: str, meeting: joins.Meeting, others: Sequence["RDD[Any]"], count: int | None
    ) -> "RDD[Any]":
        """A side that is partitioned as the result will be is not shuffled."""
        sides: list[PairTransformations] = [self, *others]
        shared = shared_partitioner(sides)
        count = self._reducers(
            count, lambda: shared.numPartitions if shared else sum(map(Basics.getNumPartitions, sides))
        )
        partitioner = shared if shared and shared.numPartitions == count else Partitioner(count, portable_hash)
        placements = [side.partitioner for side in sides]
        moves = [own is None or own != partitioner or (own.is_only_claimed and not shared) for own in placements]
        plans = [
            side._shuffle(operation, partitioner, routing.route) if must_move else side._plan
            for side, must_move in zip(sides, moves, strict=True)
        ]
        return self._with(Zipped(operation, plans, partial(joins.meet, meeting, moves)), partitioner)

    def join(self, other: "RDD[Any]", numPartitions: int | None = None) -> "RDD[Any]":
        return self._meet("join", joins.inner, [other], numPartitions)

    def leftOuterJoin(self, other: "RDD[Any]", numPartitions: int | None = None) -> "RDD[Any]":
        return self._meet("leftOuterJoin", joins.left_outer, [other], numPartitions)

    def rightOuterJoin(self, other: "RDD[Any]", numPartitions: int | None = None) -> "RDD[Any]":
        return self._meet("rightOuterJoin", joins.right_outer, [other], numPartitions)

    def fullOuterJoin(self, other: "RDD[Any]", numPartitions: int | None = None) -> "RDD[Any]":
        return self._meet("fullOuterJoin", joins.full_outer, [other], numPartitions)

    def cogroup(self, other: "RDD[Any]", numPartitions: int | None = None) -> "RDD[Any]":
        return self._meet("cogroup", joins.cogroup, [other], numPartitions)

    def groupWith(self, other: "RDD[Any]", *others: "RDD[Any]") -> "RDD[Any]":
        return self._meet("groupWith", joins.cogroup, [other, *others], None)

    def subtractByKey(self, other: "RDD[Any]", numPartitions: int | None = None) -> "RDD[Any]":
        return self._meet("subtractByKey", joins.only_left, [other], numPartitions)

    def subtract(self, other: "RDD[Any]", numPartitions: int | None = None) -> "RDD[Any]":
        return self._as_keys()._meet("subtract", joins.only_left, [other._as_keys()], numPartitions).keys()

    def intersection(self, other: "RDD[Any]") -> "RDD[Any]":
        return self._with(self._as_keys()._meet("intersection", joins.common_keys, [other._as_keys()], None)._plan)

    def _as_keys(self) -> "RDD[Any]":
        return self._then("map", ForEach(steps.with_value, None))

    # Sorting.

    def repartitionAndSortWithinPartitions(
        self,
        numPartitions: int | None = None,
        partitionFunc: Function = portable_hash,
        ascending: bool = True,
        keyfunc: Function | None = None,
    ) -> "RDD[Any]":
        partitioned = self.partitionBy(numPartitions, partitionFunc)
        sort = Sort(keyfunc, ascending, keeps_keys=True)
        return partitioned._then("repartitionAndSortWithinPartitions", Whole(sort.of_elements), keeps_partitioner=True)

    def sortByKey(
        self, ascending: bool | None = True, numPartitions: int | None = None, keyfunc: Function | None = None
    ) -> "RDD[Any]":
        sort = Sort(keyfunc, bool(ascending), keeps_keys=True)
        key_of = blocks.first if keyfunc is None else lambda pair: keyfunc(pair[0])
        return self._sort("sortByKey", self, sort, key_of, numPartitions)

    def sortBy(self, keyfunc: Function, ascending: bool = True, numPartitions: int | None = None) -> "RDD[Any]":
        sort = Sort(None, ascending, keeps_keys=False)
        return self._with(self._sort("sortBy", self.keyBy(keyfunc), sort, keyfunc, numPartitions)._plan)

    def _sort(
        self, operation: str, pairs: "PairTransformations", sort: Sort, key_of: Function, wanted: int | None
    ) -> "RDD[Any]":
        """`key_of` gives what an element of this RDD is ordered by."""
        count = self._reducers(wanted)
        if count == 1:
            whole = pairs.coalesce(1) if self.getNumPartitions() > 1 else pairs
            return whole._then(operation, Whole(sort.of_elements), keeps_partitioner=True)
        keys = self._sample_keys(operation, key_of, count * _SAMPLES_PER_RANGE)
        if keys is None:
            return self  # type: ignore[return-value]
        bounds = [keys[len(keys) * upper // count] for upper in range(1, count)] if keys else []
        partitioner = Partitioner(count, sorting.range_finder(bounds, sort.keyfunc, sort.ascending))
        shuffled = pairs._shuffle(operation, partitioner, routing.route)
        return self._with(Narrow(shuffled, operation, Whole(sort.of_shuffled)), partitioner)

    def _sample_keys(self, operation: str, key_of: Function, wanted: int) -> list[Any] | None:
        """About `wanted` keys, in order. None if there are no elements."""
        # Until the total is known, each partition has to give that many.
        is_wide = wanted * self.getNumPartitions() > _MOST_UNFILTERED_SAMPLES
        least_total = max(self._with(self._plan).count(), 1) if is_wide else 1
        drawn = self._then(operation, partial(sorting.draw_keys, key_of, wanted, least_total)).collect()
        total = sum(size for size, _ in drawn)
        return sorted(key for _, draws in drawn for draw, key in draws if draw < wanted / total) if total else None
