"""The engine holds a user-defined type as its SQL type, and remembers it in the column's metadata."""

import json
from collections.abc import Callable
from typing import Any

from pyspark.sql.types import ArrayType, DataType, MapType, StructType, UserDefinedType, _create_row, _has_type

_WRITTEN_TYPE = "__firesteel_type"  # src/connect/translate/types.cpp writes it.


def restorer(metadata: str) -> Callable[[Any], Any] | None:
    """What makes the user's objects of a column's values, if it has any."""
    written = json.loads(metadata or "{}").get(_WRITTEN_TYPE)
    if written is None:
        return None
    from google.protobuf import text_format
    from pyspark.sql.connect import proto, types

    data_type = types.proto_schema_to_pyspark_data_type(text_format.Parse(written, proto.DataType()))
    return lambda value: restore(value, data_type)


def holds_any(data_type: DataType) -> bool:
    return bool(_has_type(data_type, UserDefinedType))


def restore(value: Any, data_type: DataType) -> Any:
    if value is None:
        return None
    if isinstance(data_type, UserDefinedType):
        return data_type.deserialize(value)
    if isinstance(data_type, ArrayType):
        return [restore(element, data_type.elementType) for element in value]
    if isinstance(data_type, MapType):
        return {restore(key, data_type.keyType): restore(item, data_type.valueType) for key, item in value.items()}
    if isinstance(data_type, StructType):
        return _create_row(value.__fields__, list(map(restore, value, (field.dataType for field in data_type))))
    return value
