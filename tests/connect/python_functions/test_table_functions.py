from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
import pytest
from pyspark.errors import AnalysisException, PythonException
from pyspark.sql import functions as F
from pyspark.sql import types as T
from pyspark.sql.udtf import (
    AnalyzeResult,
    OrderingColumn,
    PartitioningColumn,
    SelectedColumn,
    SkipRestOfInputTableException,
)


def count_up(**options):
    class CountUp:
        def eval(self, stop, start=0):
            for n in range(start, stop):
                yield n, str(n)

    return F.udtf(CountUp, returnType="n int, text string", **options)


@pytest.mark.parametrize("use_arrow", [False, True])
def test_calls_from_python_and_sql(spark, rows, use_arrow):
    function = count_up(useArrow=use_arrow)
    assert rows(function(F.lit(3), start=F.lit(1))) == [(1, "1"), (2, "2")]
    assert function(F.lit(25_000)).agg(F.sum("n")).first()[0] == sum(range(25_000))
    spark.udtf.register("count_up", function)
    assert rows(spark.sql("SELECT t.a FROM count_up(stop => 2) AS t(a, b)")) == [(0,), (1,)]


def test_lateral_calls(spark, rows):
    function = count_up()
    spark.udtf.register("count_up", function)
    assert rows(spark.sql("SELECT id, n FROM range(3), LATERAL count_up(id)")) == [(1, 0), (2, 0), (2, 1)]
    outer = spark.range(2).lateralJoin(function(F.col("id").outer()), how="left")
    assert rows(outer) == [(0, None, None), (1, 0, "0")]


def test_table_arguments_with_partitions_and_order(spark, rows):
    @F.udtf(returnType="ids array<long>")
    class FirstTwo:
        def __init__(self):
            self.ids = []

        def eval(self, row):
            self.ids.append(row.id)
            if len(self.ids) == 2:
                raise SkipRestOfInputTableException

        def terminate(self):
            yield (self.ids,)

    numbers = spark.range(0, 6, 1, 2)
    assert rows(FirstTwo(numbers.asTable())) == [([0, 1],), ([3, 4],)]
    assert rows(FirstTwo(numbers.asTable().withSinglePartition().orderBy(F.desc("id")))) == [([5, 4],)]
    spark.udtf.register("first_two", FirstTwo)
    numbers.createOrReplaceTempView("numbers")
    for table in ("TABLE(numbers)", "TABLE(SELECT id FROM range(6))", "row => TABLE numbers"):
        query = f"SELECT * FROM first_two({table} PARTITION BY id % 2 ORDER BY (id DESC))"
        assert sorted(rows(spark.sql(query))) == [([4, 2],), ([5, 3],)]


def test_analyze_chooses_the_schema_and_the_partitions(spark, rows):
    @dataclass
    class Plan(AnalyzeResult):
        note: str = ""

    @F.udtf
    class Last:
        def __init__(self, plan):
            self.note = plan.note

        @staticmethod
        def analyze(table, name):
            if not name.isConstantExpression or name.value is None:
                raise ValueError("give a name")
            return Plan(
                schema=T.StructType().add(name.value, T.LongType()).add("note", T.StringType()),
                partitionBy=[PartitioningColumn("id % 2")],
                orderBy=[OrderingColumn("id", ascending=False)],
                select=[SelectedColumn("id * 10", "tens")],
                note=f"{table.isTable} {table.dataType.simpleString()}",
            )

        def eval(self, row, name):
            self.last = row.tens

        def terminate(self):
            yield self.last, self.note

    result = Last(spark.range(6).asTable(), name=F.lit("least"))
    assert result.columns == ["least", "note"]
    assert sorted(rows(result)) == [(0, "True struct<id:bigint>"), (10, "True struct<id:bigint>")]
    with pytest.raises(AnalysisException, match="give a name"):
        Last(spark.range(6).asTable(), F.lit(None).cast("string")).collect()


def test_arrow_table_functions(spark, rows):
    @F.arrow_udtf(returnType="total long")
    class Total:
        total = 0

        def eval(self, batch, factor):
            self.total += pc.sum(pc.multiply(batch["id"], factor)).as_py()

        def terminate(self):
            yield pa.table({"total": [self.total]})

    table = spark.range(5).asTable().partitionBy(F.col("id") % 2)
    assert sorted(rows(Total(table, F.lit(10)))) == [(40,), (60,)]


def test_cleanup_runs_after_a_failure(spark, tmp_path):
    @F.udtf(returnType="a int, b int")
    class TooShort:
        def eval(self):
            yield (1,)

        def cleanup(self):
            (tmp_path / "cleaned").touch()

    with pytest.raises(PythonException, match="1 fields instead of 2"):
        TooShort().collect()
    assert (tmp_path / "cleaned").exists()
