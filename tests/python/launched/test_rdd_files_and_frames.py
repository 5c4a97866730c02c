"""RDDs to and from files and DataFrames."""

import datetime
import decimal
from pathlib import Path

import pytest
from pyspark import HiveContext, Row, SparkContext, SQLContext
from pyspark.errors import PySparkException, PythonException
from pyspark.sql import SparkSession

CODEC = "org.apache.hadoop.io.compress.{}Codec"


def test_text_comes_back_as_it_was_saved(sc: SparkContext, tmp_path: Path) -> None:
    lines = ["", "é\x0b\u2028", *map(str, range(1000))]
    sc.parallelize(lines, 3).saveAsTextFile(tmp_path / "plain")
    sc.parallelize(lines, 2).saveAsTextFile(tmp_path / "packed", CODEC.format("Gzip"))
    assert sc.textFile(f"{tmp_path}/plain,{tmp_path}/packed", 20).collect() == lines * 2
    assert sc.textFile(f"{tmp_path}/plain", use_unicode=False).take(2) == [b"", lines[1].encode()]
    assert "".join(sc.wholeTextFiles(f"{tmp_path}/packed").values().collect()) == "\n".join([*lines, ""])
    with pytest.raises(PySparkException, match="already exists"):
        sc.range(1).saveAsTextFile(tmp_path / "plain")


def test_text_that_is_not_utf8_is_named_rather_than_garbled(sc: SparkContext, tmp_path: Path) -> None:
    (tmp_path / "latin").write_bytes(b"tea\ncaf\xe9\n")
    for read in (sc.textFile, sc.wholeTextFiles):
        with pytest.raises(PythonException, match=r"latin has bytes that are not UTF-8, near .*caf"):
            read(f"{tmp_path}/latin").count()
    assert sc.textFile(f"{tmp_path}/latin", use_unicode=False).collect() == [b"tea", b"caf\xe9"]


def test_a_record_delimiter_counts_as_it_was_when_the_files_were_listed(sc: SparkContext, tmp_path: Path) -> None:
    (tmp_path / "file").write_text("a\nb;cc;;dddd;e\n")
    hadoop = sc._jsc.hadoopConfiguration()
    hadoop.set("textinputformat.record.delimiter", ";")
    records, raw = sc.textFile(tmp_path, 4), sc.textFile(tmp_path, 14, use_unicode=False)
    assert (records.getNumPartitions(), raw.getNumPartitions()) == (5, 15)
    hadoop.unset("textinputformat.record.delimiter")
    assert records.glom().collect() == [["a\nb"], ["cc"], ["", "dddd"], [], ["e\n"]]
    assert raw.collect() == [b"a\nb", b"cc", b"", b"dddd", b"e\n"]
    assert sc.textFile(tmp_path).collect() == ["a", "b;cc;;dddd;e"]


def test_binary_files_and_records(sc: SparkContext, tmp_path: Path) -> None:
    (tmp_path / "a b").write_bytes(b"\xff\x00\r\n12")
    assert sc.binaryFiles(str(tmp_path)).values().collect() == [b"\xff\x00\r\n12"]
    assert sc.binaryRecords(str(tmp_path), 3).collect() == [b"\xff\x00\r", b"\n12"]
    with pytest.raises(PythonException, match="no whole record"):
        sc.binaryRecords(str(tmp_path), 4).count()


@pytest.mark.parametrize("codec", [None, "Default", "BZip2"])
def test_each_record_of_a_sequence_file_is_in_one_split(sc: SparkContext, tmp_path: Path, codec: str | None) -> None:
    pairs = [(n, "é" * (n % 200)) for n in range(3000)]
    sc.parallelize(pairs, 2).saveAsSequenceFile(tmp_path / "file", codec and CODEC.format(codec))
    for splits in (1, 7, 60):
        assert sc.sequenceFile(f"{tmp_path}/file", minSplits=splits).collect() == pairs


def test_a_sequence_file_has_the_types_of_its_first_pair(sc: SparkContext, tmp_path: Path) -> None:
    for index, pair in enumerate([(None, True), (2**40, 0.5), (-1, b"\x00")]):
        sc.parallelize([pair], 2).saveAsSequenceFile(tmp_path / str(index))
        assert sc.sequenceFile(f"{tmp_path}/{index}", minSplits=50).collect() == [pair]
    with pytest.raises(PythonException, match="is no IntWritable"):
        sc.parallelize([(1, 1), ("a", 1)]).saveAsSequenceFile(tmp_path / "mixed")
    assert not (tmp_path / "mixed").exists()


