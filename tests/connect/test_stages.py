"""DataFrames on executors inside the server give what one process gives."""

import re
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd
import pytest
from pyspark.errors import PySparkException
from pyspark.sql import Observation, Window
from pyspark.sql import functions as F
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.session import SparkSession
from pyspark.sql.datasource import DataSource, DataSourceReader, InputPartition

from tests.conftest import Server
from tools.random_queries.queries import random_script

ROWS = 30_000
Query = Callable[[SparkSession], DataFrame]


@pytest.fixture(scope="module")
def own_server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    started = Server(tmp_path_factory.mktemp("stages"), "--master", "local[3]")
    yield started
    started.stop()


@pytest.fixture
def local(own_server: Server) -> SparkSession:
    return own_server.connect()


@pytest.fixture
def cluster(own_server: Server) -> SparkSession:
    session = own_server.connect()
    session.conf.set("spark.firesteel.test.executors", "3")
    SparkSession._default_session = SparkSession._active_session.session = session  # A checkpoint joins the active one.
    return session


def facts(spark: SparkSession) -> DataFrame:
    """A third of the keys are 0, and some are NULL."""
    return spark.range(0, ROWS, 1, 5).selectExpr(
        "id", "CASE WHEN id % 3 = 0 THEN 0 WHEN id % 101 > 0 THEN id % 997 END AS k", "string(id % 13) AS s"
    )


def keys(spark: SparkSession) -> DataFrame:
    return spark.range(0, 1200, 2, 2).selectExpr("id AS j", "id % 7 AS v")


def stages(spark: SparkSession, frame: DataFrame) -> str:
    frame.createOrReplaceTempView("explained")
    return str(spark.sql("EXPLAIN ANALYZE SELECT * FROM explained").collect()[0][0])


def task_counts(text: str) -> list[int]:
    return [int(count) for count in re.findall(r"tasks=(\d+)", text)]


def marked(frame: DataFrame) -> DataFrame:
    return frame.select("*", F.spark_partition_id(), F.monotonically_increasing_id(), F.rand(7))


IN_ORDER: dict[str, Query] = {
    "scan": lambda spark: marked(facts(spark).where("id % 5 > 0")),
    "union": lambda spark: marked(marked(keys(spark)).union(marked(keys(spark)))),
    "round_robin": lambda spark: marked(facts(spark).repartition(7)),
    "by_hash": lambda spark: marked(facts(spark).repartition(4, "k").sortWithinPartitions("s")),
    "by_range": lambda spark: marked(keys(spark).repartitionByRange(4, "v")),
    "coalesce": lambda spark: marked(marked(facts(spark)).coalesce(2)),
    "sample": lambda spark: facts(spark).sample(fraction=0.1, seed=3),
    "sort": lambda spark: marked(facts(spark).orderBy(F.desc("s"))),
    "top": lambda spark: facts(spark).orderBy("k").limit(50),
    "limit": lambda spark: facts(spark).offset(5990).limit(7000),
    "lists": lambda spark: facts(spark).groupBy("s").agg(F.collect_list("id"), F.last("k")).orderBy("s"),
    "whole_partitions": lambda spark: (
        facts(spark)
        .where("id > 7000")
        .mapInPandas(lambda batches: [pd.DataFrame({"n": [sum(map(len, batches))]})], "n long")
    ),
    "udf": lambda spark: keys(spark).select(F.udf(lambda j: j + 1, "long")("j")),
}

IN_ANY_ORDER: dict[str, Query] = {
    "distinct": lambda spark: facts(spark).groupBy("s").agg(F.count_distinct("k"), F.sum_distinct("id"), F.max("id")),
    "rollup": lambda spark: facts(spark).rollup("s", "k").agg(F.sum("id"), F.sum(F.col("id") % 2)),
    "one_distinct": lambda spark: facts(spark).agg(F.count_distinct("k")),
    "window": lambda spark: facts(spark).select("id", F.rank().over(Window.partitionBy("k").orderBy("s"))),
    "groups": lambda spark: (
        facts(spark).groupBy("s").applyInPandas(lambda rows: rows[["s"]][:1].assign(n=len(rows)), "s string, n long")
    ),
    "unequal": lambda spark: keys(spark).limit(9).join(facts(spark), F.expr("j > id"), "full"),
} | {
    how: lambda spark, how=how: facts(spark).join(keys(spark), F.expr("k = j"), how).groupBy("k").count()
    for how in ("inner", "left", "right", "full", "semi", "anti")
}

