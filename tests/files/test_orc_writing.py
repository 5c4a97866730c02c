"""The encodings, statistics and row index of written ORC files, at their edges."""

import itertools
from decimal import Decimal
from random import Random

import pyarrow as pa
import pytest
from pyarrow import orc
from pyspark.errors import PySparkException

ROWS = 12_000
LEAST, GREATEST = -(2**63), 2**63 - 1


def stretches(random, makers):
    """Stretches of many lengths, each from one of `makers`, or of NULLs."""
    values = []
    while len(values) < ROWS:
        make = random.choice([*makers, lambda _: None])
        values += map(make, range(random.choice([1, 2, 3, 9, 131, 513, 1100])))
    return values[:ROWS]


def integer_makers(random):
    def drift(step):
        return lambda index: step * index + random.randrange(abs(step))

    widths = [lambda _, bits=bits: random.getrandbits(bits) - 2 ** (bits - 1) for bits in (1, 2, 4, *range(8, 65, 8))]
    return [
        *widths,
        *map(drift, [1, -1, 3, -300, 2**40]),
        lambda index: index // 5,
        lambda index: -(index // 2),
        lambda index: GREATEST if index else LEAST,
        lambda index: LEAST + index,
        lambda _: GREATEST,
    ]


def edge_table():
    random = Random(0)
    integers = integer_makers(random)
    micros = [-(10**15) - 1, -2_000_000, -1_999_999, -1_000_001, 0, 1, 100_000, 1_420_070_399_999_990]
    texts = ["", "a", "é" * 600, "é" * 600 + "x", "\x7f" * 2000, "z" * 1024, "z" * 1025]
    columns = {
        "long": (pa.int64(), integers),
        "byte": (pa.int8(), [lambda _: -128, lambda index: index // 2 % 128, lambda _: random.randint(-128, 127)]),
        "flag": (pa.bool_(), [lambda _: True, lambda _: random.choice([True, False, None])]),
        "real": (pa.float64(), [float, lambda _: -0.0, lambda _: float("inf")]),
        "short_decimal": (pa.decimal128(18, 3), [lambda i, f=f: Decimal(f(i) // 10).scaleb(-3) for f in integers]),
        "long_decimal": (pa.decimal128(38, 0), [Decimal, lambda index: Decimal((-1) ** index * (10**38 - 1))]),
        "day": (pa.date32(), [lambda index: index - 500]),
        "instant": (pa.timestamp("us", "UTC"), [lambda _: random.choice(micros)]),
        "word": (pa.string(), [lambda _, text=text: text for text in texts]),
        "blank": (pa.string(), [lambda _: ""]),
        "blob": (pa.binary(), [lambda index: random.randbytes(index % 40)]),
        "list": (pa.list_(pa.string()), [lambda _: [], lambda index: [None, str(random.random())] * (index % 3)]),
        "map": (pa.map_(pa.int32(), pa.bool_()), [lambda _: [], lambda index: [(index, index % 3 == 0)]]),
        "pair": (pa.struct({"n": pa.int32(), "s": pa.string()}), [lambda index: {"n": index, "s": None}]),
        "nothing": (pa.string(), []),
    }
    arrays = {name: pa.array(stretches(random, makers), kind) for name, (kind, makers) in columns.items()}
    unique = [f"{random.random()}" for _ in range(ROWS)]
    return pa.table({"id": pa.array(range(ROWS)), "unique": unique, **arrays})


def written(frame, folder, **options):
    frame.coalesce(1).write.options(**options).orc(str(folder))
    (path,) = folder.glob("*.orc")
    return str(path)


@pytest.mark.parametrize(
    ("codec", "stripe_bytes", "stride"),
    [("none", 2**24, 333), ("zstd", 2**24, 1001), ("snappy", 200_000, 100), ("lz4", 1, 10_000), ("zlib", 2**24, 0)],
)
def test_edges_read_back_whole_and_from_any_row_group(spark, tmp_path, codec, stripe_bytes, stride):
    table = edge_table()
    options = {"compression": codec, "orc.stripe.size": stripe_bytes, "orc.row.index.stride": stride}
    path = written(spark.createDataFrame(table), tmp_path / "out", **options)
    assert (orc.ORCFile(path).nstripes > 1) == (stripe_bytes < 2**24)
    assert orc.ORCFile(path).row_index_stride == stride
    frame = spark.read.orc(path)
    assert frame.toArrow().cast(table.schema).equals(table)
    others = table.drop_columns("instant")  # pyarrow reads wall clocks.
    assert orc.read_table(path, columns=others.column_names).cast(others.schema).equals(others)
    for row in [*range(400, ROWS, 1130), ROWS - 1]:
        assert frame.where(f"id = {row}").toArrow().cast(table.schema).equals(table.slice(row, 1)), row


def test_statistics_keep_every_matching_row(spark, tmp_path):
    source = spark.createDataFrame(edge_table())
    frame = spark.read.orc(written(source, tmp_path / "out", **{"orc.row.index.stride": 100}))
    literals = {
        "long": [LEAST, -1, GREATEST],
        "byte": [-128, 127],
        "day": ["DATE'1970-01-01'"],
        "word": ["''", "'a'", "repeat('é', 600) || 'x'", "repeat('z', 1024)", "repeat('z', 1025)"],
    }
    conditions = [f"{name} IS {kind}" for name in [*literals, "nothing", "pair.n"] for kind in ("NULL", "NOT NULL")]
    for name, values in literals.items():
        conditions += [f"{name} {sign} {value}" for sign, value in itertools.product("<=>", values)]
    expected = source.selectExpr(*(f"count_if({condition})" for condition in conditions)).first()
    assert {each: frame.where(each).count() for each in conditions} == dict(zip(conditions, expected, strict=True))


def test_huge_strings_span_chunks_but_stay_out_of_the_footer(spark, tmp_path):
    texts = [Random(0).randbytes(2_000_000).hex(), "", None, "é" * 300_000]
    path = written(spark.createDataFrame(pa.table({"s": texts})), tmp_path / "out")
    assert orc.read_table(path)["s"].to_pylist() == texts
    assert orc.ORCFile(path).file_footer_length < 1000


def test_a_file_without_rows_keeps_its_schema(spark, tmp_path):
    source = spark.createDataFrame(edge_table().slice(0, 1)).where("id < 0")
    path = written(source, tmp_path / "out")
    assert orc.read_table(path).num_rows == 0
    assert spark.read.orc(path).dtypes == source.dtypes


def test_timestamps_are_refused_where_the_zone_is_an_offset(start_server, tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "GMT+3")
    with pytest.raises(PySparkException, match="time zone to be a region"):
        start_server().connect().sql("SELECT now() t").write.orc(str(tmp_path / "out"))
