"""Random data comes back from the text formats as it was written. The other formats have such tests of their own."""

import pyarrow as pa
import pyarrow.csv
import pyarrow.json
import pytest
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType

from tests.files.random_tables import random_table

MICROS = {"timestampFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX"}


def random_frame(spark, seed):
    """With the map keys that text can hold."""
    frame = spark.createDataFrame(random_table(seed, rows=600)).coalesce(1)
    return frame.select([frame[name].cast(kind.replace("map<int,", "map<string,")) for name, kind in frame.dtypes])


def read_back(spark, frame, folder, file_format, **options):
    frame.write.save(str(folder), file_format, **options)
    spark.conf.set("spark.firesteel.test.fileChunkBytes", "5000")
    return spark.read.load(str(folder), file_format, frame.schema, **options)


def rows_of(frame):
    return frame.toArrow().to_pylist()


@pytest.mark.parametrize("seed", range(6))
def test_json(spark, tmp_path, seed):
    frame = random_frame(spark, seed)
    assert rows_of(read_back(spark, frame, tmp_path / "out", "json", **MICROS)) == rows_of(frame)


@pytest.mark.parametrize("seed", range(4))
def test_csv(spark, tmp_path, seed):
    frame = random_frame(spark, seed)
    frame = frame.select([name for name, kind in frame.dtypes if "<" not in kind and kind != "binary"])
    assert rows_of(read_back(spark, frame, tmp_path / "out", "csv", header=True, nullValue="?")) == rows_of(frame)


def fit_for_xml(column, kind):
    """XML has no maps of lists nor lists of lists, and cannot tell an empty list from none, or hold a NULL in one."""
    match kind.typeName():
        case "map":
            return fit_for_xml(F.map_values(column), ArrayType(kind.valueType))
        case "array":
            items = F.transform(column, lambda item: F.struct(fit_for_xml(item, kind.elementType).alias("item")))
            return F.when(F.size(column) > 0, items)
        case "struct":
            fields = [fit_for_xml(column[field.name], field.dataType).alias(field.name) for field in kind]
            return F.when(column.isNotNull(), F.struct(*fields))
        case "binary":
            return F.hex(column)
    return column


@pytest.mark.parametrize("seed", range(6))
def test_xml(spark, tmp_path, seed):
    frame = random_frame(spark, seed)
    frame = frame.select([fit_for_xml(frame[field.name], field.dataType).alias(field.name) for field in frame.schema])
    assert rows_of(read_back(spark, frame, tmp_path / "out", "xml", rowTag="r", **MICROS)) == rows_of(frame)


def test_pyarrow_reads_csv_and_json_and_its_csv_is_read(spark, tmp_path):
    texts = ['a "b", c', "line\nbreak", " é ", "back\\slash"]
    table = pa.table({"id": range(4), "s": texts, "x": [0.1, None, -1e300, 2.0], "b": [True, False, None, True]})
    frame = spark.createDataFrame(table).coalesce(1)
    frame.write.csv(str(tmp_path / "csv"), header=True)
    frame.write.json(str(tmp_path / "json"))
    assert pyarrow.csv.read_csv(*(tmp_path / "csv").glob("part-*")) == table
    assert pyarrow.json.read_json(*(tmp_path / "json").glob("part-*")) == table
    pyarrow.csv.write_csv(table, tmp_path / "theirs.csv")
    assert rows_of(spark.read.csv(str(tmp_path / "theirs.csv"), header=True, inferSchema=True)) == table.to_pylist()
