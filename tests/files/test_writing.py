"""df.write, through a real client."""

import csv
import datetime
from decimal import Decimal
from pathlib import Path

import pytest
from pyspark.errors import AnalysisException, PySparkException
from pyspark.sql import functions as sf
from pyspark.sql.connect.session import SparkSession

AWKWARD = ["plain", " padded ", 'say "hi"', "a,b", "two\nlines", "cr\rlf\r\n", "back\\slash", "#hash", "é" * 50, " "]


def parts(folder: Path) -> list[Path]:
    return sorted(folder.rglob("part-*"))


def text_of(folder: Path) -> str:
    return "".join(part.read_bytes().decode() for part in parts(folder))


def ids(spark: SparkSession, folder: Path) -> list[int]:
    return sorted(row.id for row in spark.read.csv(str(folder), schema="id long").collect())


def test_python_reads_the_csv_that_is_written(spark: SparkSession, tmp_path: Path) -> None:
    frame = spark.createDataFrame([(text, text) for text in AWKWARD], "`a,b` string, c string")
    frame.write.csv(str(tmp_path / "out"), header=True)
    rows: list[list[str]] = []
    for part in parts(tmp_path / "out"):
        with part.open(newline="") as file:
            header, *data = csv.reader(file)
        assert header == ["a,b", "c"]
        rows += data
    assert rows == [[text, text] for text in AWKWARD]
    assert (tmp_path / "out/_SUCCESS").exists()


def test_every_type_reads_back(spark: SparkSession, tmp_path: Path) -> None:
    schema = "s string, i int, f float, d double, m decimal(30,10), b boolean, day date, t timestamp, n timestamp_ntz"
    moment = datetime.datetime(2024, 2, 29, 1, 2, 3, 456789)
    rest = (-1, 0.1, 1e-300, Decimal("1e-7"), True, moment.date(), moment, moment)
    frame = spark.createDataFrame([*((text, *rest) for text in AWKWARD), (None,) * 9], schema)
    frame.write.csv(str(tmp_path / "out"), header=True)
    assert set(spark.read.csv(str(tmp_path / "out"), schema=schema, header=True).collect()) == set(frame.collect())


def test_a_lone_null_or_space_keeps_its_row(spark: SparkSession, tmp_path: Path) -> None:
    frame = spark.createDataFrame([("a",), (None,), (" ",)], "s string")
    frame.write.csv(str(tmp_path / "out"))
    assert set(spark.read.csv(str(tmp_path / "out"), schema="s string").collect()) == set(frame.collect())


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, '1," a""b ",,"",2020-01-02,2020-01-02T03:04:05.123456Z\n'),
        ({"quoteAll": "true"}, '"1"," a""b ","","","2020-01-02","2020-01-02T03:04:05.123456Z"\n'),
        (
            {"sep": ";", "nullValue": "N;A", "emptyValue": "E", "escapeQuotes": "false", "lineSep": "\r\n"},
            '1; a"b ;"N;A";E;2020-01-02;2020-01-02T03:04:05.123456Z\r\n',
        ),
        (
            {"dateFormat": "MMM d, yyyy", "timestampFormat": "HH:mmXXX", "timeZone": "Asia/Kolkata"},
            '1," a""b ",,"","Jan 2, 2020",08:34+05:30\n',
        ),
    ],
)
def test_csv_options(spark: SparkSession, tmp_path: Path, options: dict[str, str], expected: str) -> None:
    row = """SELECT 1 a, ' a"b ' b, int(NULL) c, '' d, DATE'2020-01-02' e, TIMESTAMP'2020-01-02 03:04:05.123456' f"""
    spark.sql(row).write.options(**options).csv(str(tmp_path / "out"))
    assert text_of(tmp_path / "out") == expected


def test_sparks_defaults(spark: SparkSession, tmp_path: Path) -> None:
    spark.conf.set("spark.firesteel.fileDefaults", "spark")
    spark.sql("""SELECT ' a"b ' a, TIMESTAMP'2020-01-02 03:04:05.123456' b""").write.csv(str(tmp_path / "out"))
    assert text_of(tmp_path / "out") == '"a\\"b",2020-01-02T03:04:05.123Z\n'


