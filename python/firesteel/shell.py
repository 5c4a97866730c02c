"""`firesteel pyspark`: starts an interpreter whose start-up file makes a session."""

import json
import os
import shlex
import sys
from pathlib import Path
from typing import Any

from firesteel import launch, launcher, options

_HANDED_OVER = "FIRESTEEL_SHELL"


def main(arguments: list[str]) -> None:
    parser = options.new_parser("pyspark", "Open a Python shell with a SparkSession.")
    settings, rest = options.parse(parser, arguments)
    if rest:
        parser.error(f"to run {rest[0]}, use firesteel submit")
    python = options.driver_python(settings) or sys.executable
    own_shell = "PYSPARK_DRIVER_PYTHON" in os.environ  # Such as ipython or jupyter.
    flags = shlex.split(os.environ.get("PYSPARK_DRIVER_PYTHON_OPTS", "")) if own_shell else ["-i", "-q"]
    os.environ[_HANDED_OVER] = json.dumps([settings, os.environ.get("PYTHONSTARTUP")])
    os.environ["PYTHONSTARTUP"] = str(Path(__file__).with_name("shell_startup.py"))
    try:
        os.execvp(python, [python, *flags])
    except OSError as error:
        sys.exit(f"firesteel pyspark: {python} could not be run: {error.strerror}.")


def start(names: dict[str, Any]) -> None:
    """Inside the shell."""
    settings, users_startup_file = json.loads(os.environ[_HANDED_OVER])
    launch.current.settings = {"spark.app.name": "PySparkShell", **settings}
    launcher.activate()
    from pyspark.sql import SparkSession

    spark = SparkSession.builder.getOrCreate()
    names.update(SparkSession=SparkSession, spark=spark, sql=spark.sql, sc=getattr(spark, "sparkContext", None))
    print(f"Firesteel, as Spark {spark.version}. The SparkSession is 'spark' and the SparkContext is 'sc'.")
    if users_startup_file and Path(users_startup_file).is_file():
        exec(compile(Path(users_startup_file).read_bytes(), users_startup_file, "exec"), names)