def test_pickle_files_and_damaged_ones(sc: SparkContext, tmp_path: Path) -> None:
    values = [{"n": n, "row": Row(a=n)} for n in range(500)]
    sc.parallelize(values, 1).saveAsPickleFile(tmp_path / "file")
    assert sc.pickleFile(f"{tmp_path}/file", 5).collect() == values
    part = tmp_path / "file/part-00000"
    part.write_bytes(part.read_bytes()[:-5])
    with pytest.raises(PythonException, match="part-00000 cannot be read as a SequenceFile"):
        sc.pickleFile(f"{tmp_path}/file").count()


def test_hadoops_settings_reach_every_session(no_session: None) -> None:
    spark = SparkSession.builder.getOrCreate()
    spark._jsc.hadoopConfiguration().set("fs.s3a.path.style.access", "true")
    assert spark.sparkContext._jsc.hadoopConfiguration().get("fs.s3a.path.style.access") == "true"
    for session in (spark, spark.newSession()):
        assert session.conf.get("spark.hadoop.fs.s3a.path.style.access") == "true"


def test_rows_pass_between_rdds_and_dataframes(spark: SparkSession) -> None:
    row = Row(n=1, at=datetime.datetime(2024, 1, 2, 3), d=decimal.Decimal("1.5"), s=Row(xs=[1.0, None]), m={"a": b"b"})
    frame = spark.sparkContext.parallelize([row] * 3, 2).toDF()
    assert frame.collect() == frame.rdd.collect() == [row] * 3
    assert frame.rdd.getNumPartitions() == 2
    assert frame.rdd.map(lambda each: each.s.xs[0]).sum() == 3.0
    assert frame.select("n", "s").toJSON().first() == '{"n":1,"s":{"xs":[1.0,null]}}'
    assert spark.range(10).groupBy().sum().rdd.keys().collect() == [45]


def test_a_schema_is_inferred_named_or_checked(spark: SparkSession) -> None:
    rdd = spark.sparkContext.parallelize([(None, "a"), (2, "b")])
    assert rdd.toDF(["n"]).dtypes == [("n", "bigint"), ("_2", "string")]
    assert spark.createDataFrame(rdd.values(), "string").collect() == [Row(value="a"), Row(value="b")]
    assert rdd.map(lambda pair: {"y": pair[1], "x": pair[0]}).toDF(["a", "b"], 1.0).collect()[1] == Row(a=2, b="b")
    with pytest.raises(PythonException, match=r"can not accept object '[ab]'"):
        rdd.toDF("n int, s int").collect()


def test_accumulators_count_on_both_sides_of_a_dataframe(spark: SparkSession) -> None:
    from pyspark.sql import functions as F

    seen = spark.sparkContext.accumulator(0)
    frame = spark.sparkContext.range(5).map(lambda n: seen.add(1) or (n,)).toDF("n long")
    assert frame.select(F.udf(lambda n: seen.add(100) or n, "long")("n")).rdd.count() == 5
    assert seen.value == 505


def test_readers_take_an_rdd_of_strings(spark: SparkSession) -> None:
    documents = spark.sparkContext.parallelize(['{"a":\n1}', "", '[{"a":2},{"a":3}]', "x"])
    assert list(map(tuple, spark.read.json(documents).collect())) == [(None, 1), (None, 2), (None, 3), ("x", None)]
    assert spark.read.xml(spark.sparkContext.parallelize(["<r><a>1</a></r>"])).collect() == [Row(a=1)]
    lines = spark.sparkContext.parallelize(["a,b", "1,2", "a,b", "", "3"], 2)
    assert spark.read.csv(lines, header=True, inferSchema=True).collect() == [Row(a=1, b=2), Row(a=3, b=None)]


@pytest.mark.parametrize("kind", [SQLContext, HiveContext])
def test_the_older_contexts_share_the_session(spark: SparkSession, kind: type) -> None:
    with pytest.warns(FutureWarning):
        context = kind(spark.sparkContext)
        context.range(3).registerTempTable("older")
    context.cacheTable("older")
    assert "older" in context.tableNames()
    assert spark.catalog.isCached("older")
    context.dropTempTable("older")
