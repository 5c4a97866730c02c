"""Reading and writing a real S3 server."""

import json
import os
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from pyspark.errors import PySparkException
from pyspark.sql import functions as sf
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.session import SparkSession

from tests.stores.folders import StoredFolder, run, sql_command
from tools.minio import ACCESS_KEY, BUCKET, SECRET_KEY, Minio


def ids(frame: DataFrame) -> list[int]:
    return sorted(int(row[0]) for row in frame.collect())


def numbers(spark: SparkSession, *bounds: int) -> DataFrame:
    return spark.range(*bounds).withColumn("p", sf.col("id") % 3)


@pytest.mark.parametrize("name", ["parquet", "orc", "avro", "csv", "json", "xml"])
def test_every_format_reads_back(s3: SparkSession, folder: StoredFolder, name: str) -> None:
    options = {"header": "true", "inferSchema": "true", "rowTag": "row"}
    numbers(s3, 30).write.format(name).options(**options).partitionBy("p").save(folder.url)
    frame = s3.read.format(name).options(**options).load(folder.url)
    assert ids(frame.where("p = 1")) == list(range(1, 30, 3))
    assert frame.select(sf.input_file_name()).first()[0].startswith(f"{folder.url}/p=")
    assert [name for name in folder.files() if "/part-" not in name] == ["_SUCCESS"]


@pytest.mark.parametrize("name", ["parquet", "csv"])
def test_a_file_of_many_requests(s3: SparkSession, folder: StoredFolder, name: str) -> None:
    frame = s3.range(0, 350_000, 1, 1).select("id", sf.sha2(sf.col("id").cast("string"), 256).alias("digest"))
    frame.write.format(name).option("compression", "none").save(folder.url)
    assert max(info.size for info in folder.files().values()) > 20 << 20
    total = sf.sum(sf.hash("id", "digest"))
    assert s3.read.format(name).schema(frame.schema).load(folder.url).agg(total).first() == frame.agg(total).first()


def test_save_modes(s3: SparkSession, folder: StoredFolder) -> None:
    numbers(s3, 6).write.partitionBy("p").parquet(folder.url)
    with pytest.raises(PySparkException, match="PATH_ALREADY_EXISTS"):
        s3.range(1).write.parquet(folder.url)
    s3.range(1).write.parquet(folder.url, mode="ignore")
    numbers(s3, 6, 8).write.parquet(folder.url, "append", "p")
    assert ids(s3.read.parquet(folder.url)) == list(range(8))
    numbers(s3, 9, 10).write.option("partitionOverwriteMode", "dynamic").parquet(folder.url, "overwrite", "p")
    assert ids(s3.read.parquet(folder.url)) == [1, 2, 4, 5, 7, 9]
    s3.read.parquet(folder.url).where("id > 5").write.parquet(folder.url, "overwrite")
    assert sorted(row["id"] for row in folder.parquet_rows()) == [7, 9]


@pytest.mark.parametrize("mode", ["overwrite", "append"])
def test_a_failed_write_leaves_nothing(s3: SparkSession, folder: StoredFolder, mode: str) -> None:
    s3.range(3).write.csv(folder.url)
    before = set(folder.files())
    with pytest.raises(PySparkException, match="DIVIDE_BY_ZERO"):
        s3.range(0, 9000, 1, 9).selectExpr("1 / (8999 - id)").write.csv(folder.url, mode)
    assert set(folder.files()) == before


def test_choosing_files(s3: SparkSession, folder: StoredFolder) -> None:
    names = ["a/1.csv", "a/2.txt", "a/_3.csv", "a/deep/4.csv", "b b/5.csv", "c/k=1/6.csv", "c/k=2/7.csv", "ab.csv"]
    for number, name in enumerate(names, 1):
        folder.put(name, str(number))
    assert ids(s3.read.csv(f"{folder.url}//a/")) == [1, 2]
    assert ids(s3.read.csv(f"{folder.url}/{{a,b b}}/*.csv")) == [1, 5]
    assert ids(s3.read.csv([f"{folder.url}/ab.csv", f"s3://{folder.key}/b?b"])) == [5, 8]
    assert ids(s3.read.csv(folder.url, recursiveFileLookup=True, pathGlobFilter="*.csv")) == [1, 4, 5, 6, 7, 8]
    assert s3.read.option("basePath", f"{folder.url}/c").csv(f"{folder.url}/c/k=2").collect() == [("7", 2)]
    assert s3.read.format("binaryFile").load(f"s3n://{folder.key}/ab.csv").first().content == b"8"
    for missing in ("nothing", "a/*.json"):
        with pytest.raises(PySparkException, match="PATH_NOT_FOUND"):
            s3.read.csv(f"{folder.url}/{missing}").collect()


