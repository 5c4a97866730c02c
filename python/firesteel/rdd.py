"""The name RDD, for imports, annotations and isinstance, and the methods that would make one."""

from collections.abc import Callable
from typing import Any, Generic, NoReturn, TypeVar

from firesteel.errors import fail_rdd

T_co = TypeVar("T_co", covariant=True)


def needs_rdds(feature: str) -> Callable[..., NoReturn]:
    def method(*arguments: Any, **named: Any) -> NoReturn:
        fail_rdd(feature)

    return method


class RDD(Generic[T_co]):
    __init__ = needs_rdds("RDD()")


class RddSources:
    """The part of SparkContext that makes and runs RDDs."""

    binaryFiles = needs_rdds("SparkContext.binaryFiles")
    binaryRecords = needs_rdds("SparkContext.binaryRecords")
    emptyRDD = needs_rdds("SparkContext.emptyRDD")
    hadoopFile = needs_rdds("SparkContext.hadoopFile")
    hadoopRDD = needs_rdds("SparkContext.hadoopRDD")
    newAPIHadoopFile = needs_rdds("SparkContext.newAPIHadoopFile")
    newAPIHadoopRDD = needs_rdds("SparkContext.newAPIHadoopRDD")
    parallelize = needs_rdds("SparkContext.parallelize")
    pickleFile = needs_rdds("SparkContext.pickleFile")
    range = needs_rdds("SparkContext.range")
    runJob = needs_rdds("SparkContext.runJob")
    sequenceFile = needs_rdds("SparkContext.sequenceFile")
    statusTracker = needs_rdds("SparkContext.statusTracker")
    textFile = needs_rdds("SparkContext.textFile")
    union = needs_rdds("SparkContext.union")
    wholeTextFiles = needs_rdds("SparkContext.wholeTextFiles")
