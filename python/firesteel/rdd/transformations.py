"""Transformations that need no keys."""

import dataclasses
import itertools
import random
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from pyspark.rddsampler import RDDRangeSampler, RDDSampler, RDDStratifiedSampler

from firesteel.rdd import blocks, lineage, programs, routing, steps
from firesteel.rdd.base import Basics
from firesteel.rdd.hashing import Partitioner
from firesteel.rdd.steps import ForEach, Step, Whole

if TYPE_CHECKING:
    from firesteel.rdd.api import RDD

Function = Callable[[Any], Any]


def shared_partitioner(rdds: Sequence[Basics]) -> Partitioner | None:
    """The one that all have. Those without partitions do not count."""
    if not any(rdd.partitioner for rdd in rdds):
        return None
    first, *others = [rdd.partitioner for rdd in rdds if rdd.getNumPartitions()] or [None]
    return first if all(other == first for other in others) else None


def unite(rdds: Sequence[Basics]) -> "RDD[Any]":
    """RDDs that are partitioned alike stay so."""
    if partitioner := shared_partitioner(rdds):
        plans = [rdd._plan for rdd in rdds if rdd.getNumPartitions()]
        return rdds[0]._with(lineage.Zipped("union", plans, itertools.chain), partitioner)
    return rdds[0]._with(lineage.Union([rdd._plan for rdd in rdds]))


class Transformations(Basics):
    def _then_claiming(self, operation: str, step: Step, keeps_partitioner: bool) -> "RDD[Any]":
        result = self._then(operation, step)
        if keeps_partitioner and self.partitioner:
            result.partitioner = dataclasses.replace(self.partitioner, is_only_claimed=True)
        return result

    def map(self, f: Function, preservesPartitioning: bool = False) -> "RDD[Any]":
        return self._then_claiming("map", ForEach(map, f), preservesPartitioning)

    def flatMap(self, f: Function, preservesPartitioning: bool = False) -> "RDD[Any]":
        return self._then_claiming("flatMap", ForEach(steps.flat_map, f), preservesPartitioning)

    def filter(self, f: Function) -> "RDD[Any]":
        return self._then("filter", ForEach(filter, f), keeps_partitioner=True)

    def mapValues(self, f: Function) -> "RDD[Any]":
        return self._then("mapValues", ForEach(steps.map_values, f), keeps_partitioner=True)

    def flatMapValues(self, f: Function) -> "RDD[Any]":
        return self._then("flatMapValues", ForEach(steps.flat_map_values, f), keeps_partitioner=True)

    def keyBy(self, f: Function) -> "RDD[Any]":
        return self._then("keyBy", ForEach(steps.key_by, f))

    def keys(self) -> "RDD[Any]":
        return self._then("keys", ForEach(map, blocks.first))

    def values(self) -> "RDD[Any]":
        return self._then("values", ForEach(map, blocks.second))

    def mapPartitions(self, f: Function, preservesPartitioning: bool = False) -> "RDD[Any]":
        return self._then_claiming("mapPartitions", Whole(f), preservesPartitioning)

    def mapPartitionsWithIndex(self, f: Step, preservesPartitioning: bool = False) -> "RDD[Any]":
        return self._then_claiming("mapPartitionsWithIndex", f, preservesPartitioning)

    def mapPartitionsWithSplit(self, f: Step, preservesPartitioning: bool = False) -> "RDD[Any]":
        warnings.warn("mapPartitionsWithSplit is the old name of mapPartitionsWithIndex.", FutureWarning, stacklevel=2)
        return self.mapPartitionsWithIndex(f, preservesPartitioning)

    def glom(self) -> "RDD[Any]":
        return self._then_whole("glom", lambda elements: iter([list(elements)]))

    def pipe(self, command: str, env: dict[str, str] | None = None, checkCode: bool = False) -> "RDD[str]":
        from firesteel.rdd import piping

        return self._then_whole("pipe", partial(piping.pipe, command, env or {}, checkCode))

    # Samples. With a seed, they are Spark's.

    def sample(self, withReplacement: bool, fraction: float, seed: int | None = None) -> "RDD[Any]":
        _check_shares("The fraction", [fraction])
        return self._then("sample", RDDSampler(withReplacement, fraction, seed).func, keeps_partitioner=True)

    def sampleByKey(self, withReplacement: bool, fractions: Mapping[Any, float], seed: int | None = None) -> "RDD[Any]":
        _check_shares("A fraction", fractions.values())
        sampler = RDDStratifiedSampler(withReplacement, fractions, seed)
        return self._then("sampleByKey", sampler.func, keeps_partitioner=True)

    def randomSplit(self, weights: Sequence[float], seed: int | None = None) -> list["RDD[Any]"]:
        _check_shares("A weight", weights)
        total = float(sum(weights))
        if not total > 0:
            raise ValueError("At least one weight must be positive.")
        shared_seed = random.getrandbits(32) if seed is None else seed
        edges = itertools.accumulate((weight / total for weight in weights), initial=0.0)
        samplers = [RDDRangeSampler(low, high, shared_seed) for low, high in itertools.pairwise(edges)]
        return [self._then("randomSplit", sampler.func, keeps_partitioner=True) for sampler in samplers]

    # Partitions.

    def union(self, other: "RDD[Any]") -> "RDD[Any]":
        return unite([self, other])

    def __add__(self, other: "RDD[Any]") -> "RDD[Any]":
        return self.union(other) if isinstance(other, Basics) else NotImplemented

    def cartesian(self, other: "RDD[Any]") -> "RDD[Any]":
        return self._with(lineage.Cartesian("cartesian", [self._plan, other._plan]))

    def coalesce(self, numPartitions: int, shuffle: bool = False) -> "RDD[Any]":
        if not numPartitions > 0:
            raise ValueError(f"The number of partitions must be positive, not {numPartitions}.")
        if not shuffle:
            return self._with(lineage.Coalesced(self._plan, numPartitions))
        dealt = lineage.Narrow(self._plan, "repartition", partial(routing.deal, numPartitions))
        return self._with(lineage.Shuffled(dealt, numPartitions, blocks.read_elements))

    def repartition(self, numPartitions: int) -> "RDD[Any]":
        return self.coalesce(numPartitions, shuffle=True)

    def zip(self, other: "RDD[Any]") -> "RDD[Any]":
        counts = self.getNumPartitions(), other.getNumPartitions()
        if counts[0] != counts[1]:
            raise ValueError(f"RDDs can be zipped only if they have the same number of partitions, not {counts}.")
        return self._with(lineage.Zipped("zip", [self._plan, other._plan], programs.zip_evenly))

    def zipWithIndex(self) -> "RDD[Any]":
        counted = self._then_whole("zipWithIndex", lambda elements: [steps.count(elements)])
        starts = list(itertools.accumulate(counted.collect() if self.getNumPartitions() > 1 else [], initial=0))
        return self._then("zipWithIndex", lambda split, elements: zip(elements, itertools.count(starts[split])))

    def zipWithUniqueId(self) -> "RDD[Any]":
        stride = self.getNumPartitions()
        return self._then("zipWithUniqueId", lambda split, elements: zip(elements, itertools.count(split, stride)))


def _check_shares(what: str, shares: Iterable[float]) -> None:
    for share in shares:
        if not share >= 0:
            raise ValueError(f"{what} must be nonnegative, not {share}.")
