"""A data source that reads and writes a PostgreSQL table, through psycopg. See docs/data-sources.md.

Options:
  url              A libpq connection string.
  password         If the url has none.
  table            The table's name, as PostgreSQL stores it. It must exist.
  namespace        Its PostgreSQL schema; public by default.
  partitionColumn  A column of integers, whose range is cut into numPartitions pieces that are read in parallel.
"""

import itertools
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import psycopg
from psycopg.sql import SQL, Composable, Identifier
from pyspark.sql import Row, types
from pyspark.sql import datasource as api

TYPES = {
    "bool": types.BooleanType(),
    "bytea": types.BinaryType(),
    "date": types.DateType(),
    "float4": types.FloatType(),
    "float8": types.DoubleType(),
    "int2": types.ShortType(),
    "int4": types.IntegerType(),
    "int8": types.LongType(),
    "text": types.StringType(),
    "timestamp": types.TimestampNTZType(),
    "timestamptz": types.TimestampType(),
    "varchar": types.StringType(),
}

# {0} is the column, and {1} the parameter that holds the filter's value.
CONDITIONS = {
    api.EqualTo: "{0} = {1}",
    api.EqualNullSafe: "{0} IS NOT DISTINCT FROM {1}",
    api.GreaterThan: "{0} > {1}",
    api.GreaterThanOrEqual: "{0} >= {1}",
    api.LessThan: "{0} < {1}",
    api.LessThanOrEqual: "{0} <= {1}",
    api.In: "{0} = ANY({1})",
    api.IsNull: "{0} IS NULL",
    api.IsNotNull: "{0} IS NOT NULL",
    api.StringStartsWith: "starts_with({0}, {1})",
    api.StringContains: "strpos({0}, {1}) > 0",
}


class Table:
    def __init__(self, options: dict[str, str]) -> None:
        self._options = options
        self.namespace = options.get("namespace", "public")
        self.name = Identifier(self.namespace, options["table"])

    def connect(self) -> psycopg.Connection:
        """As a context manager, it is one transaction. Parameters are $1, $2 and so on, so a name may hold a %."""
        connection = psycopg.connect(self._options["url"], password=self._options.get("password"))
        connection.cursor_factory = psycopg.RawCursor
        connection.server_cursor_factory = psycopg.RawServerCursor
        return connection


class PostgresSource(api.DataSource):
    @classmethod
    def name(cls) -> str:
        return "postgres"

    def schema(self) -> types.StructType:
        table = Table(self.options)
        with table.connect() as connection:
            columns = connection.execute(SQL("SELECT * FROM {} LIMIT 0").format(table.name)).description
            return types.StructType([types.StructField(column.name, spark_type(column)) for column in columns])

    def reader(self, schema: types.StructType) -> "Reader":
        partitions = int(self.options.get("numPartitions", "4"))
        return Reader(Table(self.options), schema, self.options.get("partitionColumn"), partitions)

    def writer(self, schema: types.StructType, overwrite: bool) -> "Writer":
        writer = Writer(Table(self.options), schema, overwrite)
        writer.create_stage()
        return writer


def spark_type(column: psycopg.Column) -> types.DataType:
    known = psycopg.postgres.types.get(column.type_code)
    name = known.name if known is not None and known.oid == column.type_code else None
    if name == "numeric" and column.precision is not None:
        return types.DecimalType(column.precision, column.scale)
    if name not in TYPES:
        raise TypeError(f"The column {column.name} is of type {column.type_display}. Read a view that casts it.")
    return TYPES[name]


def column_list(schema: types.StructType) -> Composable:
    return SQL(", ").join(map(Identifier, schema.names))


@dataclass
class KeyRange(api.InputPartition):
    """An end that is None is open. The first range has the NULLs too."""

    begin: int | None
    end: int | None


