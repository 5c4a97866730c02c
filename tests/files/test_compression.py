"""Compressed text files, through a real client."""

import bz2
import gzip
import struct
import zlib
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import pytest
from pyspark.errors import PySparkException
from pyspark.sql.connect.session import SparkSession


def framed(codec: str, data: bytes) -> bytes:
    """One of Hadoop's blocks, in several chunks."""
    chunks = (pa.compress(data[at : at + 200_000], codec, asbytes=True) for at in range(0, len(data), 200_000))
    return struct.pack(">I", len(data)) + b"".join(struct.pack(">I", len(chunk)) + chunk for chunk in chunks)


def unframed(codec: str, data: bytes) -> bytes:
    """Of blocks that have one chunk each."""
    if not data:
        return b""
    size, stored = struct.unpack_from(">II", data)
    return bytes(pa.decompress(data[8 : 8 + stored], size, codec)) + unframed(codec, data[8 + stored :])


COMPRESS: dict[str, Callable[[bytes], bytes]] = {
    "gz": gzip.compress,
    "deflate": zlib.compress,
    "bz2": bz2.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
    "snappy": lambda data: framed("snappy", data),
    "lz4": lambda data: framed("lz4_raw", data),
}
DECOMPRESS: dict[str, Callable[[bytes], bytes]] = {
    "gz": gzip.decompress,
    "deflate": zlib.decompress,
    "bz2": bz2.decompress,
    "zst": lambda data: pa.input_stream(pa.py_buffer(data), compression="zstd").read(),
    "snappy": lambda data: unframed("snappy", data),
    "lz4": lambda data: unframed("lz4_raw", data),
}
ROWS = 60_000
CSV = "".join(f'{row},"é\n{row}"\n' for row in range(ROWS))


@pytest.mark.parametrize("extension", COMPRESS)
def test_streams_in_a_row_are_one_file(spark: SparkSession, tmp_path: Path, extension: str) -> None:
    data = CSV.encode("utf-16")
    (tmp_path / f"a.csv.{extension}").write_bytes(COMPRESS[extension](data[:333]) + COMPRESS[extension](data[333:]))
    (tmp_path / f"empty.csv.{extension}").write_bytes(COMPRESS[extension](b""))
    frame = spark.read.csv(str(tmp_path), inferSchema=True, encoding="UTF-16")
    assert tuple(frame.selectExpr("sum(_c0)", "count_if(_c1 = concat('é\\n', _c0))").head()) == (sum(range(ROWS)), ROWS)


@pytest.mark.parametrize("file_format", ["csv", "json", "xml", "text"])
@pytest.mark.parametrize(
    ("codec", "extension"),
    [("gzip", "gz"), ("deflate", "deflate"), ("BZIP2", "bz2"), ("zstd", "zst"), ("snappy", "snappy"), ("lz4", "lz4")],
)
def test_what_is_written_reads_back(
    spark: SparkSession, tmp_path: Path, file_format: str, codec: str, extension: str
) -> None:
    frame = spark.range(0, 9000, 1, 1).selectExpr("md5(string(id)) AS value")
    frame.write.save(str(tmp_path / "plain"), file_format, rowTag="r")
    frame.write.save(str(tmp_path / "small"), file_format, rowTag="r", compression=codec)
    [plain], [small] = (tmp_path / "plain").glob("part-*"), (tmp_path / "small").glob(f"part-*.{extension}")
    assert DECOMPRESS[extension](small.read_bytes()) == plain.read_bytes()
    assert spark.read.load(str(small), file_format, "value string", rowTag="r").exceptAll(frame).count() == 0
    assert spark.read.load(str(small), file_format, rowTag="r").count() == 9000


@pytest.mark.parametrize("extension", COMPRESS)
def test_damage_names_the_file(spark: SparkSession, tmp_path: Path, extension: str) -> None:
    whole = COMPRESS[extension](CSV.encode())
    for name, data in {"short": whole[:-1], "half": whole[: len(whole) // 2], "plain": b"1,2\n" * 9}.items():
        (tmp_path / f"{name}.{extension}").write_bytes(data)
        with pytest.raises(PySparkException, match=f"FAILED_READ_FILE.*{name}.{extension}"):
            spark.read.text(str(tmp_path / f"{name}.{extension}")).count()


def test_only_what_is_read_is_decompressed(spark: SparkSession, tmp_path: Path) -> None:
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CSV.encode() * 8, 1)[:-100])
    assert spark.read.csv(str(tmp_path)).head()[0] == "0"


def test_other_codecs_are_refused_by_name(spark: SparkSession, tmp_path: Path) -> None:
    (tmp_path / "a.csv.xz").write_bytes(b"1")
    with pytest.raises(PySparkException, match="compressed with xz"):
        spark.read.csv(str(tmp_path)).count()
    with pytest.raises(PySparkException, match=r"CODEC_NOT_AVAILABLE.*zip"):
        spark.range(1).write.json(str(tmp_path / "out"), compression="zip")


@pytest.mark.parametrize(
    ("charset", "mark", "codec"), [("windows-1252", b"", "cp1252"), ("UTF-16", b"\xfe\xff", "utf-16-be")]
)
def test_text_is_written_in_a_character_set(
    spark: SparkSession, tmp_path: Path, charset: str, mark: bytes, codec: str
) -> None:
    frame = spark.range(0, ROWS, 1, 1).selectExpr("concat('é€😀', id) AS s")
    frame.write.csv(str(tmp_path / "out"), header=True, encoding=charset, compression="gzip")
    [file] = (tmp_path / "out").glob("part-*")
    text = "s\n" + "".join(f"é€😀{row}\n" for row in range(ROWS))
    assert gzip.decompress(file.read_bytes()) == mark + text.encode(codec, "replace")
