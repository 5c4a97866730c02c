"""Data sources that are written in Python."""

import itertools
import json
import subprocess
import threading
import time
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest
from pyspark.errors import AnalysisException, PySparkException, PythonException
from pyspark.sql import Row
from pyspark.sql import datasource as api
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

PUSHDOWN = "spark.sql.python.filterPushdown.enabled"


def source(spark, read, columns="a int, b string", **methods):
    """Registers a source named `made` whose reader has these methods, and gives a DataFrameReader of it."""
    reader = type("Reader", (api.DataSourceReader,), {"read": read, **methods})

    class Made(api.DataSource):
        def schema(self):
            return columns

        def reader(self, schema):
            made = reader()
            made.options, made.schema = self.options, schema
            return made

    spark.dataSource.register(Made)
    return spark.read.format("made")


def numbered(count):
    return lambda self: [api.InputPartition(number) for number in range(count)]


def test_partitions_keep_their_order(spark, rows):
    def read(self, partition):
        time.sleep(0.2 if partition.value == 0 else 0)
        return ((partition.value, str(n)) for n in range(0 if partition.value == 1 else 12_000))

    frame = source(spark, read, partitions=numbered(4)).load()
    assert rows(frame) == [(p, str(n)) for p in (0, 2, 3) for n in range(12_000)]
    assert frame.where(F.spark_partition_id() == F.col("a")).count() == frame.count() == 36_000


def test_options_paths_and_schemas(spark, rows):
    def read(self, partition):
        yield json.dumps([dict(self.options), self.options.get("KEY"), partition]), self.schema.simpleString()

    def seen(frame):
        ((options, schema),) = rows(frame)
        return *json.loads(options), schema

    reader = source(spark, read, StructType().add("x", "string", False, {"m": 1}).add("y", "string"))
    assert reader.load().schema == StructType().add("x", "string", False, {"m": 1}).add("y", "string")
    assert seen(reader.load(["p", "q"])) == ({"paths": '["p","q"]'}, None, None, "struct<x:string,y:string>")
    given = reader.option("Key", True).schema("c string, d string").load("p")
    assert seen(given) == ({"key": "true", "path": "p"}, "true", None, "struct<c:string,d:string>")
    spark.sql("CREATE OR REPLACE TEMPORARY VIEW of_source USING MADE OPTIONS (key 'v')")
    assert seen(spark.table("of_source"))[1] == "v"


def test_tuples_rows_and_arrow_batches(spark, rows):
    def read(self, partition):
        yield 1, "tuple"
        yield [2, None]
        yield Row(b="row", a=3)
        yield pa.record_batch({"b": ["arrow"], "a": [4]})

    assert rows(source(spark, read).load()) == [(1, "tuple"), (2, None), (3, "row"), (4, "arrow")]
    row = (Decimal("1.50"), date(2024, 2, 29), datetime(2024, 1, 1, 8), [1, None], {"k": 1.5}, Row(x=b"\0"))
    columns = "d decimal(3, 2), e date, t timestamp, l array<int>, m map<string, double>, s struct<x: binary>"
    assert rows(source(spark, lambda self, partition: [row], columns).load()) == [row]


def test_a_limit_stops_an_endless_reader(spark):
    frame = source(spark, lambda self, partition: ((n, "") for n in itertools.count())).load()
    assert [row.a for row in frame.take(3)] == [0, 1, 2]


def test_only_the_real_scan_reads(spark, tmp_path):
    log = tmp_path / "log"

    def read(self, partition):
        with log.open("a") as file:
            file.write("read ")
        return ((n, "") for n in range(10))

    frame = source(spark, read).load()
    joined = frame.where("a > 2").join(spark.range(500_000), F.col("a") == F.col("id"))
    joined = joined.join(spark.range(300_000).toDF("other"), F.col("a") == F.col("other"))
    joined.explain()
    assert not log.exists()
    assert joined.count() == 7
    assert frame.cache().count() == frame.count() == frame.where("a < 100").count() == 10
    frame.unpersist()
    assert log.read_text() == "read read "


@pytest.mark.parametrize(
    ("given", "error"),
    [
        ((1,), "DATA_SOURCE_RETURN_SCHEMA_MISMATCH"),
        (Row(a=1, c="x"), "DATA_SOURCE_RETURN_SCHEMA_MISMATCH"),
        (pa.record_batch({"c": [1], "d": ["x"]}), "DATA_SOURCE_RETURN_SCHEMA_MISMATCH"),
        ({"a": 1, "b": "x"}, "DATA_SOURCE_INVALID_RETURN_TYPE"),
        (("one", "x"), "not a value of its declared type int"),
    ],
)
def test_bad_rows(spark, given, error):
    with pytest.raises(PythonException, match=error):
        source(spark, lambda self, partition: [given]).load().collect()


