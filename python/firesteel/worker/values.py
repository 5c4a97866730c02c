"""Columns to and from lists of Python values.

A value of another type than was declared is converted if nothing is lost. Otherwise the query stops, where Spark would
give NULL.
"""

import array
import contextlib
import datetime
import decimal
import functools
import itertools
import math
import zoneinfo
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa
from pyspark.sql import types
from pyspark.sql.types import Row

from firesteel.worker.java_text import java_text

_NONE = type(None)
_ARRAY_CODES = {pa.int8(): "b", pa.int16(): "h", pa.int32(): "i", pa.int64(): "q", pa.float64(): "d"}
_PLAIN_CLASSES = {_NONE, int, str, bool, list, tuple, dict, Row, datetime.datetime, decimal.Decimal}
_NUMBERS = (int, float, decimal.Decimal)
_COLLECTIONS = (list, tuple, range, set, frozenset)
_MICROS_EXACT_AS_FLOAT = 2**32 * 1_000_000
_WIDE_DECIMALS = decimal.Context(prec=100)


@dataclass(frozen=True)
class Conversion:
    """The rules for the values of one function."""

    function: str
    pickled: bool  # Spark passes these through Java objects, and the rest through Arrow's casts.
    from_pandas: bool  # NaN means NULL.
    time_zone: str | None  # Of datetimes that have none. None is the worker's own.
    safe: bool
    binary_as_bytes: bool

    def to_values(self, column: pa.Array) -> list[Any]:
        given = column.type
        values: list[Any]
        if is_variant(given):
            values = list(map(types.VariantVal, *(field.to_pylist() for field in column.flatten())))
        elif pa.types.is_struct(given):
            values = to_rows(given.names, [self.to_values(field) for field in column.flatten()], len(column))
        elif pa.types.is_nested(given):
            values = self._to_collections(column)
        elif pa.types.is_timestamp(given) and given.tz is not None:
            values = [micros if micros is None else _local_time(micros) for micros in column.view(pa.int64()).tolist()]
        elif given.id == pa.lib.Type_INTERVAL_MONTHS:
            values = column.view(pa.int32()).to_pylist()
        elif _exact_class(given) is bytes and not self.binary_as_bytes:
            values = [value if value is None else bytearray(value) for value in column.to_pylist()]
        else:
            values = column.to_pylist()
        if pa.types.is_nested(given) and column.null_count:
            return [value if valid else None for value, valid in zip(values, column.is_valid().tolist(), strict=True)]
        return values

    def to_array(self, values: Sequence[Any], wanted: pa.DataType) -> pa.Array:
        classes = set(map(type, values))
        with contextlib.suppress(OverflowError, TypeError, ValueError):  # Going value by value finds the one to blame.
            if (packed := self._pack_at_once(values, classes, wanted)) is not None:
                return packed
        if not classes <= _PLAIN_CLASSES:
            values = [self._plain(value) for value in values]
        if pa.types.is_nested(wanted):
            return self._to_nested(values, wanted)
        convert = self._writer(wanted)
        converted = []
        for value in values:
            try:
                converted.append(None if value is None else convert(value))
            except (TypeError, ValueError, ArithmeticError):
                self.refuse(value, wanted)
        return pa.array(converted, wanted)

    def fields_of(self, value: Any, wanted: pa.StructType, names: list[str]) -> Sequence[Any]:
        if isinstance(value, (tuple, list)):
            if len(value) != len(names):
                self.refuse(value, wanted, f"It has {len(value)} fields instead of {len(names)}.")
            return value
        fields = value if isinstance(value, Mapping) else getattr(value, "__dict__", None)
        if fields is None:
            self.refuse(value, wanted)
        return [fields.get(name) for name in names]

    def refuse(self, value: Any, wanted: pa.DataType, remedy: str = "Convert it, or declare another type.") -> NoReturn:
        from pyspark.sql.pandas.types import from_arrow_type

        declared = from_arrow_type(wanted, prefer_timestamp_ntz=True).simpleString()
        raise TypeError(
            f"The function {self.function} returned {value!r:.200} ({type(value).__name__}), "
            f"which is not a value of its declared type {declared}. {remedy}"
        ) from None

    def _pack_at_once(self, values: Sequence[Any], classes: set[type], wanted: pa.DataType) -> pa.Array | None:
        """For values that are either kept exactly or refused by the packing itself."""
        exact = _exact_class(wanted)
        if classes == {exact} and wanted in _ARRAY_CODES and not (exact is float and self.from_pandas):
            # pa.array would import pandas, which takes longer than many a query.
            packed = array.array(_ARRAY_CODES[wanted], values)
            return pa.Array.from_buffers(wanted, len(values), [None, pa.py_buffer(packed)])
        if classes <= {exact, _NONE} or (exact is float and classes <= {int, float, _NONE}):
            return pa.array(values, wanted, from_pandas=self.from_pandas)
        if exact is str and classes == {int}:
            return pa.array(list(map(str, values)), wanted)
        return None

    def _to_collections(self, column: pa.ListArray) -> list[Any]:
        ranges = itertools.pairwise(column.offsets.tolist())
        if pa.types.is_map(column.type):
            entries = list(zip(*map(self.to_values, column.values.flatten()), strict=True))
            return [dict(entries[begin:end]) for begin, end in ranges]
        elements = self.to_values(column.values)
        return [elements[begin:end] for begin, end in ranges]

    def _plain(self, value: Any) -> Any:
        """NumPy's, pandas' and Arrow's values as Python's own."""
        if type(value) in _PLAIN_CLASSES:
            return value
        if isinstance(value, (np.datetime64, np.timedelta64)):
            value = value.astype(f"{value.dtype.kind}8[us]").item()
        elif isinstance(value, np.generic):
            value = value.item()
        elif isinstance(value, pa.Scalar):
            value = value.as_py()
        elif isinstance(value, (pa.Array, pa.ChunkedArray)):
            return value.to_pylist()
        elif isinstance(value, np.ndarray) and value.dtype.kind in "mM":
            return list(value)
        elif hasattr(type(value), "__UDT__"):
            return value.__UDT__.serialize(value)
        elif hasattr(type(value), "tolist"):
            return value.tolist()
        if self.from_pandas and isinstance(value, float) and math.isnan(value):
            return None
        return None if type(value).__name__ in ("NAType", "NaTType") else value

    def _to_nested(self, values: Sequence[Any], wanted: pa.DataType) -> pa.Array:
        mask = pa.array([value is None for value in values], pa.bool_())
        if is_variant(wanted):
            for value in values:
                is_encoded = isinstance(value, dict) and list(value) == wanted.names  # As Arrow gives one.
                if not (value is None or is_encoded or isinstance(value, types.VariantVal)):
                    self.refuse(value, wanted, "Make one with VariantVal.parseJson.")
        if pa.types.is_struct(wanted):
            names = wanted.names
            if not names:
                return pa.array([None if value is None else {} for value in values], wanted)
            nothing = [None] * len(names)
            rows = [nothing if value is None else self.fields_of(value, wanted, names) for value in values]
            fields = [self.to_array([row[i] for row in rows], field.type) for i, field in enumerate(wanted)]
            return pa.StructArray.from_arrays(fields, fields=list(wanted), mask=mask)

        lists = values
        if pa.types.is_map(wanted) or set(map(type, values)) != {list}:
            lists = [() if value is None else self._elements_of(value, wanted) for value in values]
        offsets = pa.array([0, *itertools.accumulate(map(len, lists))], pa.int32())
        elements = list(itertools.chain.from_iterable(lists))
        if not pa.types.is_map(wanted):
            return pa.ListArray.from_arrays(offsets, self.to_array(elements, wanted.value_type), wanted, mask=mask)
        keys = self.to_array([key for key, _ in elements], wanted.key_type)
        if keys.null_count:
            self.refuse(None, wanted, "The key of a map cannot be None.")
        items = self.to_array([item for _, item in elements], wanted.item_type)
        return pa.MapArray.from_arrays(offsets, keys, items, wanted, mask=mask)

    def _elements_of(self, value: Any, wanted: pa.DataType) -> Sequence[Any]:
        is_map = pa.types.is_map(wanted)
        if is_map and isinstance(value, Mapping):
            return list(value.items())
        is_list = isinstance(value, _COLLECTIONS)
        if not is_list or (is_map and not all(isinstance(entry, tuple) and len(entry) == 2 for entry in value)):
            self.refuse(value, wanted)
        return list(value)

    def _writer(self, wanted: pa.DataType) -> Callable[[Any], Any]:
        """What makes one value exactly of this type, or raises."""
        exact = _exact_class(wanted)
        if exact is str:
            return java_text if self.pickled else _arrow_text
        if exact is int:
            limit = 1 << (wanted.bit_width - 1)
            return lambda value: _to_integer(self._number(value), limit, self.safe)
        if exact is float:
            return lambda value: _to_float(self._number(value))
        if pa.types.is_decimal(wanted):
            rounding = decimal.ROUND_HALF_UP if self.pickled else decimal.ROUND_HALF_EVEN
            return lambda value: _to_decimal(self._number(value), wanted, rounding)
        if pa.types.is_timestamp(wanted):
            return _to_wall_clock if wanted.tz is None else self._to_instant
        writers: dict[type, Callable[[Any], Any]] = {bool: _to_boolean, bytes: _to_bytes, datetime.date: _to_date}
        return writers.get(exact, _require(exact))

    def _number(self, value: Any) -> int | float | decimal.Decimal:
        if isinstance(value, str) and not self.pickled:
            return decimal.Decimal(value)
        if not isinstance(value, _NUMBERS):
            raise TypeError
        return value

    def _to_instant(self, value: Any) -> int:
        """In microseconds. The seconds come as a float, which could not hold those too."""
        moment = _to_datetime(value)
        if moment.tzinfo is None and self.time_zone is not None:
            moment = moment.replace(tzinfo=_zone(self.time_zone))
        return round(moment.timestamp() - moment.microsecond / 1e6) * 1_000_000 + moment.microsecond


