import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyspark import InheritableThread, SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.testing import assertDataFrameEqual


def test_classes_are_those_that_programs_import(spark: SparkSession) -> None:
    assert isinstance(spark, SparkSession)
    assert isinstance(spark.sparkContext, SparkContext)
    assert isinstance(spark.range(1), DataFrame)
    assert isinstance(F.col("a") + 1, Column)
    assert SparkSession.getActiveSession() is SparkSession.active() is SparkSession(spark.sparkContext) is spark


@pytest.mark.usefixtures("no_session")
def test_the_builder_takes_what_classic_programs_give() -> None:
    conf = SparkConf().set("spark.executor.extraJavaOptions", "-XX:+UseG1GC").set("spark.sql.ansi.enabled", "false")
    builder = SparkSession.builder.master("local[3]").appName("report").config(conf=conf).enableHiveSupport()
    spark = builder.config("spark.driver.memory", "1g").getOrCreate()
    context = spark.sparkContext
    assert (context.master, context.appName, context.defaultParallelism) == ("local[3]", "report", 3)
    assert context.version == spark.version == "4.1.2"
    assert context.getConf().get("spark.driver.memory") == spark.conf.get("spark.driver.memory") == "1g"
    assert spark.sql("SELECT 1 / 0").first()[0] is None

    assert SparkSession.builder.master("local").config("spark.sql.ansi.enabled", True).getOrCreate() is spark
    assert (spark.conf.get("spark.sql.ansi.enabled"), spark.conf.get("spark.master")) == ("true", "local[3]")


@pytest.mark.usefixtures("no_session")
def test_a_stopped_session_leaves_nothing_behind() -> None:
    with SparkSession.builder.config("my.setting", "1").getOrCreate() as first:
        first.range(1).createTempView("old")
    assert SparkSession.getActiveSession() is None
    with pytest.raises(PySparkException):
        first.range(1).count()
    second = SparkSession.builder.getOrCreate()
    assert second.conf.get("my.setting", None) is None
    with pytest.raises(PySparkException, match="TABLE_OR_VIEW_NOT_FOUND"):
        second.table("old")


@pytest.mark.usefixtures("no_session")
def test_a_context_may_come_first_but_not_twice() -> None:
    with pytest.raises(PySparkException, match="yarn"):
        SparkContext("yarn")
    context = SparkContext("local", "first")
    assert SparkSession.builder.getOrCreate().sparkContext is SparkContext.getOrCreate() is context
    with pytest.raises(ValueError, match="multiple SparkContexts"):
        SparkContext()


@pytest.mark.usefixtures("no_session")
def test_a_dead_engine_is_reported_at_once() -> None:
    spark = SparkSession.builder.getOrCreate()
    os.kill(spark.sparkContext._connection.engine._process.pid, signal.SIGKILL)
    with pytest.raises(PySparkException, match="killed by signal 9"):
        spark.range(1).count()


def test_a_new_session_has_views_and_settings_of_its_own(spark: SparkSession) -> None:
    other = spark.newSession()
    other.conf.set("my.setting", "other")
    other.range(3).createTempView("only_there")
    assert other.sparkContext is spark.sparkContext
    assert spark.conf.get("my.setting", None) is None
    with pytest.raises(PySparkException, match="TABLE_OR_VIEW_NOT_FOUND"):
        spark.table("only_there")


def test_remembered_settings_follow_every_change(spark: SparkSession) -> None:
    session, key = spark.newSession(), "spark.sql.session.timeZone"
    for zone, change in {
        "Asia/Tokyo": lambda: session.conf.set(key, "Asia/Tokyo"),
        "Europe/Oslo": lambda: session.sql(f"/* a comment */ set {key}=Europe/Oslo"),
        session.conf.get(key): lambda: session.sql("RESET"),
    }.items():
        change()
        assert session.conf.get(key) == zone


def test_cancelling_a_job_group_ends_its_query(spark: SparkSession) -> None:
    def endless() -> None:
        spark.sparkContext.setJobGroup("long, slow", "never ends")
        spark.range(10**15).agg(F.max(F.col("id") % 7)).collect()

    with ThreadPoolExecutor() as pool:
        query = pool.submit(endless)
        while not query.done():
            spark.sparkContext.cancelJobGroup("long, slow")
            time.sleep(0.01)
    assert "OPERATION_CANCELED" in str(query.exception())


def test_only_inheritable_threads_inherit_properties(spark: SparkSession) -> None:
    spark.sparkContext.setLocalProperty("pool", "fair")
    seen = []
    for kind in (InheritableThread, threading.Thread):
        thread = kind(target=lambda: seen.append(spark.sparkContext.getLocalProperty("pool")))
        thread.start()
        thread.join()
    assert seen == ["fair", None]


def test_the_jvm_is_refused_with_advice(spark: SparkSession) -> None:
    for use in (lambda: spark._jvm, lambda: spark.sparkContext._jsc.getPersistentRDDs()):
        with pytest.raises(AttributeError, match="has no JVM"):
            use()


def test_pysparks_own_assertions_need_no_jars(spark: SparkSession) -> None:
    assertDataFrameEqual(spark.range(2), spark.range(2))
    with pytest.raises(AssertionError, match="DIFFERENT_ROWS"):
        assertDataFrameEqual(spark.range(2), spark.range(3))