def test_bad_sources(spark):
    def nothing(self, partition):
        return ()

    with pytest.raises(AnalysisException, match=r"INVALID_SCHEMA\.NON_STRUCT_TYPE"):
        source(spark, nothing, "int").load().collect()
    with pytest.raises(AnalysisException, match=r"(?s)PYTHON_DATA_SOURCE_ERROR.*DATA_SOURCE_TYPE_MISMATCH"):
        source(spark, nothing, partitions=lambda self: [1]).load().collect()
    with pytest.raises(AnalysisException, match="DATA_SOURCE_PUSHDOWN_DISABLED"):
        source(spark, nothing, pushFilters=lambda self, filters: filters).load().collect()
    with pytest.raises(AnalysisException, match=r"(?s)PYTHON_DATA_SOURCE_ERROR.*writer is not implemented"):
        spark.range(1).write.format("made").mode("append").save()
    with pytest.raises(AnalysisException, match="DATA_SOURCE_ALREADY_EXISTS"):
        spark.dataSource.register(type("CSV", (api.DataSource,), {}))
    with pytest.raises(PySparkException, match="Streaming"):
        spark.readStream.format("made").load().collect()
    with pytest.raises(PySparkException, match=r"(?i)stream"):
        spark.range(1).writeStream.format("made").start()


def test_a_source_belongs_to_its_session(spark, server):
    source(spark, lambda self, partition: ())
    assert not [function for function in spark.catalog.listFunctions() if "made" in function.name]
    other = server.connect()
    with pytest.raises(PySparkException, match="DATA_SOURCE_NOT_FOUND"):
        other.read.format("made").load().collect()
    other.stop()


def test_options_stay_out_of_plans_and_errors(spark, capsys):
    reader = source(spark, lambda self, partition: [1 / 0])
    frame = reader.option("password", "hunter2").load()
    for mode in ("extended", "cost", "formatted"):
        frame.explain(mode)
    with pytest.raises(PythonException, match="ZeroDivisionError") as raised:
        frame.collect()
    plans = capsys.readouterr().out
    assert "Python data source Made" in plans
    assert "hunter2" not in plans + str(raised.value)

    create = "CREATE TEMPORARY VIEW secret USING made OPTIONS (password 'hunter2')"
    assert "hunter2" not in spark.sql(f"EXPLAIN {create}").first().plan
    spark.sql(create)
    with pytest.raises(AnalysisException, match="ALREADY_EXISTS") as taken:
        spark.sql(create)
    spark.catalog.dropTempView("secret")
    source(spark, None, columns=5)
    with pytest.raises(AnalysisException, match="PYTHON_DATA_SOURCE_ERROR") as failed:
        spark.sql(create)
    assert "hunter2" not in f"{taken.value} {failed.value}"


def test_filters_that_are_offered(spark, tmp_path):
    log = tmp_path / "log"

    def push(self, filters):
        log.write_text("\n".join(map(repr, filters)))
        return filters

    spark.conf.set(PUSHDOWN, "true")
    columns = "a int not null, b string, c struct<x: int>, d boolean not null, t timestamp not null"
    frame = source(
        spark, lambda self, partition: (), columns + ", e string collate utf8_lcase", pushFilters=push
    ).load()
    frame.where(
        "3 < A AND a IN (4, 5) AND b LIKE 'x%' AND c.x != 2 AND d AND (a = 4 OR d) AND a % 2 = 0 AND e <=> 'x' "
        "AND b NOT LIKE '%y' AND b LIKE '%z%' AND b LIKE 'x_%' AND t <= TIMESTAMP '2024-01-01 00:00:00'"
    ).collect()
    expected = [
        api.GreaterThan(("a",), 3),
        api.In(("a",), [4, 5]),
        api.IsNotNull(("b",)),
        api.StringStartsWith(("b",), "x"),
        api.Not(api.StringEndsWith(("b",), "y")),
        api.StringContains(("b",), "z"),
        api.IsNotNull(("c", "x")),
        api.Not(api.EqualTo(("c", "x"), 2)),
        api.EqualTo(("d",), True),
        api.LessThanOrEqual(("t",), datetime(2024, 1, 1, tzinfo=UTC)),
    ]
    assert sorted(log.read_text().splitlines()) == sorted(map(repr, expected))


def test_the_engine_applies_only_the_filters_that_the_reader_declines(spark, rows):
    def read(self, partition):
        return [(1, "x"), (2, "y"), (None, "x")]

    def push(self, filters):
        return [each for each in filters if not isinstance(each, api.GreaterThan)]

    spark.conf.set(PUSHDOWN, "true")
    assert rows(source(spark, read, pushFilters=push).load().where("a > 5 AND b = 'x'")) == [(1, "x")]
    with pytest.raises(AnalysisException, match="DATA_SOURCE_EXTRANEOUS_FILTERS"):
        source(spark, read, pushFilters=lambda self, filters: [api.IsNull(("b",))]).load().where("a > 5").collect()