@functools.lru_cache(maxsize=256)
def _exact_class(wanted: pa.DataType) -> type:
    """The class whose values Arrow takes as they are. NoneType if each needs a look."""
    checks = (
        (pa.types.is_integer, int),
        (pa.types.is_floating, float),
        (pa.types.is_string, str),
        (pa.types.is_large_string, str),
        (pa.types.is_boolean, bool),
        (pa.types.is_decimal, decimal.Decimal),
        (pa.types.is_binary, bytes),
        (pa.types.is_large_binary, bytes),
        (pa.types.is_date, datetime.date),
        (pa.types.is_duration, datetime.timedelta),
    )
    return next((exact for is_of_type, exact in checks if is_of_type(wanted)), _NONE)


def is_variant(arrow_type: pa.DataType) -> bool:
    has_its_fields = pa.types.is_struct(arrow_type) and arrow_type.names == ["value", "metadata"]
    return has_its_fields and b"variant" in (arrow_type.field("metadata").metadata or {})


def to_rows(names: list[str], columns: list[list[Any]], count: int) -> list[Row]:
    """Row's own constructor is several times slower."""
    values = zip(*columns, strict=True) if columns else itertools.repeat((), count)
    rows = list(map(tuple.__new__, itertools.repeat(Row), values))
    for row in rows:
        row.__dict__["__fields__"] = names
    return rows


