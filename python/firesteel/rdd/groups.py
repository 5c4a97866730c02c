"""The values of one key, as groupByKey and cogroup give them."""

from typing import Any

from pyspark.resultiterable import ResultIterable


class Values(list[Any], ResultIterable[Any]):  # type: ignore[misc]
    """It is a list so that making, counting and reading one runs no Python code."""

    __hash__ = object.__hash__  # type: ignore[assignment]

    @property
    def data(self) -> list[Any]:  # type: ignore[override]
        return list(self)

    @property
    def maxindex(self) -> int:  # type: ignore[override]
        return len(self)
