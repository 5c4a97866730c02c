"""No message, plan or description shows a secret."""

from pathlib import Path

import pytest
from pyspark.errors import PySparkException
from pyspark.sql.connect.session import SparkSession

LONG = "hunter2" * 20


def shown(spark: SparkSession, sql: str) -> str:
    return str(spark.sql(sql).collect())


@pytest.mark.parametrize(
    "sql",
    [
        "CREATE TABLE t USING csv OPTIONS (password 'hunter2') nonsense",
        "CREATE TABLE t USING csv OPTIONS (user 'bob, password 'hunter2')",
        "CREATE TABLE t USING csv OPTIONS (password hunter2)",
        "CREATE TABLE t USING csv OPTIONS (password 'x'hunter2')",
        "CREATE TABLE t USING csv OPTIONS (password = 'hunter2",
        f"CREATE TABLE t USING csv OPTIONS (a 'b' token '{LONG}')",
        f"CREATE TABLE t USING csv OPTIONS (token == '{LONG}')",
        "CREATE TABLE t (a INT, a INT) USING csv OPTIONS ('fs.s3a.secret.key' = 'hunter2')",
        'CREATE TABLE t USING nothing OPTIONS (`fs.azure.account.key.x` "hunter2", path "/none")',
        "CREATE TABLE t USING jdbc OPTIONS (url 'jdbc:postgresql://db/x?user=a&password=hunter2')",
        "CREATE TEMPORARY VIEW v USING csv OPTIONS (path '/none', accessKey 'hunter2')",
        "ALTER TABLE missing SET TBLPROPERTIES ('my.token' = 'hunter2')",
        "SELECT * FROM csv.`s3a://key:hunter2@bucket/a`",
        "SELECT * FROM csv.`s3a://key:x/hunter2@bucket/a`",
        "SELECT * FROM csv.`ftp://me:hunter2@host/a`",
        "SELECT * FROM csv.`https://host/a?sv=1&sig=hunter2`",
        f"SELECT 1 FROM t t 's3a://key:{LONG}@bucket/a'",
    ],
)
def test_errors(spark: SparkSession, sql: str) -> None:
    with pytest.raises(PySparkException) as error:
        spark.sql(sql).collect()
    assert "hunter" not in str(error.value)
    assert not any("hunter" in context.fragment() for context in error.value.getQueryContext())


def test_an_error_still_shows_the_rest(spark: SparkSession) -> None:
    with pytest.raises(PySparkException) as error:
        spark.sql("CREATE TABLE t USING csv OPTIONS (sep ';', password 'abc') nonsense")
    assert "OPTIONS (sep ';', password '***') nonsense" in str(error.value)


@pytest.mark.parametrize(
    "setting", ["fs.s3a.secret.key=hunter2", "fs.azure.account.key.x=hunter2", "my.db=postgres://me:hunter2@db/x"]
)
def test_settings(spark: SparkSession, setting: str) -> None:
    key, value = setting.split("=")
    for sql in (f"SET {setting}", f"SET {key}", "SET", f"EXPLAIN SET {setting}"):
        assert "hunter" not in shown(spark, sql)
    assert spark.conf.get(key) == value


def test_tables(spark: SparkSession, tmp_path: Path) -> None:
    spark.conf.set("spark.sql.redaction.options.regex", "url|pin")
    options = "OPTIONS (password 'hunter2', url 'hunter3', pin 'hunter4', sep 'plain')"
    create = f"CREATE TABLE guarded (a INT) USING csv {options} LOCATION '{tmp_path}' TBLPROPERTIES (token = 'hunter5')"
    spark.sql(create)
    for sql in (
        f"EXPLAIN {create}",
        f"EXPLAIN CREATE TEMPORARY VIEW v USING csv {options}",
        "DESCRIBE EXTENDED guarded",
        "DESCRIBE EXTENDED guarded AS JSON",
        "SHOW CREATE TABLE guarded",
        "SHOW TABLE EXTENDED LIKE 'guarded'",
    ):
        text = shown(spark, sql)
        assert "plain" in text
        assert "hunter" not in text
    assert "hunter" not in shown(spark, "SHOW TBLPROPERTIES guarded") + shown(spark, "EXPLAIN EXTENDED TABLE guarded")
    spark.sql("DROP TABLE guarded")


def test_text_in_plans(spark: SparkSession) -> None:
    spark.conf.set("spark.sql.redaction.string.regex", r"hunter\d")
    assert "hunter" not in shown(spark, "EXPLAIN EXTENDED SELECT 'hunter2' AS a, 'x://me:hunter@host' AS b")
