"""examples/postgres, against a PostgreSQL of the test's own that listens only on a Unix socket."""

import os
import signal
import subprocess
import tempfile
from datetime import UTC, date, datetime
from decimal import Decimal

import psycopg
import pytest
from pyspark.errors import AnalysisException, PythonException
from pyspark.sql import functions as F

from tools.project import ROOT

EXAMPLE = ROOT / "examples/postgres/postgres_source.py"
TABLE = 'odd "100%s" name'
QUOTED = '"odd ""100%s"" name"'
HOSTILE = "x'); DROP TABLE t; --"


@pytest.fixture(scope="module")
def url():
    # PostgreSQL refuses root. In a user namespace it is nobody, yet can read an environment in root's home folder.
    as_user = ["unshare", "--user"] if os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory() as folder:
        data = ["-D", f"{folder}/data"]
        options = ["--username=tester", "--auth=trust", "--no-sync", "--encoding=UTF8", "--no-locale"]
        subprocess.run([*as_user, "initdb", *data, *options], check=True, stdout=subprocess.DEVNULL)
        command = [*as_user, "postgres", *data, "-F", "-k", folder, "-h", "", "-p", "5432", "-c", "lc_messages=C"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as postgres:
            try:
                assert any("ready to accept connections" in line for line in postgres.stderr)
                yield f"host={folder} port=5432 user=tester dbname=postgres"
            finally:
                postgres.send_signal(signal.SIGINT)
                postgres.communicate(timeout=30)


@pytest.fixture
def database(url):
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"DROP TABLE IF EXISTS {QUOTED}")
        connection.execute(
            f'CREATE TABLE {QUOTED} (id bigint UNIQUE, "the name" text, price numeric(6, 2), day date, at timestamptz)'
        )
        yield connection


@pytest.fixture
def options(spark, url, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE.parent)
    from postgres_source import PostgresSource

    spark.addArtifact(str(EXAMPLE), pyfile=True)
    spark.dataSource.register(PostgresSource)
    spark.conf.set("spark.sql.python.filterPushdown.enabled", "true")
    return {"url": url, "table": TABLE}


def test_rows_come_back_in_partitions_and_filtered(spark, database, options, rows):
    noon = datetime(2024, 5, 1, 12, tzinfo=UTC)
    given = [(n, f"n{n}", Decimal(n) / 4, date(2024, 1, n + 1), noon) for n in range(20)]
    given += [(None, HOSTILE, None, None, None), (20, None, None, None, None)]
    written = spark.createDataFrame(given, "id long, `the name` string, price decimal(6, 2), day date, at timestamp")
    written.repartition(3).write.format("postgres").options(**options).mode("append").save()
    assert database.execute(f"SELECT * FROM {QUOTED} WHERE id = 3").fetchall() == [given[3]]

    table = spark.read.format("postgres").options(**options, partitionColumn="id", numPartitions=3).load()
    assert table.schema == written.schema
    assert rows(table.groupBy(F.spark_partition_id().alias("p")).count().sort("p")) == [(0, 8), (1, 7), (2, 7)]
    name = F.col("the name")
    for condition in (
        F.lit(True),
        name == HOSTILE,
        (name != "n3") & F.col("id").isin(2, 3, 20),
        name.startswith("n1") & name.endswith("5"),
        F.expr("price >= 4.25 AND day < DATE '2024-01-20' AND at = TIMESTAMP '2024-05-01 12:00:00'"),
    ):
        assert rows(table.where(condition).sort("id")) == rows(written.where(condition).sort("id")) != []


def test_a_write_is_all_or_nothing(spark, database, options):
    def overwrite(frame):
        frame.write.format("postgres").options(**options).mode("overwrite").save()

    def stored():
        assert database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall() == [(TABLE,)]
        return [key for (key,) in database.execute(f"SELECT id FROM {QUOTED} ORDER BY id")]

    overwrite(spark.range(3))
    with pytest.raises(PythonException, match="numeric field overflow"):
        overwrite(spark.range(0, 4, 1, 4).withColumn("price", F.col("id") * 4000))
    with pytest.raises(AnalysisException, match="duplicate key"):
        overwrite(spark.range(4).select((F.col("id") % 2).alias("id")))
    assert stored() == [0, 1, 2]
    overwrite(spark.read.format("postgres").options(**options).load().selectExpr("id + 10 AS id"))
    assert stored() == [10, 11, 12]
