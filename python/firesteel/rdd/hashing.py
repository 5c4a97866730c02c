"""Which partition a key belongs to."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

HASHED_AS_IN_PYTHON = frozenset({bool, bytes, float, int, str})


def portable_hash(x: Any) -> int:
    """The same number as PySpark's. Unlike hash(), it does not depend on where None lies in memory."""
    if not isinstance(x, tuple):
        return 0 if x is None else hash(x)
    code = 0x345678
    for part in x:
        code = (
            code ^ (hash(part) if type(part) in HASHED_AS_IN_PYTHON else portable_hash(part))
        ) * 1000003 & sys.maxsize
    return code ^ len(x)


@dataclass(frozen=True)
class Partitioner:
    numPartitions: int
    partitionFunc: Callable[[Any], int]
    is_only_claimed: bool = field(default=False, compare=False, repr=False)
    """By `preservesPartitioning`, which programs also pass where it is untrue and Spark does not rely on it."""

    def __call__(self, k: Any) -> int:
        return self.partitionFunc(k) % self.numPartitions
