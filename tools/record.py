"""Fills in the expected output of SQL logic tests by running them on Apache Spark."""

import argparse
import re
import tempfile
from pathlib import Path

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession

from tools import logic_file
from tools.logic_file import Record, format_cell
from tools.spark import start_spark

# The queries are tiny, so planning and start-up are all that take time.
SMALL_JOBS = {
    "spark.driver.extraJavaOptions": "-XX:+UseSerialGC -XX:TieredStopAtLevel=1",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.shuffle.partitions": "1",
}


def describe_rows(frame: DataFrame, ordered: bool) -> list[str]:
    fields = frame.schema.fields
    columns = [
        f"{field.name}: {field.dataType.simpleString()}{'' if field.nullable else ' NOT NULL'}" for field in fields
    ]
    names = [f"c{index}" for index in range(len(fields))]
    # Bytes, since a string that is not UTF-8 would not survive the way to Python.
    texts = frame.toDF(*names).selectExpr(*(f"CAST(CAST({name} AS STRING) AS BINARY)" for name in names))
    rows = [" | ".join(map(format_cell, row)) for row in texts.collect()]
    heading = " | ".join(format_cell(column.encode()) for column in columns) or "(no columns)"
    return ["---- in order", heading, *rows] if ordered else ["----", heading, *sorted(rows)]


def describe_error(error: Exception) -> str:
    """Spark's numbered legacy conditions are not part of its interface, so any error will do for them."""
    condition = error.getCondition() if isinstance(error, PySparkException) else None
    if condition is None and (named := re.search(r"\[([A-Z][A-Z_.0-9]+)\] ", str(error))):
        condition = named[1]
    return "error" if condition is None or condition.startswith(("_LEGACY", "INTERNAL")) else f"error {condition}"


def run(session: SparkSession, record: Record, folder: Path) -> list[str]:
    try:
        frame = session.sql(record.sql.replace("${dir}", str(folder)))
        return describe_rows(frame, logic_file.is_ordered(record)) if record.kind == "query" else []
    except (PySparkException, Py4JJavaError) as error:
        outcome = describe_error(error)
        print(f"  {outcome}: {' '.join(record.sql.split())[:100]}")
        return ["----", outcome]


def record_file(session: SparkSession, path: Path, folder: Path) -> None:
    print(path, flush=True)
    records = logic_file.parse(path.read_text())
    for record in records:
        if record.kind == "file":
            fixture = folder / record.header.split()[1]
            fixture.parent.mkdir(parents=True, exist_ok=True)
            fixture.write_bytes(logic_file.file_content(record))
        elif record.kind in ("statement", "query"):
            record.result = run(session, record, folder)
    path.write_text(logic_file.render(records))


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev record", description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, metavar="FILE", help="a .test file, or a folder of them")
    paths = parser.parse_args().paths
    files = [file for path in paths for file in (sorted(path.rglob("*.test")) if path.is_dir() else [path])]
    if missing := [str(file) for file in files if not file.exists()]:
        parser.error(f"no such file: {', '.join(missing)}")
    with tempfile.TemporaryDirectory() as scratch:
        spark = start_spark("local[1]", SMALL_JOBS | {"spark.sql.warehouse.dir": f"{scratch}/warehouse"})
        for index, file in enumerate(files):
            record_file(spark.newSession(), file, Path(scratch, str(index)))
        spark.stop()


if __name__ == "__main__":
    main()
