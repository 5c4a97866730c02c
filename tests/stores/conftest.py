"""One MinIO for these tests, and a folder in it for each."""

import uuid
from collections.abc import Iterator

import pytest
from pyarrow import fs
from pyspark.sql.connect.session import SparkSession

from tests.stores.folders import StoredFolder
from tools.minio import ACCESS_KEY, BUCKET, REGION, SECRET_KEY, Minio


@pytest.fixture(scope="session")
def minio(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Minio]:
    with Minio(tmp_path_factory.mktemp("minio")) as started:
        yield started


@pytest.fixture
def folder(minio: Minio) -> StoredFolder:
    client = fs.S3FileSystem(
        access_key=ACCESS_KEY, secret_key=SECRET_KEY, region=REGION, endpoint_override=minio.endpoint
    )
    return StoredFolder(client, f"{BUCKET}/{uuid.uuid4().hex}")


@pytest.fixture
def s3(spark: SparkSession, minio: Minio) -> SparkSession:
    """A session that is set up for MinIO."""
    for key, value in minio.settings().items():
        spark.conf.set(f"spark.hadoop.{key}", value)
    return spark
