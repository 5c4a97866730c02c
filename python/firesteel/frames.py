"""Makes the Connect client's DataFrame methods behave as the classic ones."""

import functools
from collections.abc import Callable
from typing import Any

from pyspark.sql import functions
from pyspark.sql.connect.column import Column
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.group import GroupedData
from pyspark.sql.connect.readwriter import DataFrameReader
from pyspark.sql.connect.udf import UserDefinedFunction

from firesteel import binding, conversions
from firesteel.jvm_order import map_order
from firesteel.rdd import frames as rdd_frames

_AGGREGATE_NAMES = {"average": "avg", "mean": "avg", "size": "count", "std": "stddev"}


def _aggregate(original: Callable[..., Any], grouped: GroupedData, *columns: Any) -> Any:
    if len(columns) == 1 and isinstance(columns[0], dict):
        names = {column: columns[0][column].lower() for column in map_order(columns[0])}
        return original(grouped, {column: _AGGREGATE_NAMES.get(name, name) for column, name in names.items()})
    return original(grouped, *columns)


def _taking_a_list(original: Callable[..., Any], frame: DataFrame, *columns: Any) -> Any:
    return original(frame, *(columns[0] if len(columns) == 1 and isinstance(columns[0], list) else columns))


def _for_each(frame: DataFrame, f: Callable[[Any], object]) -> None:
    """The client's own warns about its type hints, and collects a row for each row."""

    def visit(row: Any) -> bool:
        f(row)
        return True

    visited = functions.udf(visit, "boolean", useArrow=False)(functions.struct("*"))
    frame.select(visited.alias("visited")).agg(functions.count("visited")).collect()


def _wrap(owner: type, name: str, wrapper: Callable[..., Any]) -> None:
    """`wrapper` gets the method that it replaces as its first argument."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def method(*arguments: Any, **named: Any) -> Any:
        return wrapper(original, *arguments, **named)

    setattr(owner, name, method)


def install() -> None:
    replacements = [
        (DataFrame, "__new__", lambda owner, *_arguments, **_named: object.__new__(owner)),  # It ran __init__ twice.
        (DataFrame, "agg", lambda frame, *columns: frame.groupBy().agg(*columns)),
        (DataFrame, "foreach", _for_each),
        (DataFrame, "isEmpty", DataFrame.isEmpty.__wrapped__),  # Its cache kept every DataFrame alive.
        (DataFrame, "rdd", property(rdd_frames.to_rdd)),
        (DataFrame, "toJSON", rdd_frames.to_json),
        (Column, "outer", binding.outer_reference),
    ]
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)
    _wrap(DataFrame, "__init__", binding.bind_new_frame)
    _wrap(DataFrame, "_col", binding.column_of_frame)
    _wrap(DataFrame, "__getitem__", binding.column_by_item)
    _wrap(DataFrame, "__getattr__", binding.column_by_attribute)
    for action in ("count", "isEmpty", "take"):
        _wrap(DataFrame, action, binding.run_unbound)
    _wrap(UserDefinedFunction, "_build_common_inline_user_defined_function", binding.pickle_at_first_call)
    _wrap(DataFrameReader, "schema", binding.check_schema_text)
    for reader in ("csv", "json", "xml"):
        _wrap(DataFrameReader, reader, rdd_frames.read_strings)
    _wrap(DataFrame, "cube", _taking_a_list)
    _wrap(DataFrame, "rollup", _taking_a_list)
    _wrap(DataFrame, "toPandas", conversions.to_pandas)
    _wrap(GroupedData, "agg", _aggregate)
