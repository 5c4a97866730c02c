"""Parquet, against pyarrow's reader and writer."""

import datetime
from decimal import Decimal
from random import Random

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from pyspark.errors import PySparkException

from tests.files.random_tables import random_table

LAYOUTS = [
    {},
    {"compression": "zstd", "data_page_version": "2.0", "max_rows_per_page": 700, "row_group_size": 2500},
    {"compression": "none", "use_dictionary": False, "max_rows_per_page": 300, "write_page_index": True},
    {"compression": "gzip", "dictionary_pagesize_limit": 500, "max_rows_per_page": 100, "write_batch_size": 50},
    {"compression": "lz4", "store_decimal_as_integer": True, "use_compliant_nested_type": False},
    {"use_dictionary": False, "data_page_version": "2.0", "column_encoding": {"id": "DELTA_BINARY_PACKED"}},
]


def saved(path, table, **layout):
    pq.write_table(pa.table(table), path, **layout)
    return str(path)


def rows_of(frame):
    return [tuple(row) for row in frame.collect()]


@pytest.mark.parametrize("seed", range(len(LAYOUTS)))
def test_reads_random_nested_data_whole_and_filtered(spark, tmp_path, seed):
    table = random_table(seed, rows=7000)
    expected = table.to_pylist()
    spark.conf.set("spark.firesteel.test.fileChunkBytes", "20000")
    frame = spark.read.parquet(saved(tmp_path / "t.parquet", table, **LAYOUTS[seed]))
    assert frame.toArrow().to_pylist() == expected
    assert frame.count() == len(expected)
    assert frame.where("id % 97 = 3").toArrow().to_pylist() == expected[3::97]
    sparse = frame.where("id = 5 OR id BETWEEN 6500 AND 6510")
    assert sparse.toArrow().to_pylist() == [expected[5], *expected[6500:6511]]


def test_statistics_never_drop_a_matching_row(spark, tmp_path):
    random = Random(0)
    numbers = [None if 5000 <= index < 7000 or index % 900 == 0 else index - 3000 for index in range(12_000)]
    columns = {
        "n": pa.array(numbers, pa.int32()),
        "u": pa.array([None if n is None else 2**31 + n for n in numbers], pa.uint32()),
        "d": pa.array([None if n is None else Decimal(n) for n in numbers], pa.decimal128(20, 0)),
        "s": [None if n is None else chr(3100 + n) for n in numbers],
        "f": [float("nan") if n == 10 else n and float(n) for n in numbers],
    }
    path = saved(tmp_path / "t.parquet", columns, row_group_size=5000, max_rows_per_page=500, write_page_index=True)
    frame = spark.read.parquet(path)
    in_memory = spark.createDataFrame(frame.toArrow())
    literals = {"n": str, "u": lambda n: str(2**31 + n), "d": "CAST({} AS DECIMAL(20,0))".format, "f": "{}D".format}
    literals["s"] = lambda n: f"'{chr(3100 + n)}'"
    forms = ["{} < {}", "{} <= {}", "{} = {}", "{} >= {}", "{1} < {0}", "{0} IN ({1}, {1})", "{0} > {1} OR {0} IS NULL"]
    for column, literal in literals.items():
        for form in forms:
            condition = form.format(column, literal(random.choice([-2500, -2501, 0, 1999, 4000, 4499, 8999])))
            assert frame.where(condition).count() == in_memory.where(condition).count(), condition


def test_skipped_pages_and_folders_are_not_read(spark, tmp_path):
    (tmp_path / "day=1").mkdir()
    (tmp_path / "day=2").mkdir()
    layout = {"compression": "gzip", "use_dictionary": False, "max_rows_per_page": 3000, "write_page_index": True}
    path = tmp_path / "day=1/a.parquet"
    saved(path, {"n": range(30_000)}, **layout)
    damaged = bytearray(path.read_bytes())
    damaged[500:600] = bytes(100)
    path.write_bytes(damaged)
    (tmp_path / "day=2/a.parquet").write_text("not Parquet")
    frame = spark.read.parquet(str(tmp_path))
    assert rows_of(frame.where("day = 1 AND n = 20000")) == [(20_000, 1)]
    with pytest.raises(PySparkException, match=r"day=1/a\.parquet"):
        frame.where("day = 1").collect()
    with pytest.raises(PySparkException, match=r"day=2/a\.parquet"):
        frame.where("n = 20000").collect()


