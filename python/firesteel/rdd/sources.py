"""The part of SparkContext that makes and runs RDDs."""

import enum
import itertools
import os
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from pyspark.conf import SparkConf

from firesteel.errors import needs_hadoop
from firesteel.rdd import blocks, jobs, lineage, text, transformations
from firesteel.rdd.api import RDD
from firesteel.rdd.hashing import Partitioner
from firesteel.rdd.lineage import Plan, Site
from firesteel.rdd.nodes import Definition
from firesteel.rdd.programs import Decode
from firesteel.rdd.transformations import Function

if TYPE_CHECKING:
    from firesteel.context import SparkContext

_LARGEST_BATCH = 1024


class _Reading(enum.IntEnum):
    """FileReading in src/rdd/rdd_files.h."""

    LINES = 0
    WHOLE_TEXT = 1
    WHOLE_BINARY = 2
    SPLIT_BYTES = 3


class RddSources:
    _site: Site
    _conf: SparkConf
    _cores: int
    _batch_size: int

    hadoopFile = needs_hadoop("hadoopFile")
    hadoopRDD = needs_hadoop("hadoopRDD")
    newAPIHadoopFile = needs_hadoop("newAPIHadoopFile")
    newAPIHadoopRDD = needs_hadoop("newAPIHadoopRDD")

    @property
    def defaultParallelism(self) -> int:
        return int(self._conf.get("spark.default.parallelism") or self._cores)

    @property
    def defaultMinPartitions(self) -> int:
        return min(self.defaultParallelism, 2)

    def _rdd(self, plan: Plan, partitioner: Partitioner | None = None) -> RDD[Any]:
        return RDD(plan, cast("SparkContext", self), partitioner)

    def emptyRDD(self) -> RDD[Any]:
        return self._rdd(lineage.Empty(self._site, "emptyRDD", partitions=0))

    def range(self, start: int, end: int | None = None, step: int = 1, numSlices: int | None = None) -> RDD[int]:
        return self.parallelize(range(0, start, step) if end is None else range(start, end, step), numSlices)

    def parallelize(self, c: Iterable[Any], numSlices: int | None = None) -> RDD[Any]:
        count = self.defaultParallelism if numSlices is None else int(numSlices)
        if count < 1:
            raise ValueError(f"The number of partitions must be positive, not {count}.")
        if isinstance(c, range):
            empty = self._rdd(lineage.Empty(self._site, "parallelize", partitions=count))
            return empty._then("parallelize", partial(_share_of_range, c, count))
        elements = list(c)
        encode = partial(blocks.encode, dump=blocks.dump_anywhere)
        edges = _partition_edges(len(elements), count, self._batch_size or _LARGEST_BATCH)
        shares = [list(blocks.to_blocks(elements[begin:end], encode)) for begin, end in itertools.pairwise(edges)]
        fields = {"name": "parallelize", "blocks": list(map(len, shares))}
        definition = Definition("DefineBlocks", fields, list(itertools.chain.from_iterable(shares)))
        plan = lineage.Source(
            self._site, "ParallelCollectionRDD", "parallelize", lambda: definition, blocks.read_elements
        )
        plan.stored().node.define()  # So that this process keeps no second copy.
        return self._rdd(plan)

    def union(self, rdds: Sequence[RDD[Any]]) -> RDD[Any]:
        return transformations.unite(rdds)

    def runJob(
        self, rdd: RDD[Any], partitionFunc: Function, partitions: Iterable[int] | None = None, allowLocal: bool = False
    ) -> list[Any]:
        return jobs.collect(rdd.mapPartitions(partitionFunc)._plan, None if partitions is None else list(partitions))

    # Files. They are listed when their partitions are first needed.

    def textFile(self, name: str, minPartitions: int | None = None, use_unicode: bool = True) -> RDD[Any]:
        decode = partial(text.read_lines, self._to_text(name) if use_unicode else None)
        return self._files("textFile", name, _Reading.LINES, minPartitions, decode)

    def wholeTextFiles(self, path: str, minPartitions: int | None = None, use_unicode: bool = True) -> RDD[Any]:
        decode = partial(text.read_whole_files, use_unicode, self._to_text(path) if use_unicode else None)
        return self._files("wholeTextFiles", path, _Reading.WHOLE_TEXT, minPartitions, decode)

    def binaryFiles(self, path: str, minPartitions: int | None = None) -> RDD[Any]:
        decode = partial(text.read_whole_files, True, None)
        return self._files("binaryFiles", path, _Reading.WHOLE_BINARY, minPartitions, decode)

    def binaryRecords(self, path: str, recordLength: int) -> RDD[bytes]:
        if recordLength < 1:
            raise ValueError(f"The length of a record must be positive, not {recordLength}.")
        return self._splits("binaryRecords", path, 1, partial(text.read_records, recordLength))

    def pickleFile(self, name: str, minPartitions: int | None = None) -> RDD[Any]:
        from firesteel.rdd import sequence_files

        return self._splits("pickleFile", name, minPartitions, sequence_files.read_pickles)

    def sequenceFile(
        self,
        path: str,
        keyClass: str | None = None,
        valueClass: str | None = None,
        keyConverter: str | None = None,
        valueConverter: str | None = None,
        minSplits: int | None = None,
        batchSize: int = 0,
    ) -> RDD[Any]:
        """Each file names its own classes."""
        from firesteel.rdd import sequence_files

        if keyConverter or valueConverter:
            needs_hadoop("sequenceFile with a converter")()
        return self._splits("sequenceFile", path, minSplits, sequence_files.read)

    def _splits(self, operation: str, paths: str, least: int | None, parse: Decode) -> RDD[Any]:
        """`parse` stops reading at the end of its split, so it is a step: raw blocks are never cached or fetched."""
        return self._files(operation, paths, _Reading.SPLIT_BYTES, least, iter)._then_whole(operation, parse)

    def _files(self, operation: str, paths: str, reading: _Reading, least: int | None, decode: Decode) -> RDD[Any]:
        fields = {"paths": os.fspath(paths), "reading": reading, "min_partitions": least or self.defaultMinPartitions}
        plan = lineage.Source(self._site, "HadoopRDD", operation, lambda: Definition("DefineFiles", fields), decode)
        return self._rdd(plan).setName(os.fspath(paths))

    def _to_text(self, paths: str) -> text.ToText:
        is_lenient = self._conf.get("spark.firesteel.fileDefaults") == "spark"
        return partial(text.to_text, "replace" if is_lenient else "strict", os.fspath(paths))

    def _configured_codec(self) -> str | None:
        """The class that Hadoop's settings choose for output, under their new or their old names."""

        def setting(*names: str) -> str | None:
            return next(filter(None, (self._conf.get(f"spark.hadoop.{name}") for name in names)), None)

        if (setting("mapreduce.output.fileoutputformat.compress", "mapred.output.compress") or "").lower() != "true":
            return None
        codec = setting("mapreduce.output.fileoutputformat.compress.codec", "mapred.output.compression.codec")
        return codec or "org.apache.hadoop.io.compress.DefaultCodec"


def _share_of_range(numbers: range, count: int, split: int, _: Iterable[Any]) -> range:
    return numbers[split * len(numbers) // count : (split + 1) * len(numbers) // count]


def _partition_edges(size: int, count: int, largest_batch: int) -> list[int]:
    """Spark shares out whole batches, so the partitions are not as even as they could be."""
    batch = max(1, min(size // count, largest_batch))
    batches = -(-size // batch)
    return [index * batches // count * batch for index in range(count + 1)]
