"""The two forms in which vectorised functions take and give their rows: Arrow's, here, and pandas'."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa

from firesteel.worker.job import Call

Slicer = Callable[[int, int], Any]

ROWS_PER_ANSWER = 10_000


def dialect_of(call: Call) -> "ArrowDialect":
    if not call.conversion.from_pandas:
        return ArrowDialect(call)
    from firesteel.worker.pandas_dialect import PandasDialect

    return PandasDialect(call)


def batch_of(columns: Sequence[pa.Array]) -> pa.RecordBatch:
    """The engine takes columns by position."""
    return pa.RecordBatch.from_arrays(columns, names=[str(index) for index in range(len(columns))])


def runs_of(tables: Iterable[Any]) -> Iterator[list[Any]]:
    """Gathers small tables until they are worth a message."""
    run: list[Any] = []
    rows = 0
    for table in tables:
        run.append(table)
        rows += len(table)
        if rows >= ROWS_PER_ANSWER:
            yield run
            run, rows = [], 0
    if run:
        yield run


class ArrowDialect:
    """A table is passed as an array of structs."""

    def __init__(self, call: Call) -> None:
        self.call = call

    def argument(self, column: pa.Array) -> Any:
        return column

    def table(self, rows: pa.StructArray) -> Any:
        return pa.RecordBatch.from_struct_array(rows)

    def group(self, table: Any) -> Any:
        """A table, as a function that takes a whole group wants it."""
        return pa.Table.from_batches([table])

    def column_slicer(self, column: pa.Array) -> Slicer:
        return lambda begin, end: column[begin:end]

    def table_slicer(self, rows: pa.StructArray) -> Slicer:
        whole = self.table(rows)
        return lambda begin, end: whole.slice(begin, end - begin)

    def keys(self, column: pa.Array) -> list[Any]:
        return list(column)

    def result(self, returned: Any) -> pa.Array:
        self.require(returned, (pa.Array, pa.ChunkedArray), "a pyarrow.Array")
        return self.conform(returned, self.call.result_type)

    def streamed_result(self, returned: Any) -> pa.RecordBatch:
        """One of the tables that a function yields. Its columns are taken by position."""
        return self._result_table(returned, by_name=False)

    def group_results(self, returned: Iterable[Any]) -> Iterator[pa.RecordBatch]:
        batches = (self._result_table(table, self.call.columns_by_name) for table in returned)
        for run in runs_of(batches):
            yield from pa.Table.from_batches(run).combine_chunks().to_batches()

    def no_rows(self) -> pa.RecordBatch:
        return batch_of([pa.nulls(0, field.type) for field in self.call.result_type])

    def _result_table(self, table: Any, by_name: bool) -> pa.RecordBatch:
        self.require(table, (pa.Table, pa.RecordBatch), "a pyarrow.Table or RecordBatch")
        if table.num_rows == 0:
            return self.no_rows()
        fields = zip(self.positions(table.schema.names, by_name, exact=True), self.call.result_type, strict=True)
        return batch_of([self.conform(table.column(position), field.type) for position, field in fields])

    def require(self, returned: Any, classes: tuple[type, ...], expected: str) -> None:
        if not isinstance(returned, classes):
            raise TypeError(
                f"[UDF_RETURN_TYPE] The function {self.call.name} must return {expected}, "
                f"not {type(returned).__name__}."
            )

    def positions(self, labels: Sequence[Any], by_name: bool, exact: bool) -> Sequence[int]:
        """Where each column of the result is among those that the function returned."""
        names: list[str] = self.call.result_type.names
        by_name = by_name and any(isinstance(label, str) for label in labels)
        missing = [name for name in names if name not in labels] if by_name else names[len(labels) :]
        extra = [label for label in labels if label not in names] if by_name else labels[len(names) :]
        if missing or (extra and exact):
            raise ValueError(
                f"[RESULT_COLUMNS_MISMATCH] The columns that {self.call.name} returned do not match its schema. "
                f"Missing: {missing}. Unexpected: {list(extra)}."
            )
        return [labels.index(name) for name in names] if by_name else range(len(names))

    def conform(self, column: pa.Array | pa.ChunkedArray, wanted: pa.DataType) -> pa.Array:
        if isinstance(column, pa.ChunkedArray):
            column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        if pa.types.is_dictionary(column.type):
            column = column.dictionary_decode()
        if column.type == wanted:
            return column
        conversion = self.call.conversion
        if _casts_faithfully(column.type, wanted):
            try:
                return column.cast(wanted, safe=conversion.safe)
            except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
                pass  # Going value by value finds the one to blame.
        return conversion.to_array(column.to_pylist(), wanted)


def _casts_faithfully(given: pa.DataType, wanted: pa.DataType) -> bool:
    """Whether a cast of Arrow's either keeps each value or raises. It would make True of 5, for instance."""
    types = pa.types
    if given == wanted or types.is_null(given):
        return True
    if types.is_timestamp(given) and types.is_timestamp(wanted):
        return (given.tz is None) == (wanted.tz is None)
    if _is_list(given) and _is_list(wanted):
        return _casts_faithfully(given.value_type, wanted.value_type)
    if types.is_struct(given) and types.is_struct(wanted):
        pairs = zip(given, wanted, strict=True)
        return given.names == wanted.names and all(_casts_faithfully(old.type, new.type) for old, new in pairs)
    return any(is_kin(given) and is_kin(wanted) for is_kin in (_is_number, _is_text, types.is_duration))


def _is_number(arrow_type: pa.DataType) -> bool:
    return bool(pa.types.is_integer(arrow_type) or pa.types.is_floating(arrow_type))


def _is_text(arrow_type: pa.DataType) -> bool:
    return arrow_type in (pa.string(), pa.large_string())


def _is_list(arrow_type: pa.DataType) -> bool:
    return isinstance(arrow_type, pa.ListType | pa.LargeListType | pa.FixedSizeListType) and not pa.types.is_map(
        arrow_type
    )
