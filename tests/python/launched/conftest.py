"""A test suite as a user would write it: classic PySpark, and one line more."""

from collections.abc import Iterator

import pytest
from pyspark.sql import SparkSession

import firesteel

firesteel.activate()

from pyspark import SparkContext  # noqa: E402  pyspark-client has none before that.


@pytest.fixture
def spark() -> SparkSession:
    return SparkSession.builder.master("local[2]").getOrCreate()


@pytest.fixture
def no_session() -> Iterator[None]:
    SparkSession.builder.getOrCreate().stop()
    yield
    SparkSession.builder.getOrCreate().stop()


@pytest.fixture
def sc(spark: SparkSession) -> SparkContext:
    return spark.sparkContext
