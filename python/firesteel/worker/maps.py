"""Functions from tables to a table: mapInPandas, applyInPandas, cogroup and their Arrow twins."""

import inspect
import itertools
from collections.abc import Generator, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from firesteel.worker.dialects import ArrowDialect, dialect_of
from firesteel.worker.job import Call, CallKind, Rows


def map_partition(call: Call, inputs: Iterator[Rows]) -> Generator[pa.RecordBatch, None, None]:
    dialect = dialect_of(call)
    returned = call.function(dialect.table(call.operands(batch)[0]) for batch, _ in inputs)
    if not isinstance(returned, Iterator | list | tuple):
        raise TypeError(
            f"[UDF_RETURN_TYPE] The function {call.name} must return an iterator, not {type(returned).__name__}."
        )
    yield from map(dialect.streamed_result, returned)


def map_groups(call: Call, inputs: Iterator[Rows]) -> Generator[pa.RecordBatch, None, None]:
    """The arguments are the keys, then the rows of each table."""
    dialect = dialect_of(call)
    takes_key = len(inspect.getfullargspec(call.function).args) == len(call.arguments)
    iterates = call.kind in (CallKind.PANDAS_GROUP_ITERATOR, CallKind.ARROW_GROUP_ITERATOR)

    def results(batch: pa.RecordBatch, starts: Sequence[int]) -> Iterator[Any]:
        keys, *tables = call.operands(batch)
        arguments = [_groups(dialect, table, starts, iterates) for table in tables]
        if takes_key:
            arguments.insert(0, _keys(dialect, keys, starts))
        for group in zip(*arguments, strict=True):
            returned = call.function(*group)
            yield from returned if iterates else (returned,)

    for batch, starts in inputs:
        yield from dialect.group_results(results(batch, starts))


def _keys(dialect: ArrowDialect, keys: pa.StructArray, starts: Sequence[int]) -> Iterator[Any]:
    columns = [dialect.keys(column) for column in keys.take(np.asarray(starts[:-1])).flatten()]
    return (tuple(column[group] for column in columns) for group in range(len(starts) - 1))


def _groups(dialect: ArrowDialect, rows: pa.StructArray, starts: Sequence[int], iterates: bool) -> Iterator[Any]:
    if rows.null_count:  # In a cogroup, these are the rows of the other table.
        is_own = rows.is_valid()
        starts = np.concatenate([[0], np.cumsum(is_own.to_numpy(zero_copy_only=False))])[np.asarray(starts)].tolist()
        rows = rows.filter(is_own)
    cut = dialect.table_slicer(rows)
    for begin, end in itertools.pairwise(starts):
        yield iter([cut(begin, end)]) if iterates else dialect.group(cut(begin, end))
