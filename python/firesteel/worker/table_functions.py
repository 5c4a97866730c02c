"""User-defined table functions: classes with eval, and perhaps analyze, terminate and cleanup."""

import inspect
import itertools
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa
from pyspark import cloudpickle
from pyspark.sql.pandas.types import from_arrow_type, to_arrow_schema
from pyspark.sql.types import StructType

from firesteel.worker.dialects import ROWS_PER_ANSWER, ArrowDialect, batch_of
from firesteel.worker.job import Call, CallKind, JobKind, Rows


def run(call: Call, kind: JobKind, inputs: Iterator[Rows]) -> Generator[pa.RecordBatch, None, None]:
    """Each group gets an instance of the class; without groups, the whole partition gets one."""
    runner = _ArrowRunner(call) if call.kind == CallKind.ARROW_TABLE else _RowRunner(call, kind)
    try:
        for batch, starts in inputs:
            arguments = runner.convert(call.operands(batch))
            for begin, end in itertools.pairwise(starts or (0, batch.num_rows)):
                yield from runner.evaluate(arguments, begin, end)
                if starts:
                    yield from runner.terminate()
            yield from runner.flush()
        yield from runner.terminate()
        yield from runner.flush()
    finally:
        runner.clean_up()


def analyze(call: Call, inputs: Iterator[Rows]) -> Generator[pa.RecordBatch, None, None]:
    """Answers with the row that src/python/table_function_binding.cpp reads."""
    from pyspark.sql.udtf import AnalyzeArgument, AnalyzeResult

    ((batch, _),) = inputs
    arguments = [
        AnalyzeArgument(
            dataType=from_arrow_type(column.type, prefer_timestamp_ntz=True),
            value=call.conversion.to_values(column)[0],
            isTable=position in call.tables,
            isConstantExpression=call.constant[position],
        )
        for position, column in enumerate(call.operands(batch))
    ]
    result = call.by_position(call.function.analyze)(*arguments)
    if not isinstance(result, AnalyzeResult) or not isinstance(result.schema, StructType):
        raise TypeError(f"The analyze method of {call.name} must return an AnalyzeResult whose schema is a StructType.")
    schema = pa.BufferOutputStream()
    pa.ipc.new_stream(schema, to_arrow_schema(result.schema)).close()
    order = [
        {
            "expr": key.name,
            "ascending": key.ascending,
            "nulls_first": key.ascending if key.overrideNullsFirst is None else key.overrideNullsFirst,
        }
        for key in result.orderBy
    ]
    selected = [
        f"{column.name} AS `{column.alias.replace('`', '``')}`" if column.alias else column.name
        for column in result.select
    ]
    sort_key = pa.struct([("expr", pa.string()), ("ascending", pa.bool_()), ("nulls_first", pa.bool_())])
    yield batch_of(
        [
            pa.array([schema.getvalue().to_pybytes()]),
            pa.array([cloudpickle.dumps(result)]),
            pa.array([bool(result.withSinglePartition)]),
            pa.array([[key.name for key in result.partitionBy]], pa.list_(pa.string())),
            pa.array([order], pa.list_(sort_key)),
            pa.array([selected], pa.list_(pa.string())),
        ]
    )


class _Runner:
    """The life of the user's instances."""

    def __init__(self, call: Call) -> None:
        from pyspark.sql import udtf

        self.call = call
        self.skip_rest: Any = getattr(udtf, "SkipRestOfInputTableException", ())  # PySpark 3.5 has none.
        self.skipping = False
        self._instance: Any = None

    def eval_method(self) -> Callable[..., Any]:
        if self._instance is None:
            user_class = self.call.function
            takes_analysis = self.call.analysis is not None and len(inspect.getfullargspec(user_class).args) > 1
            self._instance = user_class(self.call.analysis) if takes_analysis else user_class()
            self.skipping = False
        return self.call.by_position(self._instance.eval)

    def last_results(self) -> Iterator[Any]:
        if hasattr(self._instance, "terminate"):
            yield from self.results_of("terminate", self._instance.terminate())
        self.clean_up()

    def clean_up(self) -> None:
        instance, self._instance = self._instance, None
        if hasattr(instance, "cleanup"):
            instance.cleanup()

    def results_of(self, method: str, returned: Any) -> Iterable[Any]:
        if returned is None:
            return ()
        if not isinstance(returned, Iterable):
            raise TypeError(
                f"[UDTF_RETURN_NOT_ITERABLE] The {method} method of {self.call.name} must yield its rows, "
                f"but returned {type(returned).__name__}."
            )
        return returned