def test_a_schema_may_widen_reorder_and_add_columns(spark, tmp_path):
    columns = {"A": pa.array([1, None], pa.int32()), "s": [{"x": 1.5, "y": "a"}, None], "t": [{"x": 1}, None]}
    path = saved(tmp_path / "t.parquet", columns)
    frame = spark.read.schema("new string, s struct<z int, y string>, t struct<z int>, a decimal(12,2)").parquet(path)
    assert rows_of(frame) == [(None, (None, "a"), (None,), Decimal(1)), (None, None, None, None)]
    with pytest.raises(PySparkException, match=r"PARQUET_COLUMN_DATA_TYPE_MISMATCH.*`A` of .*t\.parquet is INT"):
        spark.read.schema("a string").parquet(path).collect()


def test_schemas_merge_on_request(spark, tmp_path):
    saved(tmp_path / "a.parquet", {"id": [1], "s": [{"x": 1}]})
    saved(tmp_path / "b.parquet", {"name": ["b"], "id": [2], "s": [{"y": 2}]})
    assert spark.read.parquet(str(tmp_path)).columns == ["id", "s"]
    merged = spark.read.parquet(str(tmp_path), mergeSchema=True).orderBy("id")
    assert rows_of(merged) == [(1, (1, None), None), (2, (None, 2), "b")]
    saved(tmp_path / "c.parquet", {"id": ["three"]})
    with pytest.raises(PySparkException, match=r"CANNOT_MERGE_SCHEMAS.*c\.parquet"):
        spark.read.parquet(str(tmp_path), mergeSchema=True).collect()


def test_unsigned_numbers_and_time_units(spark, tmp_path):
    moment = datetime.datetime(2024, 5, 6, 7, 8, 9, 10_000)
    columns = {f"u{bits}": pa.array([2**bits - 1], f"uint{bits}") for bits in (8, 16, 32, 64)}
    columns |= {unit: pa.array([moment], pa.timestamp(unit)) for unit in ("ms", "ns")}
    path = saved(tmp_path / "t.parquet", columns)
    with pytest.raises(PySparkException, match=r"PARQUET_TYPE_ILLEGAL.*`ns`"):
        spark.read.parquet(path).collect()
    spark.conf.set("spark.sql.legacy.parquet.nanosAsLong", "true")
    expected = (255, 65_535, 2**32 - 1, 2**64 - 1, moment, 1_714_979_289_010_000_000)
    assert rows_of(spark.read.parquet(path)) == [expected]


@pytest.mark.parametrize("layout", ["INT96", "TIMESTAMP_MICROS", "TIMESTAMP_MILLIS"])
def test_old_dates_keep_their_text_in_the_julian_calendar(spark, tmp_path, layout):
    spark.conf.set("spark.sql.session.timeZone", "America/Chicago")
    spark.conf.set("spark.sql.parquet.outputTimestampType", layout)
    frame = spark.sql("SELECT DATE'1000-03-01' AS d, TIMESTAMP'1000-03-01 01:02:03.004' AS t")
    for mode in ("datetimeRebaseModeInWrite", "int96RebaseModeInWrite"):
        spark.conf.set(f"spark.sql.parquet.{mode}", "LEGACY")
    frame.write.parquet(str(tmp_path / "out"))
    assert pq.read_table(tmp_path / "out", columns=["d"])["d"].to_pylist() == [datetime.date(1000, 3, 7)]
    texts = spark.read.parquet(str(tmp_path / "out")).selectExpr("string(d)", "string(t)")
    assert rows_of(texts) == [("1000-03-01", "1000-03-01 01:02:03.004")]


def test_a_damaged_file_gives_rows_or_an_error_that_names_it(spark, tmp_path):
    random = Random(0)
    saved(tmp_path / "whole.parquet", random_table(3, rows=40), compression="none", store_schema=False)
    whole = (tmp_path / "whole.parquet").read_bytes()
    schema = spark.read.parquet(str(tmp_path / "whole.parquet")).schema
    messages = []
    for attempt in range(150):
        damaged = bytearray(whole if attempt % 10 else whole[: random.randrange(1, len(whole))])
        for _ in range(5):
            damaged[random.randrange(len(damaged))] = random.randrange(256)
        path = tmp_path / f"damaged{attempt}.parquet"
        path.write_bytes(damaged)
        try:
            spark.read.schema(schema).parquet(str(path)).selectExpr("max(length(string(struct(*))))").collect()
        except PySparkException as error:
            messages.append(str(error))
    assert len(messages) > 15
    assert [message for message in messages if "damaged" not in message] == []


