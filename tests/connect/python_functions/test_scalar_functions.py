from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from pyspark.errors import AnalysisException, PythonException
from pyspark.sql import Window
from pyspark.sql import functions as F


def doubler(kind):
    def pandas_batches(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        return (batch * 2 for batch in batches)

    def arrow_batches(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
        return (pc.multiply(batch, 2) for batch in batches)

    return {
        "plain": lambda: F.udf(lambda n: n * 2, "long"),
        "useArrow": lambda: F.udf(lambda n: n * 2, "long", useArrow=True),
        "pandas": lambda: F.pandas_udf(lambda n: n * 2, "long"),
        "arrow": lambda: F.arrow_udf(lambda n: pc.multiply(n, 2), "long"),
        "pandas iterator": lambda: F.pandas_udf(pandas_batches, "long"),
        "arrow iterator": lambda: F.arrow_udf(arrow_batches, "long"),
    }[kind]()


@pytest.mark.parametrize("kind", ["plain", "useArrow", "pandas", "arrow", "pandas iterator", "arrow iterator"])
def test_every_kind_keeps_rows_and_their_order(spark, kind):
    twice = doubler(kind)
    result = spark.range(0, 100_001, 1, 3).select("id", twice(twice("id")), twice(twice("id") + 1)).toArrow()
    assert [column.to_pylist() for column in result.columns] == [
        list(range(100_001)),
        list(range(0, 400_001, 4)),
        list(range(2, 400_003, 4)),
    ]


@pytest.mark.parametrize("optimized", ["true", "false"])
def test_a_function_stands_wherever_an_expression_may(spark, rows, optimized):
    spark.conf.set("spark.firesteel.optimizer.enabled", optimized)
    odd = F.udf(lambda n: n % 2, "long")
    numbers = spark.range(5)
    assert rows(numbers.where(odd("id") == 1)) == [(1,), (3,)]
    assert rows(numbers.orderBy(odd("id"), F.desc("id"))) == [(4,), (2,), (0,), (3,), (1,)]
    assert sorted(rows(numbers.groupBy(odd("id")).agg(F.sum(odd("id")), odd(F.count("*"))))) == [(0, 0, 1), (1, 2, 0)]
    running = F.sum(odd("id")).over(Window.partitionBy(odd("id")).orderBy("id"))
    assert rows(numbers.select("id", running).orderBy("id")) == [(0, 0), (1, 1), (2, 0), (3, 2), (4, 0)]
    assert rows(numbers.limit(2).select(F.explode(F.array(odd("id"), odd(F.lit(7)))))) == [(0,), (1,), (1,), (1,)]


def test_join_conditions(spark, rows):
    half, total = F.udf(lambda n: n // 2, "long"), F.udf(lambda a, b: a + b, "long")
    left, right = spark.range(4).toDF("a"), spark.range(1, 3).toDF("b")
    assert sorted(rows(left.join(right, half("a") == half("b"), "left"))) == [(0, 1), (1, 1), (2, 2), (3, 2)]
    assert sorted(rows(left.join(right, total("a", "b") == 3))) == [(1, 2), (2, 1)]
    with pytest.raises(AnalysisException, match="PYTHON_UDF_IN_ON_CLAUSE"):
        left.join(right, total("a", "b") == 3, "left").collect()


def test_a_function_sees_only_rows_that_passed_earlier_filters_and_joins(spark, rows):
    inverse = F.udf(lambda n: 1 / n, "double")
    nonzero = F.udf(lambda n: n != 0, "boolean")
    numbers = spark.range(3)
    assert rows(numbers.where(nonzero("id")).where(inverse("id") < 1)) == [(2,)]
    assert rows(numbers.where((inverse("id") < 1) & (F.col("id") > 0))) == [(2,)]
    assert rows(numbers.join(spark.range(1, 3), "id").where(inverse("id") < 1)) == [(2,)]


def test_chained_and_sibling_functions_share_one_trip(spark, capsys):
    plain, vectorised = doubler("plain"), doubler("pandas")
    spark.range(3).select(plain(vectorised("id")).alias("a"), vectorised("id")).where("a > 0").explain()
    assert capsys.readouterr().out.count("PythonProject") == 1


def test_a_nondeterministic_function_is_called_once_for_each_use(spark, rows):
    def draw():
        import random

        return random.random()

    drawn = F.udf(draw, "double").asNondeterministic()
    result = rows(spark.range(50).select(drawn().alias("a"), drawn().alias("b")).select("a", "b", F.col("a") + 0))
    assert all(a != b and a == again for a, b, again in result)
    assert len({a for a, _, _ in result}) == 50


def test_keyword_arguments_and_names(spark, rows):
    @F.udf("long")
    def scale(n, by=1, plus=0):
        return n * by + plus

    result = spark.range(2, 3).select(scale("id", plus=F.lit(5), by=F.lit(10)))
    assert (result.columns, rows(result)) == (["scale(id, plus => 5, by => 10)"], [(25,)])
    spark.udf.register("Scale", scale)
    assert rows(spark.sql("SELECT SCALE(2, plus => 1), scale(n => 3)")) == [(3, 3)]
    with pytest.raises(AnalysisException, match="UNEXPECTED_POSITIONAL_ARGUMENT"):
        spark.sql("SELECT scale(by => 1, 2)").collect()


def test_registered_functions_belong_to_their_session(spark, server, rows):
    spark.udf.register("band", lambda n: "low" if n < 2 else "high")
    assert rows(spark.sql("SELECT band(id), count(*) FROM range(5) GROUP BY 1 ORDER BY 1")) == [("high", 3), ("low", 2)]
    other = server.connect()
    with pytest.raises(AnalysisException, match="UNRESOLVED_ROUTINE"):
        other.sql("SELECT band(1)").collect()
    other.stop()


def test_batches_have_the_size_that_is_set(spark, rows):
    spark.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", "3")
    size = F.pandas_udf(lambda n: n * 0 + len(n), "long")
    assert rows(spark.range(0, 4, 1, 1).select(size("id"))) == [(3,), (3,), (3,), (1,)]


def test_an_iterator_function_may_read_ahead_and_regroup(spark):
    def all_at_once(batches: Iterator[tuple[pd.Series, pd.Series]]) -> Iterator[pd.Series]:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor() as pool:
            sums = pd.concat([a + b for a, b in pool.submit(list, batches).result()])
        yield sums[:7]
        yield sums[7:]

    result = spark.range(0, 50_000, 1, 2).select(F.pandas_udf(all_at_once, "long")("id", "id") - F.col("id"))
    assert result.toArrow().column(0).to_pylist() == list(range(50_000))


def test_a_vectorised_function_must_keep_the_number_of_rows(spark):
    def first_only(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        yield next(batches)

    for wrong in (F.pandas_udf(lambda n: n[:1], "long"), F.pandas_udf(first_only, "long")):
        with pytest.raises(PythonException, match="must return a row for each"):
            spark.range(0, 20_000, 1, 1).select(wrong("id")).collect()


def test_stop_iteration_loses_no_rows(spark):
    with pytest.raises(PythonException, match="StopIteration"):
        spark.range(3).select(F.udf(lambda n: next(iter(range(n))))("id")).collect()


def test_structs_are_data_frames_to_pandas(spark, rows):
    @F.pandas_udf("b long, a string")
    def swap(pair: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame({"a": pair.y, "b": pair.x + 1})

    assert rows(spark.sql("SELECT struct(1 AS x, 'q' AS y) AS s").select(swap("s").alias("s")).select("s.*")) == [
        (2, "q")
    ]


def test_lambdas_and_subqueries(spark, rows):
    twice = spark.udf.register("twice", doubler("plain"))
    assert rows(spark.sql("SELECT transform(array(1, 2), x -> x + twice(id)) FROM range(5, 6)")) == [([11, 12],)]
    assert rows(spark.sql("SELECT twice(aggregate(array(id, 2), 0L, (a, x) -> a + x)) FROM range(5, 6)")) == [(14,)]
    assert rows(spark.sql("SELECT id FROM range(4) WHERE twice(id) IN (SELECT twice(id + 2) FROM range(1))")) == [(2,)]
    with pytest.raises(AnalysisException, match="LAMBDA_FUNCTION_WITH_PYTHON_UDF"):
        spark.range(1).select(F.transform(F.array("id"), lambda x: twice(x))).collect()


@pytest.mark.parametrize("kind", ["plain", "pandas iterator"])
def test_rows_keep_their_input_file(spark, tmp_path, kind):
    for number in range(3):
        (tmp_path / f"part {number}.csv").write_text(f"{number}\n" * 3000)
    doubled = spark.read.schema("n long").csv(str(tmp_path)).select(doubler(kind)("n").alias("n"))
    rows = doubled.select("n", F.input_file_name()).distinct().collect()
    assert sorted(map(tuple, rows)) == [(2 * n, (tmp_path / f"part {n}.csv").as_uri()) for n in range(3)]