class _RowRunner(_Runner):
    def __init__(self, call: Call, kind: JobKind) -> None:
        super().__init__(call)
        self._kind = kind
        self._rows: list[Any] = []
        self._sources: list[int] = []  # For each of _rows, the row of the latest input that gave it.
        self._source = 0

    def convert(self, arguments: list[pa.Array]) -> list[Any]:
        return [self.call.conversion.to_values(argument) for argument in arguments]

    def evaluate(self, arguments: list[Any], begin: int, end: int) -> Iterator[pa.RecordBatch]:
        evaluate = self.eval_method()
        self._source = end - 1  # As in Spark, what terminate gives stands beside the last row.
        if self.skipping:
            return
        try:
            for source, *values in zip(range(begin, end), *(column[begin:end] for column in arguments), strict=True):
                gave_nothing = True
                for row in self.results_of("eval", evaluate(*values)):
                    gave_nothing = False
                    if self._add(row, source):
                        yield from self.flush()
                if gave_nothing and self._kind == JobKind.GENERATE_OUTER:
                    self._add(None, source)
        except self.skip_rest:
            self.skipping = True

    def terminate(self) -> Iterator[pa.RecordBatch]:
        for row in self.last_results():
            if self._add(row, self._source):
                yield from self.flush()

    def flush(self) -> Iterator[pa.RecordBatch]:
        if not self._rows:
            return
        conversion = self.call.conversion
        fields = zip(zip(*self._rows, strict=True), self.call.result_type, strict=True)
        columns = [conversion.to_array(values, field.type) for values, field in fields]
        if self._kind != JobKind.MAP:
            columns.append(conversion.to_array(self._sources, pa.int32()))
        self._rows, self._sources = [], []
        yield batch_of(columns)

    def _add(self, row: Any, source: int) -> bool:
        """Whether enough rows are waiting to be sent."""
        wanted = self.call.result_type
        if type(row) is not tuple or len(row) != wanted.num_fields:
            row = self._as_tuple(row, wanted)
        self._rows.append(row)
        self._sources.append(source)
        return len(self._rows) >= ROWS_PER_ANSWER

    def _as_tuple(self, row: Any, wanted: pa.StructType) -> Sequence[Any]:
        if row is None:
            return [None] * len(wanted)
        return tuple(self.call.conversion.fields_of(row, wanted, wanted.names))


class _ArrowRunner(_Runner):
    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self._dialect = ArrowDialect(call)

    def convert(self, arguments: list[pa.Array]) -> list[Any]:
        return [
            self._dialect.table(argument) if position in self.call.tables else argument
            for position, argument in enumerate(arguments)
        ]

    def evaluate(self, arguments: list[Any], begin: int, end: int) -> Iterator[pa.RecordBatch]:
        evaluate = self.eval_method()
        if self.skipping:
            return
        try:
            returned = evaluate(*[argument.slice(begin, end - begin) for argument in arguments])
            yield from map(self._dialect.streamed_result, self.results_of("eval", returned))
        except self.skip_rest:
            self.skipping = True

    def terminate(self) -> Iterator[pa.RecordBatch]:
        return map(self._dialect.streamed_result, self.last_results())

    def flush(self) -> Iterator[pa.RecordBatch]:
        return iter(())
