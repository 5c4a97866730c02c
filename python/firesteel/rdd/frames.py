"""DataFrames to and from RDDs, and the readers that take an RDD of strings."""

import copy
import json
import re
import uuid
from collections.abc import Callable, Iterable, Sized
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark.errors import PySparkTypeError, PySparkValueError
from pyspark.sql import functions
from pyspark.sql.connect import plan, proto
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.pandas.types import to_arrow_type
from pyspark.sql.types import DataType, StructType, _has_nulltype, _infer_schema, _merge_type

from firesteel import threads
from firesteel.rdd import blocks, jobs, lineage, rows, text
from firesteel.rdd.api import RDD
from firesteel.rdd.nodes import Definition, Node

_ROWS_TO_FIND_TYPES = 100
_RECORD_SEPARATOR = "\x1e"


def _is_on(session: Any, key: str, default: str = "false") -> bool:
    return bool(session.conf.get(key, default).lower() == "true")


def to_rdd(frame: DataFrame) -> RDD[Any]:
    if "_rdd" not in vars(frame):
        session: Any = frame.sparkSession
        client, logical_plan = session.client, frame._plan
        fields = {"user": client._user_id or "", "session": client._session_id}

        def describe() -> Definition:
            labelled = {**fields, "labels": threads.current.job_labels()}
            return Definition("DefineRows", labelled, [logical_plan.plan(client).SerializeToString()])

        as_bytes = _is_on(session, "spark.sql.execution.pyspark.binaryAsBytes", "true")
        context = session.sparkContext
        source = lineage.Source(
            context._site, "SQLExecutionRDD", "rdd", describe, partial(rows.read_rows, frame.schema, as_bytes)
        )
        vars(frame)["_rdd"] = context._rdd(source)
    rdd: RDD[Any] = vars(frame)["_rdd"]
    return rdd


def to_json(frame: DataFrame, use_unicode: bool = True) -> RDD[Any]:
    texts = to_rdd(frame.select(functions.to_json(functions.struct("*")))).keys()  # type: ignore[arg-type]
    return texts if use_unicode else texts.map(str.encode)


class _RddScan(plan.LogicalPlan):
    def __init__(self, node: Node, schema: StructType) -> None:
        super().__init__(None)
        self._node, self._schema = node, schema

    def plan(self, session: Any) -> proto.Relation:
        relation = self._create_proto_relation()
        relation.extension.type_url = "firesteel/rdd"
        relation.extension.value = json.dumps({"rdd": self._node.id, "schema": self._schema.json()}).encode()
        return relation


def to_frame(session: Any, rdd: RDD[Any], schema: Any, ratio: float | None, verify: bool) -> DataFrame:
    if isinstance(schema, DataType):
        given = shown = schema if isinstance(schema, StructType) else StructType().add("value", schema)
        checked, is_bare = schema if verify else None, given is not schema
    elif schema is None or isinstance(schema, list | tuple):
        given = _infer(session, rdd, list(schema) if schema else None, ratio)
        shown, checked, is_bare = _renamed(given, schema or []), None, False
    else:
        raise PySparkTypeError(f"A schema is a DataType, a string or a list of names, not {type(schema).__name__}.")
    row_type = pa.struct([(field.name, to_arrow_type(field.dataType)) for field in given])
    written = rdd._then_whole("toDF", partial(rows.write_rows, row_type, checked, is_bare))
    frame = DataFrame(_RddScan(written._plan.function(), shown), session)
    frame._cached_schema = copy.deepcopy(shown)
    return frame


def _infer(session: Any, rdd: RDD[Any], names: list[str] | None, ratio: float | None) -> StructType:
    infer = partial(
        _infer_schema,
        names=names,
        infer_dict_as_struct=_is_on(session, "spark.sql.pyspark.inferNestedDictAsStruct.enabled"),
        infer_array_from_first_element=_is_on(
            session, "spark.sql.pyspark.legacy.inferArrayTypeFromFirstElement.enabled"
        ),
        infer_map_from_first_pair=_is_on(session, "spark.sql.pyspark.legacy.inferMapTypeFromFirstPair.enabled"),
        prefer_timestamp_ntz=session.conf.get("spark.sql.timestampType", "") == "TIMESTAMP_NTZ",
    )
    first = rdd.first()
    if isinstance(first, Sized) and not len(first):
        raise PySparkValueError(errorClass="CANNOT_INFER_EMPTY_SCHEMA", messageParameters={})
    schema: StructType = infer(first)
    if ratio is not None:
        return (rdd if ratio >= 0.99 else rdd.sample(False, float(ratio))).map(infer).fold(schema, _merge_type)  # type: ignore[no-any-return]
    later = iter(rdd.take(_ROWS_TO_FIND_TYPES)[1:] if _has_nulltype(schema) else ())
    while _has_nulltype(schema):
        if (row := next(later, None)) is None:
            raise PySparkValueError(errorClass="CANNOT_DETERMINE_TYPE", messageParameters={})
        schema = _merge_type(schema, infer(row))
    return schema


def _renamed(schema: StructType, names: Iterable[str]) -> StructType:
    fields = copy.deepcopy(schema.fields)
    for index, name in enumerate(names):
        fields[index].name = name
    return StructType(fields)


def read_strings(original: Callable[..., Any], reader: Any, path: Any, *arguments: Any, **named: Any) -> Any:
    """For json(), csv() and xml(). The strings go through a file, so that they meet the same parser and inference."""
    if not isinstance(path, RDD):
        return original(reader, path, *arguments, **named)
    reader = copy.copy(reader)
    options = {"mode": "PERMISSIVE"} | {key.lower(): value for key, value in reader._options.items()}
    options |= {key.lower(): str(value) for key, value in named.items() if key != "schema" and value is not None}
    if original.__name__ == "json":
        options |= {"multiline": "false", "linesep": _RECORD_SEPARATOR}
    if original.__name__ == "csv" and options.get("header", "").lower() == "true":
        path = _with_one_header(path, options.get("comment"))
    if original.__name__ == "xml" and (root := re.search(r"<([^\s<>/?!]+)", "".join(map(str, path.take(1))))):
        options["rowtag"] = root[1]  # Each string is one row, whatever its element is called.
    reader._options = options | {"encoding": "UTF-8"}
    file = _spool(path, options.get("linesep", "\n"))
    return original(reader, file, *arguments, **{key: named[key] for key in named.keys() & {"schema"}})


def _with_one_header(lines: RDD[Any], comment: str | None) -> RDD[Any]:
    """The lines may come from several files, each with the header."""
    records = lines.map(str).filter(lambda line: line.strip() and not (comment and line.startswith(comment)))
    header = records.take(1)
    return lines.ctx.parallelize(header, 1).union(records.filter(lambda line: [line] != header))


def _spool(strings: RDD[Any], separator: str) -> str:
    convert = partial(text.to_lines, separator=separator)
    written = strings._then_whole("read", partial(blocks.to_outputs, convert))._plan
    file = strings.ctx._folder / f"strings-{uuid.uuid4()}"
    with file.open("wb") as sink:
        sink.writelines(jobs.fetch(written, written.function()))
    return str(file)