def test_text_keeps_the_order_of_a_sort(spark: SparkSession, tmp_path: Path) -> None:
    spark.range(50_000).orderBy(sf.desc("id")).selectExpr("string(id)").write.text(str(tmp_path / "out"))
    assert text_of(tmp_path / "out").split() == [str(n) for n in reversed(range(50_000))]
    assert spark.read.text(str(tmp_path / "out")).count() == 50_000


def test_no_rows_still_give_a_header(spark: SparkSession, tmp_path: Path) -> None:
    spark.range(0).write.csv(str(tmp_path / "out"), header=True)
    assert text_of(tmp_path / "out") == "id\n"


def test_save_modes(spark: SparkSession, tmp_path: Path) -> None:
    out = tmp_path / "out"
    spark.range(2).write.csv(str(out))
    with pytest.raises(AnalysisException, match="PATH_ALREADY_EXISTS"):
        spark.range(9).write.csv(str(out))
    spark.range(9).write.csv(str(out), mode="ignore")
    spark.range(5, 6).write.csv(str(out), mode="append")
    assert ids(spark, out) == [0, 1, 5]
    spark.read.csv(str(out), schema="id long").selectExpr("id + 10").write.csv(f"{out}/", mode="overwrite")
    assert ids(spark, out) == [10, 11, 15]
    assert not list(tmp_path.rglob(".*"))


@pytest.mark.parametrize("mode", ["overwrite", "append"])
def test_a_failed_write_changes_nothing(spark: SparkSession, tmp_path: Path, mode: str) -> None:
    spark.range(3).write.csv(str(tmp_path / "out"))
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(PySparkException, match="DIVIDE_BY_ZERO"):
        spark.range(100_000).selectExpr("1 div (id - 99999)").write.csv(str(tmp_path / "out"), mode=mode)
    assert sorted(tmp_path.rglob("*")) == before


def test_partition_folders(spark: SparkSession, tmp_path: Path) -> None:
    out = tmp_path / "out"
    frame = spark.createDataFrame([(1, "../a:%", 7), (2, None, 7), (3, "b", 8)], "id long, p string, q int")
    frame.write.partitionBy("p", "q").csv(str(out), header=True)
    folders = {str(part.parent.relative_to(out)) for part in parts(out)}
    assert folders == {"p=..%2Fa%3A%25/q=7", "p=__HIVE_DEFAULT_PARTITION__/q=7", "p=b/q=8"}
    assert spark.read.csv(str(out), header=True, inferSchema=True).orderBy("id").collect() == frame.collect()

    changes = spark.createDataFrame([(4, "b", 8), (5, "b", 9)], frame.schema).write.partitionBy("p", "q")
    changes.option("partitionOverwriteMode", "dynamic").csv(str(out), header=True, mode="overwrite")
    assert sorted(row.id for row in spark.read.csv(str(out), header=True).collect()) == ["1", "2", "4", "5"]


def test_most_records_in_a_file(spark: SparkSession, tmp_path: Path) -> None:
    spark.range(0, 10, 1, 1).write.option("maxRecordsPerFile", 4).csv(str(tmp_path / "out"))
    assert [len(part.read_text().split()) for part in parts(tmp_path / "out")] == [4, 4, 2]


def test_an_interrupted_commit_is_finished_and_staging_is_not_read(spark: SparkSession, tmp_path: Path) -> None:
    files = {
        "p=1/old.csv": 1,
        "p=2/old.csv": 2,
        ".firesteel-add-x/p=1/new.csv": 3,
        ".firesteel-replace-y/p=2/new.csv": 4,
        ".firesteel-staging-z/p=1/half.csv": 5,
    }
    for name, number in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(f"{number}\n")
    assert ids(spark, tmp_path) == [1, 3, 4]
    spark.sql("SELECT 6 id, 1 p").write.partitionBy("p").csv(str(tmp_path), mode="append")
    assert ids(spark, tmp_path) == [1, 3, 4, 6]
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        ("SELECT array(1)", {}, "UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE"),
        ("SELECT 1 a, 2 A", {}, "COLUMN_ALREADY_EXISTS"),
        ("SELECT 1", {"compression": "brotli"}, "compression"),
    ],
)
def test_refusals(spark: SparkSession, tmp_path: Path, query: str, options: dict[str, str], message: str) -> None:
    with pytest.raises(PySparkException, match=message):
        spark.sql(query).write.options(**options).csv(str(tmp_path / "out"))
    assert not list(tmp_path.iterdir())