@pytest.fixture
def save(spark, tmp_path):
    """Writes a DataFrame with a writer whose tasks report `task(iterator)`. Each commit or abort leaves a file."""

    def run(frame, task, base=api.DataSourceWriter, mode="append", failing=()):
        class Writer(base):
            def write(self, iterator):
                message = api.WriterCommitMessage()
                message.value = task(iterator)
                return message

            def commit(self, messages):
                self.note("commit", messages)

            def abort(self, messages):
                self.note("abort", messages)

            def note(self, step, messages):
                values = [message and message.value for message in messages]
                Path(self.path, step).write_text(json.dumps([self.overwrite, values]))
                if step in failing:
                    raise OSError(f"no {step} today")

        class Sink(api.DataSource):
            def writer(self, schema, overwrite):
                writer = Writer()
                writer.path, writer.overwrite = self.options["path"], overwrite
                return writer

        spark.dataSource.register(Sink)
        frame.write.format("sink").mode(mode).save(str(tmp_path))

    return run


def outcome(folder):
    return {step: json.loads(file.read_text()) for step in ("commit", "abort") if (file := folder / step).exists()}


def test_commit_gets_the_message_of_every_task(spark, save, tmp_path):
    save(spark.range(0, 2, 1, 3).union(spark.range(5, 7, 1, 1)), lambda rows: [row.id for row in rows])
    assert outcome(tmp_path) == {"commit": [False, [[], [0], [1], [5, 6]]]}
    frame = spark.range(0, 30_000, 1, 2)
    save(frame, lambda batches: sum(len(batch["id"]) for batch in batches), api.DataSourceArrowWriter, "overwrite")
    assert outcome(tmp_path) == {"commit": [True, [15_000, 15_000]]}
    save(spark.range(1).where("false"), list)
    assert outcome(tmp_path) == {"commit": [False, [[]]]}
    for mode in ("error", "ignore"):
        with pytest.raises(AnalysisException, match="UNSUPPORTED_DATA_SOURCE_SAVE_MODE"):
            save(frame, list, mode=mode)


def test_any_failure_aborts(spark, save, tmp_path):
    spark.conf.set("spark.firesteel.threads", "1")
    frame = spark.range(0, 3, 1, 3)
    with pytest.raises(PythonException, match="ZeroDivisionError"):
        save(frame, lambda rows: 1 // (1 - next(rows).id))
    assert outcome(tmp_path) == {"abort": [False, [1, None, None]]}
    with pytest.raises(PySparkException, match="DIVIDE_BY_ZERO"):
        save(frame.selectExpr("4 div (2 - id)"), lambda rows: next(rows)[0])
    assert outcome(tmp_path) == {"abort": [False, [2, 4, None]]}
    with pytest.raises(AnalysisException, match=r"(?s)PYTHON_DATA_SOURCE_ERROR.*no commit today"):
        save(frame, lambda rows: 7, failing=["commit"])
    assert outcome(tmp_path)["abort"] == [False, [7, 7, 7]]
    with pytest.raises(PySparkException, match=r"(?s)no commit today.*no abort today"):
        save(frame, lambda rows: 7, failing=["commit", "abort"])


def test_a_cancelled_write_aborts(spark, save, tmp_path):
    started = tmp_path / "started"

    def wait_for(path):
        while not path.exists():
            time.sleep(0.01)

    canceller = threading.Thread(target=lambda: (wait_for(started), spark.interruptAll()), daemon=True)
    canceller.start()
    with pytest.raises(PySparkException, match="OPERATION_CANCELED"):
        save(spark.range(0, 1, 1, 1), lambda rows: (started.touch(), time.sleep(60)))
    canceller.join()
    wait_for(tmp_path / "abort")
    assert not (tmp_path / "commit").exists()


def test_under_submit(tmp_path):
    job = tmp_path / "job.py"
    job.write_text("""from pyspark.sql import SparkSession
from pyspark.sql.datasource import DataSource, DataSourceReader, DataSourceWriter, WriterCommitMessage
class Both(DataSource, DataSourceReader, DataSourceWriter):
    def schema(self): return "n int"
    def reader(self, schema): return self
    def writer(self, schema, overwrite): return self
    def read(self, partition): return [(1,), (2,)]
    def write(self, rows):
        self.total = WriterCommitMessage()
        self.total.value = sum(row.n for row in rows)
        return self.total
    def commit(self, messages): open(self.options["path"], "w").write(str(messages[0].value))
spark = SparkSession.builder.getOrCreate()
spark.dataSource.register(Both)
spark.read.format("both").load().write.format("both").mode("append").save("total")
""")
    subprocess.run(["firesteel", "submit", job], cwd=tmp_path, check=True, timeout=120)
    assert (tmp_path / "total").read_text() == "3"
