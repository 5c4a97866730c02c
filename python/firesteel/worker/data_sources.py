"""The steps of reading and writing a DataSource. src/python/data_source.h is the other side.

Each step is a task of its own, perhaps in another worker, so the user's objects travel between them as pickles.
"""

import datetime
import functools
import itertools
import json
import pickle
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, NoReturn

import pyarrow as pa
from pyspark import cloudpickle
from pyspark.errors import PySparkAssertionError, PySparkRuntimeError
from pyspark.sql import datasource as api
from pyspark.sql.types import Row, StructType

from firesteel.worker.dialects import ROWS_PER_ANSWER, ArrowDialect, batch_of
from firesteel.worker.job import Call, JobKind, Rows
from firesteel.worker.user_types import restorer
from firesteel.worker.values import Conversion, to_rows

_PUSHDOWN_SETTING = "spark.sql.python.filterPushdown.enabled"


def run(call: Call, kind: JobKind, inputs: Iterator[Rows]) -> Generator[pa.RecordBatch, None, None]:
    """The input is one row of arguments. `call.analysis` is the object that an earlier step made."""
    ((batch, _),) = inputs
    arguments = [call.conversion.to_values(column)[0] for column in call.operands(batch)]
    if kind == JobKind.READ:
        yield from _read(call, pickle.loads(arguments[0]))
    elif kind in (JobKind.COMMIT, JobKind.ABORT):
        conclude = call.analysis.commit if kind == JobKind.COMMIT else call.analysis.abort
        conclude([None if message is None else pickle.loads(message) for message in arguments[0]])
    else:
        yield batch_of(_PLANNING_STEPS[kind](call, *arguments))


def _open(call: Call, options: str, wants_schema: bool) -> list[pa.Array]:
    if not (isinstance(call.function, type) and issubclass(call.function, api.DataSource)):
        _fail_type("a subclass of DataSource", call.function)
    given: Any = api.CaseInsensitiveDict(json.loads(options))
    source = call.function(options=given)
    schema = source.schema() if wants_schema else ""
    if not isinstance(schema, str | StructType):
        _fail_type("a StructType or a string from schema()", schema)
    return [_pickled(source), _one(schema if isinstance(schema, str) else schema.json(), pa.string())]


def _plan_read(call: Call, schema: str, pushes_filters: bool, *filters: Row) -> list[pa.Array]:
    reader = call.analysis.reader(schema=StructType.fromJson(json.loads(schema)))
    if not isinstance(reader, api.DataSourceReader):
        _fail_type("an instance of DataSourceReader", reader)
    if not pushes_filters and _takes_filters(reader):
        raise PySparkAssertionError(
            errorClass="DATA_SOURCE_PUSHDOWN_DISABLED",
            messageParameters={"type": type(reader).__name__, "conf": _PUSHDOWN_SETTING},
        )
    applied = _push(reader, list(map(_filter, filters))) if filters else []
    partitions = [cloudpickle.dumps(partition) for partition in _partitions(reader)]
    return [_pickled(reader), _one(partitions, pa.list_(pa.binary())), _one(applied, pa.list_(pa.bool_()))]


def _takes_filters(reader: Any) -> bool:
    return getattr(type(reader), "pushFilters", None) is not getattr(api.DataSourceReader, "pushFilters", None)


def _filter(written: Row) -> Any:
    """From the struct that src/python/source_filters.cpp makes."""
    name, negated, path, constants, are_instants = written
    if are_instants:
        constants = [moment.astimezone(datetime.timezone.utc) for moment in constants]
    made = getattr(api, name)(tuple(path), *([constants] if name == "In" else constants))
    return api.Not(made) if negated else made


def _push(reader: Any, filters: list[Any]) -> list[bool]:
    """Which of the filters the reader applies itself."""
    declined = set(map(id, reader.pushFilters(list(filters))))
    if not declined <= set(map(id, filters)):
        raise PySparkRuntimeError(
            errorClass="DATA_SOURCE_EXTRANEOUS_FILTERS", messageParameters={"type": type(reader).__name__}
        )
    return [id(each) not in declined for each in filters]


def _partitions(reader: Any) -> list[Any]:
    """A reader that has none is called once, with None."""
    try:
        partitions = reader.partitions()
    except NotImplementedError:
        return [None]
    if not isinstance(partitions, list | tuple):
        _fail_type("a list from partitions()", partitions)
    for partition in partitions:
        if not isinstance(partition, api.InputPartition):
            _fail_type("each partition to be an InputPartition", partition)
    return list(partitions) or [None]


