"""A test suite as a user would write it: classic PySpark, and one line more."""

from collections.abc import Iterator

import pytest
from pyspark.sql import SparkSession

import firesteel

firesteel.activate()


@pytest.fixture
def spark() -> SparkSession:
    return SparkSession.builder.master("local[2]").getOrCreate()


@pytest.fixture
def no_session() -> Iterator[None]:
    SparkSession.builder.getOrCreate().stop()
    yield
    SparkSession.builder.getOrCreate().stop()