SPLITTING = {
    "spark.sql.autoBroadcastJoinThreshold": "-1",
    "spark.sql.adaptive.coalescePartitions.minPartitionSize": "1",
    "spark.sql.adaptive.advisoryPartitionSizeInBytes": "1k",
    "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes": "1k",
    "spark.sql.adaptive.skewJoin.skewedPartitionFactor": "2",
    "spark.sql.shuffle.partitions": "16",
}


def configure(spark: SparkSession, settings: dict[str, str]) -> None:
    for key, value in settings.items():
        spark.conf.set(key, value)


@pytest.mark.parametrize("name", IN_ORDER)
def test_order_and_partitions_are_those_of_one_process(local: SparkSession, cluster: SparkSession, name: str) -> None:
    expected = IN_ORDER[name](local).toArrow()
    assert IN_ORDER[name](cluster).toArrow() == expected
    cluster.conf.set("spark.firesteel.test.alwaysShuffle", "true")
    assert IN_ORDER[name](cluster).toArrow() == expected


@pytest.mark.parametrize("name", IN_ANY_ORDER)
def test_rows_survive_merged_and_split_partitions(local: SparkSession, cluster: SparkSession, name: str) -> None:
    configure(cluster, SPLITTING)
    found, expected = (sorted(map(str, IN_ANY_ORDER[name](spark).collect())) for spark in (cluster, local))
    assert found == expected


@pytest.mark.parametrize(("seed", "forced"), [(2000, "true"), (2001, "false")])
def test_random_queries_agree(local: SparkSession, cluster: SparkSession, seed: int, forced: str) -> None:
    script = random_script(seed, query_count=30)
    cluster.conf.set("spark.firesteel.test.alwaysShuffle", forced)
    for statement in script.set_up:
        local.sql(statement)
        cluster.sql(statement)
    for sql in script.queries:
        found, expected = (sorted(map(repr, spark.sql(sql).toArrow().to_pylist())) for spark in (cluster, local))
        assert found == expected, sql


def test_real_sizes_and_hints_choose_broadcasts(cluster: SparkSession) -> None:
    def joined(right: DataFrame) -> str:
        return stages(cluster, facts(cluster).join(right, F.expr("id = j")))

    assert "a broadcast of stage 0" in joined(keys(cluster))
    cluster.conf.set("spark.sql.autoBroadcastJoinThreshold", "-1")
    assert "broadcast" not in joined(keys(cluster))
    assert "a broadcast of stage 0" in joined(keys(cluster).hint("broadcast"))


def test_keys_of_a_shuffled_join_filter_the_other_scan(cluster: SparkSession) -> None:
    configure(cluster, SPLITTING)
    text = stages(cluster, facts(cluster).join(keys(cluster), F.expr("id = j")))
    assert re.findall(r"rows=(\d+)", text) == ["600", "600"]


def test_skewed_partitions_are_split_and_small_ones_merged(cluster: SparkSession) -> None:
    def join_tasks() -> int:
        return task_counts(stages(cluster, facts(cluster).join(keys(cluster), F.expr("k = j"), "left")))[-1]

    configure(cluster, SPLITTING)
    split = join_tasks()
    cluster.conf.set("spark.sql.adaptive.skewJoin.enabled", "false")
    assert join_tasks() < split
    cluster.conf.set("spark.sql.adaptive.advisoryPartitionSizeInBytes", "64m")
    assert join_tasks() <= 4
    cluster.conf.set("spark.sql.adaptive.enabled", "false")
    assert join_tasks() == 16


def test_one_shuffle_serves_an_aggregation_and_a_window(cluster: SparkSession) -> None:
    configure(cluster, SPLITTING)
    counts = facts(cluster).select("k", F.rank().over(Window.partitionBy("k").orderBy("s")).alias("r"))
    assert stages(cluster, counts.groupBy("k", "r").count()).count("shuffled") == 1


def test_a_limit_runs_only_the_first_tasks(cluster: SparkSession) -> None:
    assert task_counts(stages(cluster, cluster.range(0, 10**12, 1, 1000).limit(5))) == [1, 1]


