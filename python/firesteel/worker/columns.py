"""Functions that give a column: scalar, iterator, aggregate and window functions."""

import itertools
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any

import pyarrow as pa

from firesteel.worker.dialects import batch_of, dialect_of
from firesteel.worker.job import Call, CallKind, Job, Rows
from firesteel.worker.user_types import restorer

# From the arguments and the number of rows to the result.
Kernel = Callable[[list[pa.Array], int], pa.Array]


def project(job: Job, inputs: Iterator[Rows]) -> Generator[pa.RecordBatch, None, None]:
    if job.calls[0].kind in (CallKind.PANDAS_ITERATOR, CallKind.ARROW_ITERATOR):
        yield from _iterate(job.calls[0], inputs)
        return
    kernels = [_kernel(call) for call in job.calls]
    for batch, _ in inputs:
        results: list[pa.Array] = []
        for call, kernel in zip(job.calls, kernels, strict=True):
            results.append(kernel(call.operands(batch, results), batch.num_rows))
        yield batch_of([results[~index] for index in job.results])


def window(job: Job, inputs: Iterator[Rows]) -> Generator[pa.RecordBatch, None, None]:
    calls = [job.calls[~index] for index in job.results]
    for batch, bounds in inputs:
        rows = batch.num_rows
        edges = [bounds[first : first + rows] for first in range(0, len(bounds), rows)]
        yield batch_of(
            [
                _aggregate(call, call.operands(batch), zip(begins, ends, strict=True))
                for call, begins, ends in zip(calls, edges[::2], edges[1::2], strict=True)
            ]
        )


def _kernel(call: Call) -> Kernel:
    if call.kind in (CallKind.PLAIN, CallKind.PLAIN_OVER_ARROW):
        return _plain_kernel(call)
    if call.kind in (CallKind.PANDAS, CallKind.ARROW):
        return _vectorised_kernel(call)
    return lambda arguments, _: _aggregate_lists(call, arguments[0])


def _plain_kernel(call: Call) -> Kernel:
    function = call.by_position(call.function)
    restorers = list(map(restorer, call.metadata))

    def run(arguments: list[pa.Array], rows: int) -> pa.Array:
        values = [
            column if restore is None else map(restore, column)
            for column, restore in zip(map(call.conversion.to_values, arguments), restorers, strict=True)
        ]
        results = list(map(function, *values) if values else itertools.starmap(function, itertools.repeat((), rows)))
        if len(results) != rows:
            raise RuntimeError(f"[STOP_ITERATION_OCCURRED] The function {call.name} raised StopIteration.")
        return call.conversion.to_array(results, call.result_type)

    return run


def _vectorised_kernel(call: Call) -> Kernel:
    function = call.by_position(call.function)
    dialect = dialect_of(call)

    def run(arguments: list[pa.Array], rows: int) -> pa.Array:
        result = dialect.result(function(*map(dialect.argument, arguments)))
        _check_length(call, len(result), rows)
        return result

    return run


def _check_length(call: Call, returned: int, given: int) -> None:
    if returned != given:
        raise ValueError(
            f"[SCHEMA_MISMATCH_FOR_PANDAS_UDF] The function {call.name} must return a row for each that it is given, "
            f"but returned {returned} for {given}."
        )


def _iterate(call: Call, inputs: Iterator[Rows]) -> Iterator[pa.RecordBatch]:
    dialect = dialect_of(call)
    given = returned = 0

    def arguments() -> Iterator[Any]:
        nonlocal given
        for batch, _ in inputs:
            given += batch.num_rows
            columns = tuple(map(dialect.argument, call.operands(batch)))
            yield columns[0] if len(columns) == 1 else columns

    for part in call.function(arguments()):
        result = dialect.result(part)
        returned += len(result)
        if returned > given:
            break
        yield batch_of([result])
    else:
        given += sum(rows.batch.num_rows for rows in inputs)
    _check_length(call, returned, given)


def _aggregate_lists(call: Call, groups: pa.ListArray) -> pa.Array:
    return _aggregate(call, groups.values.flatten(), itertools.pairwise(groups.offsets.to_pylist()))


def _aggregate(call: Call, arguments: list[pa.Array], ranges: Iterable[tuple[int, int]]) -> pa.Array:
    """Neighbours with the same range, such as the rows of a window without an order, share one call."""
    function = call.by_position(call.function)
    slicers = list(map(dialect_of(call).column_slicer, arguments))
    results: list[Any] = []
    for (begin, end), same in itertools.groupby(ranges):
        result = function(*[cut(begin, end) for cut in slicers])
        results.extend(result for _ in same)
    return call.conversion.to_array(results, call.result_type)
