"""What the Parquet writer makes, as pyarrow and our own reader see it."""

import math
from random import Random

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from tests.files.random_tables import SCALARS, random_table, random_value

OPTIONS = [
    {"parquet.block.size": 1000},
    {"compression": "zstd", "parquet.page.size": 300},
    {"compression": "none", "parquet.enable.dictionary": False},
    {"compression": "gzip", "parquet.page.size": 5000, "parquet.enable.dictionary": False},
    {"compression": "lz4"},
    {"compression": "lz4_raw"},
    {"compression": "brotli"},
]


def written(frame, folder, **options):
    frame.coalesce(1).write.options(**options).parquet(str(folder / "out"))
    return next((folder / "out").glob("*.parquet"))


def frame_of(spark, folder, table):
    pq.write_table(pa.table(table), folder / "in.parquet")
    return spark.read.parquet(str(folder / "in.parquet"))


@pytest.mark.parametrize(("seed", "options"), list(enumerate(OPTIONS, 10)))
def test_random_nested_data_comes_back(spark, tmp_path, seed, options):
    table = random_table(seed, rows=3000)
    spark.conf.set("spark.sql.parquet.writeLegacyFormat", seed % 2 == 1)
    source = frame_of(spark, tmp_path, table)
    path = written(source.where("id % 5 > 0"), tmp_path, **options)
    expected = [row for row in table.to_pylist() if row["id"] % 5 > 0]
    assert pq.read_table(path).to_pylist() == expected
    again = spark.read.parquet(str(path))
    assert again.schema == source.schema
    assert again.toArrow().to_pylist() == expected
    assert again.where("id BETWEEN 2801 AND 2804").toArrow().to_pylist() == expected[2240:2244]


@pytest.mark.parametrize("uses_dictionaries", [True, False])
def test_statistics_are_exact(spark, tmp_path, uses_dictionaries):
    random = Random(1)
    columns = {str(kind): pa.array([random_value(random, kind, 0.3) for _ in range(5000)], kind) for kind in SCALARS}
    options = {"parquet.enable.dictionary": uses_dictionaries, "parquet.page.size": 999, "parquet.block.size": 1000}
    file = pq.ParquetFile(written(frame_of(spark, tmp_path, columns), tmp_path, **options))
    assert file.num_row_groups > 1
    for group in range(file.num_row_groups):
        for leaf, values in enumerate(file.read_row_group(group).columns):
            noted = file.metadata.row_group(group).column(leaf).statistics
            assert noted.null_count == values.null_count
            assert {"min": noted.min, "max": noted.max} == pc.min_max(values).as_py()


def test_bounds_hide_no_nan_and_neither_zero(spark, tmp_path):
    columns = {"nan": [1.0, math.nan], "zero": [0.0, None], "minus": [-0.0, -0.0], "long": ["a", "z" * 5000]}
    group = pq.read_metadata(written(frame_of(spark, tmp_path, columns), tmp_path)).row_group(0)
    nan, zero, minus, long = (group.column(leaf).statistics for leaf in range(4))
    assert not nan.has_min_max
    assert not long.has_min_max
    assert [str(bound) for bound in (zero.min, zero.max, minus.min, minus.max)] == ["-0.0", "0.0"] * 2


@pytest.mark.parametrize("codec", ["snappy", "lz4"])
def test_dictionaries_of_every_width_and_past_their_limits(spark, tmp_path, codec):
    widths = [f"pmod(hash(id div (1 + id div 999 % 40)), {2**width}) AS w{width}" for width in range(14)]
    frame = spark.range(0, 150_000, 1, 1).selectExpr(
        *widths,
        "id div 2 AS growing",
        "repeat(string(id div 9), 20) AS texts",
        "id AS unique",
        "if(id < 50000, NULL, id % 3 = 0) AS late",
        "string(NULL) AS nothing",
    )
    path = written(frame, tmp_path, compression=codec)
    expected = frame.toArrow().to_pydict()
    assert pq.read_table(path).to_pydict() == expected
    assert (
        spark.read.parquet(str(path)).where("unique >= 70000").toArrow()["texts"].to_pylist()
        == expected["texts"][70_000:]
    )
    group = pq.read_metadata(path).row_group(0)
    assert [group.column(leaf).has_dictionary_page for leaf in (13, 14, 15, 16)] == [True, True, True, False]