def test_errors_keep_their_class(cluster: SparkSession) -> None:
    with pytest.raises(PySparkException) as raised:
        facts(cluster).selectExpr("sum(1 / (id - 20000))").collect()
    assert raised.value.getCondition() == "DIVIDE_BY_ZERO"


def test_a_cache_is_computed_once_and_keeps_its_partitions(cluster: SparkSession) -> None:
    unique = F.udf(lambda: uuid.uuid4().hex).asNondeterministic()
    cached = keys(cluster).repartition(4).select("j", unique()).cache()
    assert cached.collect() == cached.collect()
    assert "4 of 4 parts on the executors" in stages(cluster, cached)
    assert cached.select(F.spark_partition_id()).distinct().count() == 4
    cached.unpersist()


@pytest.mark.parametrize("method", ["checkpoint", "localCheckpoint"])
def test_a_checkpoint_outlives_its_files(cluster: SparkSession, tmp_path: Path, method: str) -> None:
    path = str(tmp_path / "out")
    keys(cluster).write.parquet(path)
    kept = getattr(cluster.read.parquet(path), method)()
    kept.limit(1).write.mode("overwrite").parquet(path)
    assert kept.agg(F.count_distinct("j")).first() == (600,)


def test_a_task_may_keep_more_than_the_budget(start_server: Callable[..., Server]) -> None:
    spark = start_server("--memory", "64m", "--conf", "spark.firesteel.test.executors=2").connect()
    rows = spark.range(0, 6_000_000, 1, 1).selectExpr("xxhash64(id) h", "xxhash64(id, 1) g")
    assert rows.cache().where("h != g").count() == 6_000_000


def test_observations_count_each_row_once(cluster: SparkSession) -> None:
    observation = Observation()
    facts(cluster).observe(observation, F.count("*").alias("n")).groupBy("s").count().collect()
    assert observation.get == {"n": ROWS}


def test_python_sources_are_read_by_tasks(cluster: SparkSession) -> None:
    class Reader(DataSourceReader):
        def partitions(self) -> list[InputPartition]:
            return [InputPartition(number) for number in range(3)]

        def read(self, partition: InputPartition) -> Iterator[tuple[int]]:
            yield (partition.value,)

    class Numbers(DataSource):
        def schema(self) -> str:
            return "n int"

        def reader(self, schema: object) -> Reader:
            return Reader()

    cluster.dataSource.register(Numbers)
    rows = cluster.read.format("Numbers").load().select("n", F.spark_partition_id()).collect()
    assert [tuple(row) for row in rows] == [(0, 0), (1, 1), (2, 2)]


@pytest.mark.parametrize("form", ["csv", "json", "parquet"])
def test_tasks_read_shares_of_a_file(local: SparkSession, cluster: SparkSession, tmp_path: Path, form: str) -> None:
    path = str(tmp_path / "out")
    facts(local).withColumn("text", F.lit('a "b"\nc,')).coalesce(1).write.format(form).save(path)
    tables = []
    for spark in (local, cluster):
        configure(spark, {"spark.sql.files.maxPartitionBytes": "40k", "spark.firesteel.test.fileChunkBytes": "8192"})
        tables.append(marked(spark.read.format(form).load(path)).toArrow())
    assert tables[0].num_rows == ROWS
    assert tables[0] == tables[1]


def test_files_of_failed_attempts_never_show(cluster: SparkSession, tmp_path: Path) -> None:
    marker = tmp_path / "failed"

    def fails_once(number: int) -> int:
        if number == ROWS - 1 and not marker.exists():
            marker.touch()
            raise ValueError("the first attempt")
        return number

    configure(cluster, {"spark.task.maxFailures": "2", "spark.sql.execution.arrow.maxRecordsPerBatch": "1000"})
    rows = facts(cluster).withColumn("id", F.udf(fails_once, "long")("id"))
    rows.write.option("maxRecordsPerFile", 100).partitionBy("s").parquet(str(tmp_path / "out"))
    assert cluster.read.parquet(str(tmp_path / "out")).agg(F.count("*"), F.count_distinct("id")).first() == (ROWS, ROWS)
    assert sorted(entry.name for entry in tmp_path.iterdir()) == ["failed", "out"]