def test_many_partitions_with_awkward_names(s3: SparkSession, folder: StoredFolder) -> None:
    frame = s3.range(0, 70, 1, 1).withColumn("p", sf.concat(sf.lit("a/é +%:*"), "id"))
    frame.write.parquet(folder.url, partitionBy="p")
    assert sorted(s3.read.parquet(folder.url).collect()) == frame.collect()


def test_settings_as_options_and_for_one_bucket(spark: SparkSession, minio: Minio, folder: StoredFolder) -> None:
    spark.range(2).write.options(**minio.settings()).json(folder.url)
    for key, value in minio.settings().items():
        spark.conf.set(key.replace("fs.s3a.", f"fs.s3a.bucket.{BUCKET}."), value)
    spark.conf.set("fs.s3a.secret.key", "of another bucket")
    assert ids(spark.read.json(folder.url)) == [0, 1]


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("secret.key", "wrong-hunter2", "STORE_ACCESS_DENIED"),
        ("secret.key", "", "Set both"),
        ("aws.credentials.provider", "org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider", "ACCESS_DENIED"),
        ("aws.credentials.provider", "com.example.Vault", "Java classes"),
        ("encryption.algorithm", "SSE-KMS", "default encryption"),
        ("connection.timeout", "soon", "a time such as"),
    ],
)
def test_bad_settings(s3: SparkSession, folder: StoredFolder, key: str, value: str, message: str) -> None:
    folder.put("a.csv", "1")
    with pytest.raises(PySparkException, match=message) as error:
        s3.read.options(**{f"fs.s3a.{key}": value, "ignoreCorruptFiles": "true"}).csv(folder.url).collect()
    assert "hunter2" not in str(error.value)


