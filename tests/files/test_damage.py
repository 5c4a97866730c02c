"""A file that is cut short or overwritten in part gives an error that names it, in every format and codec."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import orc
from pyspark.errors import PySparkException

CHECKSUMMED = ["gzip", "deflate", "bzip2", "zstd"]
TEXT_CODECS = ["none", "snappy", "lz4", *CHECKSUMMED]
CODECS = {
    "parquet": ["none", "snappy", "gzip", "zstd", "lz4", "lz4_raw", "brotli"],
    "orc": ["none", "snappy", "zlib", "zstd", "lz4"],
    "avro": ["uncompressed", "snappy", "deflate", "zstandard", "bzip2"],
    "csv": TEXT_CODECS,
    "json": TEXT_CODECS,
    "xml": TEXT_CODECS,
    "text": TEXT_CODECS[1:],  # Plain text is valid wherever it ends.
}
ROWS = 3000


def damages(whole):
    yield "start", whole[:3]
    yield "half", whole[: whole.rfind(b"\n", 0, len(whole) // 2) + 5]  # In text, within a line.
    yield "most", whole[:-3]
    yield "wiped", whole[:20] + b"\xff" * (len(whole) * 9 // 10 - 20) + whole[len(whole) * 9 // 10 :]


def written(spark, folder, file_format, codec):
    """The one file, and a function that reads every value at a path."""
    # A short column comes first. ORC has no checksums, so damage to nothing but the bytes of strings may not show.
    frame = spark.range(0, ROWS, 1, 1).selectExpr("string(id % 7) AS s", "md5(string(id)) AS value", "id > 9 AS b")
    frame = frame.select("value") if file_format == "text" else frame
    frame.write.save(str(folder), file_format, compression=codec, rowTag="r")

    def count(path, **options):
        return spark.read.load(str(path), file_format, frame.schema, rowTag="r", **options).distinct().count()

    [part] = folder.glob("part-*")
    return part, count


@pytest.mark.parametrize(("file_format", "codec"), [(name, codec) for name in CODECS for codec in CODECS[name]])
def test_damage_names_the_file(spark, tmp_path, file_format, codec):
    part, count = written(spark, tmp_path / "out", file_format, codec)
    assert count(part) == ROWS
    for name, data in damages(part.read_bytes()):
        damaged = part.with_name(f"{name}-{part.name}")
        damaged.write_bytes(data)
        with pytest.raises(PySparkException, match=damaged.name):
            count(part.parent)
        damaged.unlink()


@pytest.mark.parametrize(
    ("file_format", "codec"),
    [("parquet", "zstd"), ("orc", "zlib"), ("avro", "snappy"), ("csv", "gzip"), ("xml", "zstd")],
)
def test_a_damaged_file_may_be_skipped(spark, tmp_path, file_format, codec):
    part, count = written(spark, tmp_path / "out", file_format, codec)
    part.with_name(f"a-{part.name}").write_bytes(b"\xff" * 2 * part.stat().st_size)  # Largest, so it is opened first.
    assert count(part.parent, ignoreCorruptFiles=True) == ROWS
    assert spark.read.load(str(part.parent), file_format, rowTag="r", ignoreCorruptFiles=True).count() == ROWS


@pytest.mark.parametrize("codec", CHECKSUMMED)
def test_one_changed_bit_of_compressed_text_is_noticed(spark, tmp_path, codec):
    part, count = written(spark, tmp_path / "out", "text", codec)
    whole = part.read_bytes()
    for place in range(len(whole) // 2, len(whole) // 2 + 5):
        part.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with pytest.raises(PySparkException, match=part.name):
            count(part)


def test_a_damaged_orc_index_does_not_crash_the_library(spark, tmp_path):
    """Each byte of the index and of the stripe's list of streams is changed in turn."""
    path = tmp_path / "t.orc"
    orc.write_table(pa.table({"id": range(20)}), path, row_index_stride=8)
    whole = path.read_bytes()
    messages = []
    for place in range(3, 110):
        path.write_bytes(whole[:place] + b"\x7a" + whole[place + 1 :])
        try:
            spark.read.schema("id long").orc(str(path)).where("id > 17").collect()
        except PySparkException as error:
            messages.append(str(error))
    assert any("the index of a stripe is damaged" in message for message in messages)
    assert all("t.orc" in message for message in messages)


def test_a_damaged_note_of_a_type_names_the_file(spark, tmp_path):
    spark.sql("SELECT INTERVAL 1 DAY AS v").write.save(str(tmp_path / "out"), "avro")
    [part] = (tmp_path / "out").glob("part-*")
    part.write_bytes(part.read_bytes().replace(b"interval day", b"interval d@y"))
    with pytest.raises(PySparkException, match=part.name):
        spark.read.load(str(part), "avro").collect()


def test_a_damaged_note_in_parquet_gives_way_to_the_stored_schema(spark, tmp_path):
    spark.sql("SELECT 7 AS v").write.parquet(str(tmp_path / "out"))
    [part] = (tmp_path / "out").glob("part-*")
    whole = part.read_bytes()
    assert b'"integer"' in whole
    part.write_bytes(whole.replace(b'"integer"', b'"intreeg"'))
    assert spark.read.parquet(str(part)).collect() == [(7,)]


def test_a_damaged_variant_names_the_file(spark, tmp_path):
    pq.write_table(pa.table({"v": [{"metadata": b"\1\0\0", "value": b"\5"}]}), tmp_path / "t.parquet")
    with pytest.raises(PySparkException, match=r"t\.parquet.*MALFORMED_VARIANT"):
        spark.read.schema("v variant").parquet(str(tmp_path)).collect()


def test_bad_bytes_beyond_the_guessed_end_of_a_chunk_are_noticed(spark, tmp_path):
    text = b',5","say ""hi"""\r\naga"hi2,5","say -02-29\n3276000008,-8.256.2-02-\xbc""""gain"\n'
    (tmp_path / "t.csv").write_bytes(text)
    spark.conf.set("spark.firesteel.test.fileChunkBytes", 37)
    frame = spark.read.csv(str(tmp_path), "a string, b string, c string", mode="PERMISSIVE")
    for _ in range(10):  # What lies in the padding around a chunk may hide the fault.
        assert frame.selectExpr("is_valid_utf8(c)").collect() == [(True,), (True,)]
