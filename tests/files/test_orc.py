"""ORC, against pyarrow's reader and writer."""

import datetime
from decimal import Decimal
from random import Random

import pyarrow as pa
import pytest
from pyarrow import orc
from pyspark.errors import PySparkException

from tests.files.random_tables import random_table

LAYOUTS = [
    {},
    {"compression": "zstd", "stripe_size": 20_000, "row_index_stride": 1000, "dictionary_key_size_threshold": 1},
    {"compression": "zlib", "file_version": "0.11", "row_index_stride": 500},
    {"compression": "snappy", "stripe_size": 1000, "dictionary_key_size_threshold": 0.5},
]


def saved(path, table, **layout):
    orc.write_table(pa.table(table), path, **layout)
    return str(path)


def rows_of(frame):
    return [tuple(row) for row in frame.collect()]


def test_wall_clocks_around_1970_keep_their_fraction_in_another_zone(start_server, tmp_path, monkeypatch):
    clocks = ["1969-12-31 20:00:00.5", "1970-01-01 03:00:00.25", "1970-01-01 12:00:00.75", "2024-07-01 12:00:00.5"]

    def session_in(zone):
        monkeypatch.setenv("TZ", zone)
        session = start_server().connect()
        session.conf.set("spark.sql.session.timeZone", zone)
        return session

    written = session_in("Asia/Tokyo").createDataFrame([(clock,) for clock in clocks], "t string")
    written.selectExpr("array(timestamp(t)) AS t").write.orc(str(tmp_path / "out"))
    read = session_in("America/Chicago").read.orc(str(tmp_path / "out"))
    assert sorted(rows_of(read.selectExpr("string(t[0])"))) == [(clock,) for clock in clocks]


def modern(value):
    """Moves dates to where pyarrow and Spark count alike, and where pyarrow's nanoseconds reach."""
    if isinstance(value, datetime.date):
        return (
            datetime.datetime.combine(modern(value.date()), value.time())
            if hasattr(value, "time")
            else value.replace(1972 + value.year % 30 * 4)
        )
    if isinstance(value, dict):
        return {key: modern(part) for key, part in value.items()}
    return type(value)(map(modern, value)) if isinstance(value, list | tuple) else value


def modern_table(seed, rows):
    table = random_table(seed, rows)
    return pa.Table.from_pylist(modern(table.to_pylist()), table.schema)


@pytest.mark.parametrize("seed", range(len(LAYOUTS)))
def test_reads_random_nested_data_whole_and_filtered(spark, tmp_path, seed):
    table = modern_table(seed, rows=5000)
    spark.conf.set("spark.firesteel.test.fileChunkBytes", "20000")
    frame = spark.read.orc(saved(tmp_path / "t.orc", table, **LAYOUTS[seed]))
    expected = table.to_pylist()
    assert frame.toArrow().cast(table.schema).to_pylist() == expected
    assert frame.count() == len(expected)
    sparse = frame.where("id = 5 OR id BETWEEN 4500 AND 4510").toArrow().cast(table.schema)
    assert sparse.to_pylist() == [expected[5], *expected[4500:4511]]
    assert frame.select("c4", "id").toArrow().num_rows == len(expected)


@pytest.mark.parametrize(("seed", "codec"), list(enumerate(["none", "snappy", "zlib", "zstd", "lz4"], start=10)))
def test_pyarrow_reads_what_is_written(spark, tmp_path, seed, codec):
    table = modern_table(seed, rows=3000)
    source = spark.createDataFrame(table).where("id % 5 > 0").coalesce(1)
    source.write.option("orc.stripe.size", 1000).orc(str(tmp_path / "out"), compression=codec)
    (path,) = (tmp_path / "out").glob("*c000.orc" if codec == "none" else f"*.{codec}.orc")
    assert orc.read_table(path).cast(table.schema).to_pylist() == [row for row in table.to_pylist() if row["id"] % 5]
    assert spark.read.orc(str(path)).toArrow().to_pylist() == source.toArrow().to_pylist()


def test_types_that_spark_notes_and_old_dates(spark, tmp_path):
    source = spark.sql(
        "SELECT DATE'1000-01-01' d, TIMESTAMP'1000-01-01 01:02:03.5' t, array(TIMESTAMP_NTZ'1500-01-01 01:02:03') n,"
        " INTERVAL '1' YEAR y, map('k', INTERVAL '1 2' DAY TO HOUR) m"
    )
    source.write.orc(str(tmp_path / "out"))
    again = spark.read.orc(str(tmp_path / "out"))
    assert again.dtypes == source.dtypes
    as_text = "CAST(struct(*) AS STRING)"
    assert rows_of(again.selectExpr(as_text)) == rows_of(source.selectExpr(as_text))
    (path,) = (tmp_path / "out").glob("*.zstd.orc")
    assert orc.read_table(path, columns=["d"])["d"].to_pylist() == [datetime.date(1000, 1, 6)]  # Julian, as in Spark.


