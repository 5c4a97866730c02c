"""Conversions from and to Python data. The Connect client always goes through Arrow, which changes some values."""

from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark.sql.connect.session import SparkSession as ConnectSession
from pyspark.sql.pandas.types import _create_converter_to_pandas
from pyspark.sql.types import ArrayType, MapType, StructType, TimestampType, _make_type_verifier

_ARROW_TYPES = {"b": pa.bool_(), "f": pa.float64(), "i": pa.int64(), "u": pa.int64()}
_NEEDING_NO_CONVERTER = {"boolean", "byte", "double", "float", "integer", "long", "short", "string"}


def _arrow_enabled(session: Any) -> bool:
    return bool(session.conf.get("spark.sql.execution.arrow.pyspark.enabled", "false").lower() == "true")


def create_frame(session: Any, data: Any, schema: Any, verify: bool) -> Any:
    """Without Arrow, a pandas NaN stays NaN and every number is 64 bits wide."""
    if isinstance(data, pd.DataFrame) and not _arrow_enabled(session):
        schema = schema or list(map(str, data.columns))
        table = _plain_table(data) if isinstance(schema, list | tuple) else None
        data = table if table is not None else _rows(data, schema, session.conf.get("spark.sql.session.timeZone"))
    if not hasattr(data, "shape") and not hasattr(data, "sparkSession"):
        data = list(data)
        if verify and isinstance(schema, StructType):
            check = _make_type_verifier(schema)
            for row in data:
                check(row)
    return ConnectSession.createDataFrame(session, data, schema)


def _plain_table(frame: Any) -> Any:
    """What converting row by row would give, if there are only numbers, booleans and strings; else None."""
    columns = []
    for _, series in frame.items():
        if pd.api.types.is_extension_array_dtype(series) or series.empty:
            return None
        if series.dtype.kind in _ARROW_TYPES:
            columns.append(pa.array(series.to_numpy()).cast(_ARROW_TYPES[series.dtype.kind]))
        elif pd.api.types.infer_dtype(series, skipna=False) == "string":
            columns.append(pa.array(series.to_numpy(), pa.string()))
        else:
            return None
    return pa.table(columns, names=list(map(str, frame.columns))) if columns else None


def _rows(frame: Any, schema: Any, session_zone: str) -> list[tuple[Any, ...]]:
    """A time without a zone is in the session's if the schema calls it a timestamp, and else in this process's."""
    declared = dict(enumerate(field.dataType for field in schema)) if isinstance(schema, StructType) else {}
    columns = []
    for index, (_, series) in enumerate(frame.items()):
        if series.dtype.kind == "M" and series.dt.tz is None and declared.get(index) == TimestampType():
            series = series.dt.tz_localize(session_zone, ambiguous=False)
        columns.append(list(map(_python_value, series.tolist())))
    return list(zip(*columns, strict=True))


def _python_value(value: Any) -> Any:
    if value is pd.NaT or value is pd.NA:
        return None
    if isinstance(value, pd.Timestamp):
        return value.to_pydatetime(warn=False)
    return value.to_pytimedelta() if isinstance(value, pd.Timedelta) else value


def _to_pandas_directly(frame: Any) -> Any:
    """The client's way copies every column a second time."""
    table, _ = frame._to_table()
    result = table.rename_columns(list(map(str, range(table.num_columns)))).to_pandas()
    result.columns = frame.columns
    return result


def to_pandas(through_arrow: Any, frame: Any) -> Any:
    """Without Arrow, arrays are lists and structs are Rows. Other types come out the same either way."""
    session = frame.sparkSession
    if frame.columns and all(field.dataType.typeName() in _NEEDING_NO_CONVERTER for field in frame._schema):
        return _to_pandas_directly(frame)
    if _arrow_enabled(session) or not any(
        isinstance(field.dataType, ArrayType | MapType | StructType) for field in frame._schema
    ):
        return through_arrow(frame)
    zone = session.conf.get("spark.sql.session.timeZone")
    mode = session.conf.get("spark.sql.execution.pandas.structHandlingMode", "legacy").replace("legacy", "row")
    records = pd.DataFrame.from_records(frame.collect(), columns=frame.columns)
    converters = [
        _create_converter_to_pandas(
            field.dataType,
            field.nullable,
            timezone=zone,
            struct_in_pandas=mode,
            error_on_duplicated_field_names=False,
            timestamp_utc_localized=False,
        )
        for field in frame._schema
    ]
    return pd.concat(
        [convert(series) for convert, (_, series) in zip(converters, records.items(), strict=True)], axis=1
    )
