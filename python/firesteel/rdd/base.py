"""What an RDD is: its plan, its name, and where it is kept. The other methods are added by a class for each job."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from pyspark.errors import PySparkRuntimeError, PySparkTypeError, UnsupportedOperationException
from pyspark.storagelevel import StorageLevel

from firesteel.errors import JvmHandle, as_from_the_jvm
from firesteel.rdd import lineage
from firesteel.rdd.hashing import Partitioner
from firesteel.rdd.lineage import NOT_STORED, Checkpoint, Narrow, Plan
from firesteel.rdd.steps import Step, Whole

if TYPE_CHECKING:
    from firesteel.context import SparkContext
    from firesteel.rdd.api import RDD

Self = TypeVar("Self", bound="Basics")


class Basics:
    _jrdd = JvmHandle()

    def __init__(self, plan: Plan, ctx: "SparkContext", partitioner: Partitioner | None = None) -> None:
        self._plan = plan
        self.ctx = ctx
        self.partitioner = partitioner
        self.is_cached = self.is_checkpointed = False
        self._resource_profile: Any = None

    def _with(self, plan: Plan, partitioner: Partitioner | None = None) -> "RDD[Any]":
        return self.ctx._rdd(plan, partitioner)

    def _then(self, operation: str, step: Step, keeps_partitioner: bool = False) -> "RDD[Any]":
        return self._with(Narrow(self._plan, operation, step), self.partitioner if keeps_partitioner else None)

    def _then_whole(self, operation: str, function: Callable[[Any], Iterable[Any]]) -> "RDD[Any]":
        return self._then(operation, Whole(function))

    def __repr__(self) -> str:
        return str(self._plan)

    def __reduce__(self) -> NoReturn:
        raise PySparkRuntimeError(
            message="An RDD cannot be used inside a task, or be broadcast: only the driver can transform it or run "
            "its actions. Join the two RDDs, or collect this one first and use or broadcast the result.",
            errorClass="RDD_TRANSFORM_ONLY_VALID_ON_DRIVER",
            messageParameters={},
        )

    @property
    def context(self) -> "SparkContext":
        return self.ctx

    def id(self) -> int:
        return self._plan.id

    def name(self) -> str | None:
        return self._plan.name or None

    def setName(self: Self, name: str) -> Self:
        self._plan.name = name
        return self

    def getNumPartitions(self) -> int:
        return self._plan.partitions

    def toDebugString(self) -> bytes:
        return lineage.describe_lineage(self._plan).encode()

    def withResources(self: Self, profile: Any) -> Self:
        """As in Spark's local mode, a profile changes nothing."""
        self._resource_profile = profile
        return self

    def getResourceProfile(self) -> Any:
        return self._resource_profile

    # Caching.

    def cache(self: Self) -> Self:
        return self.persist()

    def persist(self: Self, storageLevel: StorageLevel = StorageLevel.MEMORY_ONLY) -> Self:
        if not isinstance(storageLevel, StorageLevel):
            raise PySparkTypeError(f"The storage level must be a StorageLevel, not {type(storageLevel).__name__}.")
        if storageLevel != self._plan.level:
            if self._plan.level != NOT_STORED:
                advice = f"This RDD is persisted as '{self._plan.level}' already. To change that, unpersist it first."
                raise as_from_the_jvm(UnsupportedOperationException(advice))
            self._store_as(storageLevel)
        self.is_cached = True
        return self

    def unpersist(self: Self, blocking: bool = False) -> Self:
        if self._plan.level != NOT_STORED:
            self._store_as(NOT_STORED)
        self.is_cached = False
        return self

    def getStorageLevel(self) -> StorageLevel:
        return self._plan.level

    def cleanShuffleDependencies(self, blocking: bool = False) -> None:
        """A hint. A shuffle's output is freed when no RDD needs it any more."""

    def _store_as(self, level: StorageLevel) -> None:
        self._plan.stored().node.persist(level)
        self._plan.level = level

    # Checkpoints.

    def checkpoint(self) -> None:
        folder = self.ctx.getCheckpointDir()
        if folder is None:
            raise PySparkRuntimeError("The checkpoint directory has not been set. Call sc.setCheckpointDir() first.")
        self._mark(Checkpoint(f"{folder}/rdd-{self.id()}"))
        self.is_checkpointed = True

    def localCheckpoint(self) -> None:
        self._mark(Checkpoint(None))

    def isCheckpointed(self) -> bool:
        return self._plan.checkpoint is not None and self._plan.checkpoint.is_done

    def isLocallyCheckpointed(self) -> bool:
        return self._plan.checkpoint is not None and self._plan.checkpoint.folder is None

    def getCheckpointFile(self) -> str | None:
        return self._plan.checkpoint.folder if self._plan.checkpoint and self.isCheckpointed() else None

    def _mark(self, checkpoint: Checkpoint) -> None:
        if self._plan.checkpoint is None:
            self._plan.freeze()
            self._plan.checkpoint = checkpoint
            self._plan.site.awaiting_checkpoint.add(self._plan)
