"""Rows to and from Arrow blocks, for RDDs that come from or become DataFrames."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import pyarrow as pa
from pyspark.sql.types import DataType, Row, StructType, _make_type_verifier

from firesteel.rdd import blocks
from firesteel.rdd.blocks import Block, Output
from firesteel.worker import user_types, values
from firesteel.worker.values import Conversion


def _conversion(binary_as_bytes: bool = True) -> Conversion:
    return Conversion(
        function="that gives the RDD's rows",
        pickled=True,
        from_pandas=False,
        time_zone=None,
        safe=True,
        binary_as_bytes=binary_as_bytes,
    )


def read_rows(schema: StructType, binary_as_bytes: bool, source: Iterable[Block]) -> Iterator[Row]:
    conversion, names = _conversion(binary_as_bytes), schema.fieldNames()
    with_user_types = {index for index, field in enumerate(schema) if user_types.holds_any(field.dataType)}

    def to_rows(block: Block) -> list[Row]:
        batch = pa.ipc.open_stream(block).read_next_batch()
        columns = list(map(conversion.to_values, batch.columns))
        for index in with_user_types:
            columns[index] = [user_types.restore(value, schema[index].dataType) for value in columns[index]]
        return values.to_rows(names, columns, batch.num_rows)

    return chain.from_iterable(map(to_rows, source))


def write_rows(
    row_type: pa.StructType, checked: DataType | None, is_bare: bool, rows: Iterable[Any]
) -> Iterator[Output]:
    """A bare element is the value of the only column. Each element must be of the type `checked`, if there is one."""
    check = None if checked is None else _make_type_verifier(checked)
    return blocks.to_outputs(partial(_to_block, row_type, check, is_bare), rows)


def _to_block(row_type: pa.StructType, check: Any, is_bare: bool, rows: list[Any]) -> bytes:
    if check is not None:
        for row in rows:
            check(row)
    structs = _conversion().to_array(list(zip(rows)) if is_bare else rows, row_type)
    batch = pa.RecordBatch.from_struct_array(structs)
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema) as writer:
        writer.write_batch(batch)
    return bytes(sink.getvalue())