def test_credentials_from_the_environment(minio: Minio, folder: StoredFolder, tmp_path: Path) -> None:
    folder.put("a.csv", "7")
    flags = [flag for flag in minio.flags() if ".key=" not in flag]
    keys = {"AWS_ACCESS_KEY_ID": ACCESS_KEY, "AWS_SECRET_ACCESS_KEY": SECRET_KEY, "AWS_EC2_METADATA_DISABLED": "true"}
    environment = keys | {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    assert run(sql_command(f"SELECT * FROM csv.`{folder.url}`", *flags), tmp_path, environment) == "_c0\n7\n"


def test_tls(tmp_path: Path) -> None:
    url = f"s3a://{BUCKET}/rows"
    sql = f"CREATE OR REPLACE TABLE t USING csv LOCATION '{url}' AS SELECT 7 AS n; SELECT * FROM csv.`{url}`"
    plain = {key: value for key, value in os.environ.items() if key not in ("AWS_CA_BUNDLE", "SSL_CERT_FILE")}
    with Minio(tmp_path / "minio", tls=True) as store:
        command = sql_command(sql, *store.flags(), "--conf=fs.s3a.attempts.maximum=0")
        assert "STORE_REQUEST_FAILED" in run(command, tmp_path, plain)
        for variable in ("AWS_CA_BUNDLE", "SSL_CERT_FILE"):
            assert run(command, tmp_path, plain | {variable: str(store.certificate)}) == "_c0\n7\n"


def test_a_file_that_changes_after_it_is_listed(s3: SparkSession, folder: StoredFolder) -> None:
    folder.put("a.csv", "1")
    s3.sql(f"CREATE TEMPORARY VIEW v USING csv OPTIONS (path '{folder.url}')")
    folder.put("a.csv", "12")
    with pytest.raises(PySparkException, match="has changed"):
        s3.table("v").collect()
    folder.client.delete_file(f"{folder.key}/a.csv")
    with pytest.raises(PySparkException, match="FILE_NOT_EXIST"):
        s3.table("v").collect()


def test_an_external_table(s3: SparkSession, folder: StoredFolder) -> None:
    s3.sql(f"CREATE TABLE stored (id BIGINT, p BIGINT) USING parquet PARTITIONED BY (p) LOCATION '{folder.url}'")
    assert ids(s3.table("stored")) == []
    numbers(s3, 6).write.insertInto("stored")
    s3.sql("INSERT OVERWRITE stored PARTITION (p = 0) VALUES (9)")
    assert ids(s3.table("stored")) == [1, 2, 4, 5, 9]
    s3.range(20, 21).write.parquet(f"{folder.url}/_landing")
    s3.sql(f"LOAD DATA INPATH '{folder.url}/_landing' INTO TABLE stored PARTITION (p = 7)")
    assert ids(s3.table("stored").where("p = 7")) == [20]
    assert not any(name.startswith("_landing/part-") for name in folder.files())
    s3.sql("DROP TABLE stored")
    assert len(folder.parquet_rows()) == 6


def test_dbfs(s3: SparkSession, folder: StoredFolder, tmp_path: Path) -> None:
    with pytest.raises(PySparkException, match="dbfsRoot"):
        s3.range(2).write.csv("dbfs:/out")
    for root in (folder.url, str(tmp_path)):
        s3.conf.set("spark.firesteel.dbfsRoot", root)
        s3.range(2).write.csv("dbfs:/../mnt/out")
        assert ids(s3.read.csv(f"{root}/mnt/out")) == ids(s3.read.csv("dbfs:///mnt/o*")) == [0, 1]


def test_a_write_is_hidden_until_it_commits_and_removed_once_dead(s3: SparkSession, folder: StoredFolder) -> None:
    write = uuid.uuid4()
    folder.put("p=1/old.csv", "1")
    folder.put(f".firesteel-begin-{write}", json.dumps({"version": 1, "lease_seconds": 600}))
    folder.put(f"p=1/part-00000-{write}.csv", "2")
    for path in ("", "/p=1", "/*/*.csv"):
        assert ids(s3.read.csv(folder.url + path)) == [1]
    numbers(s3, 4, 5).write.partitionBy("p").csv(folder.url, "append")
    assert sum(str(write) in name for name in folder.files()) == 2
    folder.put(f".firesteel-begin-{write}", json.dumps({"version": 1, "lease_seconds": -1}))
    numbers(s3, 7, 8).write.partitionBy("p").csv(folder.url, "append")
    assert not any(str(write) in name for name in folder.files())
    assert ids(s3.read.csv(folder.url)) == [1, 4, 7]


def test_a_reader_finishes_a_commit(s3: SparkSession, folder: StoredFolder) -> None:
    write = uuid.uuid4()
    new = f"part-00000-{write}.csv"
    for name, content in {"old.csv": "1", "put-again.csv": "2", new: "3"}.items():
        folder.put(name, content)
    files = folder.files()
    replaced = [
        {"name": "old.csv", "size": 1, "modified": files["old.csv"].mtime_ns // 10**9},
        {"name": "put-again.csv", "size": 1, "modified": 0},
    ]
    folder.put(f".firesteel-begin-{write}", json.dumps({"version": 1}))
    folder.put(f".firesteel-commit-{write}", json.dumps({"version": 2}))
    with pytest.raises(PySparkException, match="format version 2"):
        s3.read.csv(folder.url).collect()
    folder.put(f".firesteel-commit-{write}", json.dumps({"version": 1, "replaced": replaced}))
    assert ids(s3.read.csv(folder.url)) == [2, 3]
    assert set(folder.files()) == {"_SUCCESS", "put-again.csv", new}


def test_appends_at_the_same_time_are_each_seen_whole(s3: SparkSession, folder: StoredFolder) -> None:
    def append(start: int) -> None:
        numbers(s3, start, start + 6).write.parquet(folder.url, "append", "p")

    append(0)
    with ThreadPoolExecutor(2) as pool:
        writes = [pool.submit(append, start) for start in range(6, 42, 6)]
        while not all(write.done() for write in writes):
            assert s3.read.parquet(folder.url).count() % 6 == 0
    assert ids(s3.read.parquet(folder.url)) == list(range(42))


def test_tasks_write_and_read_a_store(s3: SparkSession, folder: StoredFolder) -> None:
    s3.conf.set("spark.firesteel.test.executors", "2")
    try:
        for mode in ("error", "overwrite", "append"):
            numbers(s3, 30).write.mode(mode).partitionBy("p").parquet(folder.url)
        with pytest.raises(PySparkException, match="DIVIDE_BY_ZERO"):
            s3.range(0, 30, 1, 6).selectExpr("1 div (id - 29) AS id").write.mode("append").parquet(folder.url)
        assert ids(s3.read.parquet(folder.url).where("p = 1")) == sorted(2 * list(range(1, 30, 3)))
    finally:
        s3.conf.unset("spark.firesteel.test.executors")
    assert [name for name in folder.files() if "/part-" not in name] == ["_SUCCESS"]