def test_variants_come_back_as_they_were_written(spark, tmp_path):
    frame = spark.sql("""SELECT v, array(v, NULL) AS a, if(id = 1, NULL, struct(v)) AS s
        FROM (SELECT id, parse_json(j) AS v FROM VALUES (0, '{"k":[1.5,"x"]}'), (1, 'null'), (2, NULL) t(id, j))""")
    frame.coalesce(1).write.parquet(str(tmp_path / "out"))
    again = spark.read.parquet(str(tmp_path / "out"))
    assert again.dtypes == frame.dtypes
    assert rows_of(again.selectExpr("to_json(struct(*))")) == rows_of(frame.selectExpr("to_json(struct(*))"))


def test_shredded_variants_are_put_together(spark, tmp_path):
    def pair(typed):
        return [("value", pa.binary()), ("typed_value", typed)]

    number = pa.struct(pair(pa.int64()))
    fields = pa.struct([("n", number), ("N", number), ("l", pa.struct(pair(pa.list_(number))))])
    other = spark.sql("""SELECT parse_json('{"z":true}')""").first()[0]
    null, text = b"\x00", b"\x05x"
    rows = [
        {"typed_value": {"n": {"typed_value": 1}, "N": {"value": text}}, "value": other.value},
        {"typed_value": {"n": {"value": null}, "l": {"typed_value": [{"typed_value": 2}, {"value": text}]}}},
        {"typed_value": {"n": {}}},
        {"value": text},
    ]
    stored = pa.struct([("metadata", pa.binary()), *pair(fields)])

    def read(name, values):
        column = pa.array([row and {"metadata": other.metadata, **row} for row in values], stored)
        frame = spark.read.schema("v VARIANT").parquet(saved(tmp_path / name, {"v": column}))
        return [row[0] for row in frame.selectExpr("to_json(v)").collect()]

    assert read("good", [*rows, None]) == ['{"N":"x","n":1,"z":true}', '{"l":[2,"x"],"n":null}', "{}", '"x"', None]
    with pytest.raises(PySparkException, match="both an object and something else"):
        read("mixed", [{"typed_value": {}, "value": text}])
    with pytest.raises(PySparkException, match="MALFORMED_VARIANT"):
        read("cut", [{"value": text[:1]}])


def test_an_entry_that_no_tested_row_has_raises_no_error(spark, tmp_path):
    texts = ["x" if index % 3 == 0 else str(index % 5) for index in range(9000)]
    frame = spark.read.parquet(saved(tmp_path / "t.parquet", {"n": range(9000), "text": texts}))
    assert frame.where("n % 3 > 0 AND CAST(text AS INT) = 4").count() == texts.count("4")
    with pytest.raises(PySparkException, match="CAST_INVALID_INPUT"):
        frame.where("CAST(text AS INT) = 4").count()


def test_indices_of_every_width(spark, tmp_path):
    random = Random(0)
    columns = {f"w{width}": [random.getrandbits(width) for _ in range(70_001)] for width in range(18)}
    frame = spark.read.parquet(saved(tmp_path / "t.parquet", columns, max_rows_per_page=9999))
    assert frame.toArrow().to_pydict() == columns
    rare = frame.where("w12 = 7 AND w1 IN (0, 5)").toArrow()["w17"].to_pylist()
    assert rare == [
        n for n, a, b in zip(columns["w17"], columns["w12"], columns["w1"], strict=True) if (a, b) == (7, 0)
    ]


@pytest.mark.parametrize("uses_dictionary", [True, False])
def test_later_columns_are_read_for_the_rows_that_are_left(spark, tmp_path, uses_dictionary):
    random = Random(0)
    rows = 150_000
    columns = {
        name: [
            None if random.random() < nulls or index // 3000 == 7 else random.randrange(300) for index in range(rows)
        ]
        for name, nulls in {"a": 0, "b": 0.05, "c": 0.9}.items()
    }
    table = pa.table(
        {**columns, "text": pa.array(columns["b"]).cast(pa.string()), "bunch": [n // 99 % 41 for n in range(rows)]}
    )
    frame = spark.read.parquet(
        saved(tmp_path / "t.parquet", table, use_dictionary=uses_dictionary, max_rows_per_page=1100)
    )
    a, b, c, bunch = map(pc.field, ("a", "b", "c", "bunch"))
    conditions = {
        "a > 3 AND b < 200 AND c IS NULL AND bunch = 5": (a > 3) & (b < 200) & c.is_null() & (bunch == 5),
        "a != 1 AND a + b < 500 AND b > 9 AND c < 4": (a != 1) & (a + b < 500) & (b > 9) & (c < 4),
        "bunch = 9": bunch == 9,
    }
    for sql, condition in conditions.items():
        assert frame.where(sql).toArrow().to_pydict() == table.filter(condition).to_pydict(), sql