class Reader(api.DataSourceReader):
    def __init__(self, table: Table, schema: types.StructType, key: str | None, partitions: int) -> None:
        self._table = table
        self._schema = schema
        self._key = key
        self._partitions = partitions
        self._filters: list[api.Filter] = []

    def pushFilters(self, filters: list[api.Filter]) -> Iterator[api.Filter]:  # noqa: N802
        for each in filters:
            test = each.child if isinstance(each, api.Not) else each
            if type(test) in CONDITIONS and len(test.attribute) == 1:
                self._filters.append(each)
            else:
                yield each

    def partitions(self) -> list[KeyRange]:
        if self._key is None:
            return [KeyRange(None, None)]
        query = SQL("SELECT min({0}), max({0}) FROM {1}").format(Identifier(self._key), self._table.name)
        with self._table.connect() as connection:
            least, greatest = connection.execute(query).fetchone()
        if least is None:
            return [KeyRange(None, None)]
        cuts = {least + (greatest - least + 1) * piece // self._partitions for piece in range(1, self._partitions)}
        return [KeyRange(*ends) for ends in itertools.pairwise([None, *sorted(cuts), None])]

    def read(self, partition: KeyRange) -> Iterator[tuple[Any, ...]]:
        values: list[Any] = []
        conditions = [self._condition(each, values) for each in self._filters]
        if partition.begin is not None:
            conditions.append(self._condition(api.GreaterThanOrEqual((self._key,), partition.begin), values))
        if partition.end is not None:
            beyond = self._condition(api.GreaterThanOrEqual((self._key,), partition.end), values)
            conditions.append(SQL("({}) IS NOT TRUE").format(beyond))
        query = SQL("SELECT {} FROM {} WHERE {}").format(
            column_list(self._schema), self._table.name, SQL(" AND ").join(conditions or [SQL("TRUE")])
        )
        # A named cursor stays on the server, so a partition need not fit in memory.
        with self._table.connect() as connection, connection.cursor("rows", binary=True) as cursor:
            cursor.itersize = 10_000
            yield from cursor.execute(query, values)

    def _condition(self, test: api.Filter, values: list[Any]) -> Composable:
        """Adds the filter's value to `values`: it is never a part of the query's text."""
        if isinstance(test, api.Not):
            return SQL("NOT ({})").format(self._condition(test.child, values))
        (name,) = test.attribute
        column: Composable = Identifier(name)
        if name in self._schema.names and isinstance(self._schema[name].dataType, types.StringType):
            column = SQL('{} COLLATE "C"').format(column)  # Spark compares bytes.
        if hasattr(test, "value"):
            values.append(test.value)
        return SQL(CONDITIONS[type(test)]).format(column, SQL(f"${len(values)}"))


@dataclass
class Staged(api.WriterCommitMessage):
    task: uuid.UUID


class Writer(api.DataSourceWriter):
    """Tasks copy their rows into a staging table. One transaction then moves those of the tasks that count."""

    def __init__(self, table: Table, schema: types.StructType, overwrite: bool) -> None:
        self._table = table
        self._schema = schema
        self._overwrite = overwrite
        name = f"staged_{uuid.uuid4().hex}"
        self._stage = Identifier(table.namespace, name)
        self._names = {"target": table.name, "stage": self._stage, "task": Identifier(name)}

    def create_stage(self) -> None:
        create = "CREATE TABLE {stage} AS SELECT NULL::uuid AS {task}, {columns} FROM {target} WITH NO DATA"
        with self._table.connect() as connection:
            connection.execute(self._sql(create))

    def write(self, iterator: Iterator[Row]) -> Staged:
        task = uuid.uuid4()
        instants = [isinstance(column.dataType, types.TimestampType) for column in self._schema]
        with (
            self._table.connect() as connection,
            connection.cursor().copy(self._sql("COPY {stage} FROM STDIN")) as copy,
        ):
            for row in iterator:
                copy.write_row([task, *map(with_zone, row, instants)])
        return Staged(task)

    def commit(self, messages: list[Staged]) -> None:
        move = "INSERT INTO {target} ({columns}) SELECT {columns} FROM {stage} WHERE {task} = ANY($1)"
        with self._table.connect() as connection:
            if self._overwrite:
                connection.execute(self._sql("TRUNCATE {target}"))
            connection.execute(self._sql(move), [[message.task for message in messages]])
            connection.execute(self._sql("DROP TABLE {stage}"))

    def abort(self, messages: list[Staged | None]) -> None:
        with self._table.connect() as connection:
            connection.execute(self._sql("DROP TABLE IF EXISTS {stage}"))

    def _sql(self, template: str) -> Composable:
        return SQL(template).format(columns=column_list(self._schema), **self._names)


def with_zone(value: Any, is_instant: bool) -> Any:
    """A TIMESTAMP comes as the worker's local time, which need not be the database's."""
    return value.astimezone() if is_instant and isinstance(value, datetime) else value
