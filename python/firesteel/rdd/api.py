"""The class RDD, with the methods that write files and make DataFrames."""

import os
from functools import partial
from typing import Any, Generic, TypeVar

from pyspark.errors import IllegalArgumentException

from firesteel.errors import needs_hadoop
from firesteel.rdd import blocks, jobs, text
from firesteel.rdd.statistics import Statistics
from firesteel.rdd.steps import Step
from firesteel.rdd.transformations import Function

T_co = TypeVar("T_co", covariant=True)

_CODEC_PACKAGE = "org.apache.hadoop.io.compress."
_TEXT_CODECS = {
    f"{_CODEC_PACKAGE}BZip2Codec": "bzip2",
    f"{_CODEC_PACKAGE}DefaultCodec": "deflate",
    f"{_CODEC_PACKAGE}DeflateCodec": "deflate",
    f"{_CODEC_PACKAGE}GzipCodec": "gzip",
    f"{_CODEC_PACKAGE}Lz4Codec": "lz4",
    f"{_CODEC_PACKAGE}SnappyCodec": "snappy",
    f"{_CODEC_PACKAGE}ZStandardCodec": "zstd",
}


class RDD(Statistics, Generic[T_co]):
    saveAsHadoopDataset = needs_hadoop("saveAsHadoopDataset")
    saveAsHadoopFile = needs_hadoop("saveAsHadoopFile")
    saveAsNewAPIHadoopDataset = needs_hadoop("saveAsNewAPIHadoopDataset")
    saveAsNewAPIHadoopFile = needs_hadoop("saveAsNewAPIHadoopFile")

    def saveAsTextFile(self, path: str, compressionCodecClass: str | None = None) -> None:
        codec = compressionCodecClass or self.ctx._configured_codec()
        _check_codec(codec, _TEXT_CODECS)
        lines = self._then_whole("saveAsTextFile", partial(blocks.to_outputs, text.to_lines))
        jobs.save(lines._plan, os.fspath(path), _TEXT_CODECS[codec] if codec else "none")

    def saveAsPickleFile(self, path: str, batchSize: int = 10) -> None:
        from firesteel.rdd import sequence_files

        files = self._then_whole("saveAsPickleFile", partial(sequence_files.write_pickles, batchSize))
        jobs.save(files._plan, os.fspath(path))

    def saveAsSequenceFile(self, path: str, compressionCodecClass: str | None = None) -> None:
        """The first pair chooses the types."""
        from firesteel.rdd import sequence_files, writables

        codec = compressionCodecClass or self.ctx._configured_codec()
        _check_codec(codec, sequence_files.CODECS)
        key, value = next(iter(self.take(1)), (None, None))
        write = partial(sequence_files.write, writables.name_for(key), writables.name_for(value), codec)
        jobs.save(self._then_whole("saveAsSequenceFile", write)._plan, os.fspath(path))

    def toDF(self, schema: Any = None, sampleRatio: float | None = None) -> Any:
        from pyspark.sql import SparkSession

        return SparkSession(self.ctx).createDataFrame(self, schema, sampleRatio)

    def barrier(self) -> "RDDBarrier[T_co]":
        return RDDBarrier(self)


class RDDBarrier(Generic[T_co]):
    """Its tasks run as any others do. BarrierTaskContext, by which they would wait for one another, is refused."""

    def __init__(self, rdd: RDD[T_co]) -> None:
        self.rdd = rdd

    def mapPartitions(self, f: Function, preservesPartitioning: bool = False) -> RDD[Any]:
        return self.rdd.mapPartitions(f, preservesPartitioning)

    def mapPartitionsWithIndex(self, f: Step, preservesPartitioning: bool = False) -> RDD[Any]:
        return self.rdd.mapPartitionsWithIndex(f, preservesPartitioning)


def _check_codec(codec: str | None, known: dict[str, Any]) -> None:
    if codec and codec not in known:
        raise IllegalArgumentException(f"The codec {codec} is not available here. Use one of {', '.join(known)}.")