def _read(call: Call, partition: Any) -> Iterator[pa.RecordBatch]:
    for is_arrow, items in itertools.groupby(call.analysis.read(partition), lambda item: type(item) is pa.RecordBatch):
        if is_arrow:
            yield from (_conform_batch(call, batch) for batch in items)
            continue
        while rows := list(itertools.islice(map(_as_tuple(call), items), ROWS_PER_ANSWER)):
            fields = zip(zip(*rows, strict=True), call.result_type, strict=True)
            yield batch_of([call.conversion.to_array(values, field.type) for values, field in fields])


def _as_tuple(call: Call) -> Callable[[Any], tuple[Any, ...]]:
    """A Row with names is matched by them. A list is copied at once, since the reader may use it again."""
    names = call.result_type.names

    def convert(row: Any) -> tuple[Any, ...]:
        if type(row) is tuple and len(row) == len(names):
            return row
        if not isinstance(row, tuple | list):
            raise PySparkRuntimeError(
                errorClass="DATA_SOURCE_INVALID_RETURN_TYPE",
                messageParameters={
                    "type": type(row).__name__,
                    "name": call.name,
                    "supported_types": "tuple, list, Row or pyarrow.RecordBatch",
                },
            )
        if len(row) != len(names):
            _fail_columns(len(names), len(row))
        return tuple(row[position] for position in _positions(getattr(row, "__fields__", names), names))

    return convert


def _conform_batch(call: Call, batch: pa.RecordBatch) -> pa.RecordBatch:
    return ArrowDialect(call).streamed_result(batch.select(_positions(batch.schema.names, call.result_type.names)))


def _positions(given: list[str], wanted: list[str]) -> Iterable[int]:
    if given == wanted:
        return range(len(wanted))
    if sorted(given) != sorted(wanted):
        _fail_columns(wanted, given)
    return [given.index(name) for name in wanted]


def _plan_write(call: Call, schema: str, overwrite: bool) -> list[pa.Array]:
    columns = StructType.fromJson(json.loads(schema))
    writer = call.analysis.writer(columns, overwrite)
    if not isinstance(writer, api.DataSourceWriter):
        _fail_type("an instance of DataSourceWriter", writer)
    task = functools.partial(_write, writer, columns, call.conversion)
    return [_pickled(writer), _pickled((task,))]  # As PySpark pickles the function of a mapInArrow.


def _write(
    writer: Any, columns: StructType, conversion: Conversion, batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    takes_arrow = isinstance(writer, api.DataSourceArrowWriter)
    message = writer.write(batches if takes_arrow else _rows(batches, columns, conversion))
    if not isinstance(message, api.WriterCommitMessage):
        _fail_type("a WriterCommitMessage from write()", message)
    yield batch_of([_pickled(message)])


def _rows(batches: Iterator[pa.RecordBatch], columns: StructType, conversion: Conversion) -> Iterator[Row]:
    restorers = [restorer(json.dumps(column.metadata)) for column in columns]
    for batch in batches:
        values = [
            column if restore is None else list(map(restore, column))
            for column, restore in zip(map(conversion.to_values, batch.columns), restorers, strict=True)
        ]
        yield from to_rows(columns.names, values, batch.num_rows)


def _one(value: Any, arrow_type: pa.DataType) -> pa.Array:
    return pa.array([value], arrow_type)


def _pickled(value: Any) -> pa.Array:
    return _one(cloudpickle.dumps(value), pa.binary())


def _fail_type(expected: str, actual: Any) -> NoReturn:
    raise PySparkRuntimeError(
        errorClass="DATA_SOURCE_TYPE_MISMATCH",
        messageParameters={"expected": expected, "actual": f"'{type(actual).__name__}'"},
    )


def _fail_columns(expected: object, actual: object) -> NoReturn:
    raise PySparkRuntimeError(
        errorClass="DATA_SOURCE_RETURN_SCHEMA_MISMATCH",
        messageParameters={"expected": str(expected), "actual": str(actual)},
    )


_PLANNING_STEPS: dict[JobKind, Callable[..., list[pa.Array]]] = {
    JobKind.OPEN_SOURCE: _open,
    JobKind.PLAN_READ: _plan_read,
    JobKind.PLAN_WRITE: _plan_write,
}