def test_columns_are_matched_by_name_merged_and_widened(spark, tmp_path):
    saved(tmp_path / "a.orc", {"N": pa.array([1], pa.int32()), "s": [{"x": 1.5}]})
    saved(tmp_path / "b.orc", {"s": [{"y": "why", "x": 2.5}], "extra": [True], "n": pa.array([2], pa.int32())})
    assert spark.read.orc(str(tmp_path)).columns == ["N", "s"]
    merged = spark.read.orc(str(tmp_path), mergeSchema=True).orderBy("n")
    assert rows_of(merged) == [(1, (1.5, None), None), (2, (2.5, "why"), True)]
    wider = spark.read.schema("gone DATE, n DECIMAL(12,1)").orc(str(tmp_path))
    assert rows_of(wider.where("n > 1")) == [(None, Decimal(2))]
    with pytest.raises(PySparkException, match=r"\.orc: `n` is INT, which cannot be read as DATE"):
        spark.read.schema("n DATE").orc(str(tmp_path)).collect()


def test_hive_columns_are_matched_by_position(spark, tmp_path):
    path = saved(tmp_path / "000000_0", {"_col0": [7], "_col1": ["seven"]})
    frame = spark.read.schema("id BIGINT, name STRING, later INT").orc(path)
    assert rows_of(frame.select("later", "name")) == [(None, "seven")]


def test_statistics_never_drop_a_matching_row(spark, tmp_path):
    random = Random(0)
    numbers = [None if 5000 <= index < 7000 or index % 900 == 0 else index - 3000 for index in range(12_000)]
    columns = {
        "n": pa.array(numbers, pa.int16()),
        "d": pa.array(numbers, pa.date32()),
        "s": [None if n is None else chr(3100 + n) for n in numbers],
        "f": [float("nan") if n == 10 else n and float(n) for n in numbers],
    }
    frame = spark.read.orc(saved(tmp_path / "t.orc", columns, stripe_size=10_000, row_index_stride=500))
    in_memory = spark.createDataFrame(frame.toArrow())
    literals = {"n": "{}S".format, "d": "date_from_unix_date({})".format, "f": "{}D".format}
    literals["s"] = lambda n: f"'{chr(3100 + n)}'"
    for column, literal in literals.items():
        for form in ["{} < {}", "{} = {}", "{} >= {}", "{0} IN ({1}, {1})", "{0} > {1} OR {0} IS NULL"]:
            condition = form.format(column, literal(random.choice([-2500, -2501, 0, 1999, 4000, 4499, 8999])))
            assert frame.where(condition).count() == in_memory.where(condition).count(), condition


def test_a_stripe_that_cannot_match_is_not_read(spark, tmp_path):
    random = Random(0)
    path = tmp_path / "t.orc"
    texts = [random.randbytes(20).hex() for _ in range(20_000)]
    saved(path, {"n": range(20_000), "text": texts}, compression="zstd", stripe_size=100_000)
    damaged = bytearray(path.read_bytes())
    damaged[100:30_000] = b"\xff" * 29_900
    path.write_bytes(damaged)
    assert rows_of(spark.read.orc(str(path)).where("n = 19999")) == [(19_999, texts[-1])]
    with pytest.raises(PySparkException, match=r"t\.orc"):
        spark.read.orc(str(path)).collect()


def test_bad_input_is_refused(spark, tmp_path):
    path = tmp_path / "cut.orc"
    saved(path, {"n": range(1000)})
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(PySparkException, match=r"FAILED_READ_FILE.*cut\.orc"):
        spark.read.orc(str(path)).collect()
    with pytest.raises(PySparkException, match="UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE"):
        spark.sql("SELECT array(NULL) a").write.orc(str(tmp_path / "out"))
    with pytest.raises(PySparkException, match="CODEC_NOT_AVAILABLE"):
        spark.range(1).write.orc(str(tmp_path / "out"), compression="gzip")


@pytest.mark.parametrize("codec", ["uncompressed", "zstd"])
def test_random_damage_gives_rows_or_an_error(spark, tmp_path, codec):
    random = Random(0)
    path = tmp_path / "t.orc"
    saved(path, modern_table(1, rows=60), compression=codec, dictionary_key_size_threshold=0.5)
    whole = path.read_bytes()
    messages = []
    for _ in range(60):
        place = random.randrange(len(whole) - 2)
        path.write_bytes(whole[:place] + random.randbytes(2) + whole[place + 2 :])
        try:
            spark.read.orc(str(path)).where("id > 3").selectExpr("max(length(CAST(struct(*) AS STRING)))").collect()
        except PySparkException as error:
            messages.append(str(error))
    assert any("t.orc" in message for message in messages)
    assert spark.range(3).count() == 3
