"""Starts Apache Spark, which needs Java 17 or later."""

import logging
import os

from pyspark.sql import SparkSession


def start_spark(master: str, settings: dict[str, str]) -> SparkSession:
    """A quiet session in UTC that listens on loopback only."""
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", TZ="UTC")
    logging.disable(logging.CRITICAL)
    quiet = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false", "spark.log.level": "OFF"}
    return SparkSession.builder.master(master).config(map={**quiet, **settings}).getOrCreate()
