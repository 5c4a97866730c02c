"""Columns as pandas Series, and tables as DataFrames."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql.pandas.types import _create_converter_to_pandas, from_arrow_type

from firesteel.worker.dialects import ROWS_PER_ANSWER, ArrowDialect, Slicer, batch_of, runs_of
from firesteel.worker.values import is_variant


class PandasDialect(ArrowDialect):
    def argument(self, column: pa.Array) -> Any:
        is_table = pa.types.is_struct(column.type) and not is_variant(column.type)
        return self.table(column) if is_table else self._series(column)

    def table(self, rows: pa.StructArray) -> Any:
        columns = {name: self._series(column) for name, column in zip(rows.type.names, rows.flatten(), strict=True)}
        return pd.DataFrame(columns, index=pd.RangeIndex(len(rows)))

    def group(self, table: Any) -> Any:
        return table

    def column_slicer(self, column: pa.Array) -> Slicer:
        return _slicer(column, self._series, _dtype_depends_on_rows(column))

    def table_slicer(self, rows: pa.StructArray) -> Slicer:
        return _slicer(rows, self.table, any(map(_dtype_depends_on_rows, rows.flatten())))

    def keys(self, column: pa.Array) -> list[Any]:
        if _dtype_depends_on_rows(column):
            return [self._series(column[row : row + 1]).iloc[0] for row in range(len(column))]
        return list(self._series(column).array)

    def result(self, returned: Any) -> pa.Array:
        wanted = self.call.result_type
        if pa.types.is_struct(wanted) and isinstance(returned, pd.DataFrame):
            return pa.StructArray.from_arrays(self._columns(returned, exact=False), fields=list(wanted))
        self.require(returned, (pd.Series, pd.Index, np.ndarray, list), "a pandas.Series")
        return self._array(returned if isinstance(returned, pd.Series) else pd.Series(returned), wanted)

    def streamed_result(self, returned: Any) -> pa.RecordBatch:
        self.require(returned, (pd.DataFrame,), "a pandas.DataFrame")
        return batch_of(self._columns(returned, exact=False)) if len(returned) > 0 else self.no_rows()

    def group_results(self, returned: Iterable[Any]) -> Iterator[pa.RecordBatch]:
        """Converting a frame has a high fixed cost, so neighbours with the same columns and dtypes are joined first."""
        for _, alike in itertools.groupby(self._kept_frames(returned), _layout):
            for run in runs_of(alike):
                frame = run[0] if len(run) == 1 else pd.concat(run, ignore_index=True)
                yield batch_of(self._columns(frame, exact=True))

    def _kept_frames(self, returned: Iterable[Any]) -> Iterator[pd.DataFrame]:
        for frame in returned:
            self.require(frame, (pd.DataFrame,), "a pandas.DataFrame")
            if len(frame) > 0:
                # A small one waits for the next group, for which the function may change it.
                yield frame.copy() if len(frame) < ROWS_PER_ANSWER else frame

    def _series(self, column: pa.Array) -> pd.Series:
        series = column.to_pandas(date_as_object=True, coerce_temporal_nanoseconds=True)
        if pa.types.is_timestamp(column.type) or pa.types.is_nested(column.type):
            return _as_in_pyspark(column.type, self.call.conversion.time_zone)(series)
        return series

    def _columns(self, frame: pd.DataFrame, exact: bool) -> list[pa.Array]:
        positions = self.positions(list(frame.columns), self.call.columns_by_name, exact)
        fields = zip(positions, self.call.result_type, strict=True)
        return [self._array(frame.iloc[:, position], field.type) for position, field in fields]

    def _array(self, series: pd.Series, wanted: pa.DataType) -> pa.Array:
        conversion = self.call.conversion
        if series.dtype == object:
            if _arrow_checks_objects(wanted):
                with contextlib.suppress(pa.ArrowException):
                    return self.conform(pa.Array.from_pandas(series, type=wanted), wanted)
            return conversion.to_array(series.tolist(), wanted)
        if series.dtype.kind == "M" and pa.types.is_timestamp(wanted) and wanted.tz and series.dt.tz is None:
            # As in PySpark, a time that occurs twice is the later one.
            series = series.dt.tz_localize(conversion.time_zone, ambiguous=False)
        return self.conform(pa.Array.from_pandas(series), wanted)


@functools.lru_cache(maxsize=256)
def _as_in_pyspark(given: pa.DataType, time_zone: str) -> Callable[[pd.Series], pd.Series]:
    spark_type = from_arrow_type(given, prefer_timestamp_ntz=True)
    return _create_converter_to_pandas(spark_type, nullable=True, timezone=time_zone, struct_in_pandas="dict")


def _arrow_checks_objects(wanted: pa.DataType) -> bool:
    """Whether Arrow refuses every object that does not fit. It would cut 1.5 to an integer, for instance."""
    if isinstance(wanted, pa.ListType) and not pa.types.is_map(wanted):
        return _arrow_checks_objects(wanted.value_type)
    return wanted in (pa.string(), pa.large_string(), pa.float32(), pa.float64())


def _dtype_depends_on_rows(column: pa.Array) -> bool:
    """One NULL turns all the integers of a column into floats, and its booleans into objects."""
    if pa.types.is_struct(column.type):
        return any(map(_dtype_depends_on_rows, column.flatten()))
    if pa.types.is_nested(column.type):
        return _dtype_depends_on_rows(column.values)
    return bool(column.null_count > 0 and (pa.types.is_integer(column.type) or pa.types.is_boolean(column.type)))


def _slicer(rows: pa.Array, convert: Callable[[pa.Array], Any], each_alone: bool) -> Slicer:
    """Cutting what was converted once is many times faster than converting each group."""
    whole = functools.cache(lambda: convert(rows))

    def cut(begin: int, end: int) -> Any:
        if each_alone:
            return convert(rows[begin:end]).copy()
        return whole().iloc[begin:end].reset_index(drop=True)

    return cut


def _layout(frame: pd.DataFrame) -> tuple[list[Any], list[Any]]:
    return frame.columns.tolist(), frame.dtypes.tolist()
