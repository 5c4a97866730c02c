"""An ordinary PySpark program, run on each engine. It prints a line of JSON after each measure named."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

ROWS = 10_000_000
MOVIELENS_RUNS = 9


def plain_function(number: int) -> int:
    return number * 7 % 1000


def pandas_function(numbers: Any) -> Any:
    return numbers * 7 % 1000


def small_query(spark: SparkSession) -> object:
    groups = spark.range(1000).groupBy((F.col("id") % 3).alias("key"))
    return groups.agg(F.sum("id")).orderBy("key").collect()


def to_pandas(spark: SparkSession) -> object:
    frame = spark.range(ROWS).select("id", (F.col("id") % 1000).cast("int").alias("key"), (F.col("id") / 4).alias("x"))
    table: Any = frame.toPandas()
    return [len(table), table.iloc[ROWS // 2].tolist(), table.iloc[-1].tolist()]


def plain_udf(spark: SparkSession) -> object:
    return spark.range(ROWS).select(F.sum(F.udf(plain_function, "long")("id"))).collect()


def pandas_udf(spark: SparkSession) -> object:
    # The lambda hides the type hints. Naming pandas in them would import it for Spark's first answer too.
    function = F.pandas_udf(lambda numbers: pandas_function(numbers), "long")  # type: ignore[attr-defined]
    return spark.range(ROWS).select(F.sum(function("id"))).collect()


def with_column(spark: SparkSession) -> object:
    frame = spark.range(1)
    for number in range(1000):
        frame = frame.withColumn(f"c{number}", F.col("id") + number)
    return [sum(row) for row in frame.collect()]


def timed(work: Callable[[], object], warm_ups: int, runs: int) -> tuple[float, object]:
    seconds = []
    for _ in range(warm_ups + runs):
        start = time.perf_counter()
        answer = work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[warm_ups:]), answer


def movielens_query(spark: SparkSession, script: Path) -> tuple[float, object]:
    """The script's last statement is the query. Its rows go to a CSV file beside the script, outside the time."""
    import pyarrow.csv

    *views, query = script.read_text().split(";\n")
    for view in views:
        spark.sql(view.replace("CREATE", "CREATE OR REPLACE", 1))
    seconds, table = timed(lambda: spark.sql(query).toArrow(), warm_ups=0, runs=MOVIELENS_RUNS)
    pyarrow.csv.write_csv(table, script.with_suffix(".csv"))
    return seconds, None


MEASURES = {  # The work, its warm-up runs and its timed runs.
    "first-answer": (small_query, 0, 1),
    "warm-query": (small_query, 50, 50),
    "to-pandas": (to_pandas, 1, 3),
    "plain-udf": (plain_udf, 1, 1),
    "pandas-udf": (pandas_udf, 1, 3),
    "with-column": (with_column, 0, 1),
}


def measure(spark: SparkSession, name: str) -> tuple[float, object]:
    if name.endswith(".sql"):
        return movielens_query(spark, Path(name))
    work, warm_ups, runs = MEASURES[name]
    return timed(lambda: work(spark), warm_ups, runs)


if __name__ == "__main__":
    session = SparkSession.builder.getOrCreate()
    for argument in sys.argv[1:]:
        print(json.dumps(measure(session, argument)), flush=True)
