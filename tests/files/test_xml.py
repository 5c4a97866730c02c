"""XML files, through a real client."""

from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pytest
from pyspark.errors import PySparkException
from pyspark.sql.connect.session import SparkSession


def rows(spark: SparkSession, folder: Path, text: str, schema: str | None = None, **options: Any) -> list[Any]:
    (folder / "data.xml").write_text(text)
    frame = spark.read.load(str(folder / "data.xml"), "com.databricks.spark.xml", schema, rowTag="p", **options)
    return [row.asDict() for row in frame.collect()]


def test_only_real_tags_start_rows(spark: SparkSession, tmp_path: Path) -> None:
    text = """\ufeff<?xml version="1.0"?><!DOCTYPE all [<!ELEMENT p ANY>]><all><!-- <p id="no"/> --><pp id="no"/>
        <p id="a>"/><![CDATA[<p>]]><group><p
        id='b'><p>7</p></p></group></all>"""
    assert rows(spark, tmp_path, text) == [{"_id": "a>", "p": None}, {"_id": "b", "p": 7}]


def test_prefixes_may_be_ignored(spark: SparkSession, tmp_path: Path) -> None:
    text = '<all xmlns:x="u"><x:p><x:n>1</x:n></x:p></all>'
    assert rows(spark, tmp_path, text) == []
    assert rows(spark, tmp_path, text, ignoreNamespace=True) == [{"n": 1}]


@pytest.mark.parametrize("encoding", ["UTF-8", "windows-1252", "UTF-16"])
def test_the_declared_encoding_is_used(spark: SparkSession, tmp_path: Path, encoding: str) -> None:
    (tmp_path / "a.xml").write_text(f"<?xml version='1.0' encoding='{encoding}'?><p><s>é€</s></p>", encoding)
    assert spark.read.xml(str(tmp_path), rowTag="p").head()["s"] == "é€"


def test_modes(spark: SparkSession, tmp_path: Path) -> None:
    text = "<all>\n<p><n>1</n></p>\n<p><n>one</n></p>\n</all>"
    with pytest.raises(PySparkException, match="line 3: the value of `n` is not a valid INT"):
        rows(spark, tmp_path, text, "n int")
    assert rows(spark, tmp_path, text, "n int", mode="DROPMALFORMED") == [{"n": 1}]
    assert rows(spark, tmp_path, text, "n int, _corrupt_record string")[1]["_corrupt_record"] == "<p><n>one</n></p>"


@pytest.mark.parametrize("bad", ["1 < 2", "<n>x <it's</n>", '<n a="<"/>', '<n a="1"">1</n>'])
def test_a_stray_bracket_spoils_one_row(spark: SparkSession, tmp_path: Path, bad: str) -> None:
    text = f"<all><p>{bad}</p><p><n>2</n></p><p a = '>'><n>3</n></p></all>"
    assert rows(spark, tmp_path, text, "n int", mode="DROPMALFORMED") == [{"n": 2}, {"n": 3}]


def test_an_unknown_encoding_names_the_file(spark: SparkSession, tmp_path: Path) -> None:
    with pytest.raises(PySparkException, match=r"data\.xml.*runes"):
        rows(spark, tmp_path, '<?xml version="1.0" encoding="runes"?><p/>')


@pytest.mark.parametrize("ending", ["", "<p><n>2", "<p"])
def test_a_file_that_is_cut_short_is_noticed(spark: SparkSession, tmp_path: Path, ending: str) -> None:
    with pytest.raises(PySparkException, match="cut short"):
        rows(spark, tmp_path, "<all><p><n>1</n></p>" + ending, "n int")


def test_what_is_written_reads_back(spark: SparkSession, tmp_path: Path) -> None:
    frame = spark.sql("SELECT id AS _id, array(id, 2) AS n, 'a<\\nb' AS s FROM range(0, 20000, 1, 1)")
    with pytest.raises(PySparkException, match="XML_ROW_TAG_MISSING"):
        frame.write.xml(str(tmp_path / "out"))
    frame.write.xml(str(tmp_path / "out"), rowTag="p", rootTag='all by="me"')
    [part] = (tmp_path / "out").glob("part-*.xml")
    assert '<all by="me">\n    <p id="0">\n        <n>0</n>\n' in part.read_text()
    assert [row.findtext("s") for row in ElementTree.parse(part).getroot()] == ["a<\nb"] * 20000
    assert spark.read.xml(str(tmp_path / "out"), rowTag="p").collect() == frame.collect()