@functools.cache
def _zone(name: str) -> datetime.tzinfo | None:
    return datetime.datetime.strptime(name, "%z").tzinfo if name[0] in "+-" else zoneinfo.ZoneInfo(name)


def _local_time(micros: int) -> datetime.datetime:
    if abs(micros) < _MICROS_EXACT_AS_FLOAT:
        return datetime.datetime.fromtimestamp(micros / 1e6)
    seconds, fraction = divmod(micros, 1_000_000)
    return datetime.datetime.fromtimestamp(seconds).replace(microsecond=fraction)


def _arrow_text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _require(exact: type) -> Callable[[Any], Any]:
    def check(value: Any) -> Any:
        if not isinstance(value, exact):
            raise TypeError
        return value

    return check


def _to_integer(number: int | float | decimal.Decimal, limit: int, safe: bool) -> int:
    if not -limit <= number < limit or (safe and int(number) != number):
        raise ValueError
    return int(number)


def _to_float(number: int | float | decimal.Decimal) -> float:
    rounded = float(number)
    if rounded != number and not math.isnan(rounded) and decimal.Decimal(repr(rounded)) != number:
        raise ValueError
    return rounded


def _to_decimal(number: int | float | decimal.Decimal, wanted: pa.DataType, rounding: str) -> decimal.Decimal | None:
    """A Decimal is rounded to the declared scale, as in Spark. A float must fit as it is."""
    exact = decimal.Decimal(repr(number) if isinstance(number, float) else number)
    if exact.is_nan():
        return None
    rounded = exact.quantize(decimal.Decimal(1).scaleb(-wanted.scale), rounding, _WIDE_DECIMALS)
    if len(rounded.as_tuple().digits) > wanted.precision or (isinstance(number, float) and rounded != exact):
        raise ValueError
    return rounded


def _to_boolean(value: Any) -> bool:
    if not isinstance(value, int | float) or value not in (0, 1):
        raise TypeError
    return bool(value)


def _to_bytes(value: Any) -> bytes:
    return value.encode() if isinstance(value, str) else bytes(memoryview(value))


def _to_date(value: Any) -> datetime.date:
    """As in Spark, a datetime gives its day."""
    return _to_datetime(value).date()


def _to_datetime(value: Any) -> datetime.datetime:
    if type(value) is datetime.datetime:
        return value
    if isinstance(value, datetime.datetime):
        return datetime.datetime.combine(value.date(), value.timetz())  # No longer a pandas.Timestamp.
    return datetime.datetime.combine(value, datetime.time())


def _to_wall_clock(value: Any) -> datetime.datetime:
    return _to_datetime(value).replace(tzinfo=None)
