import zipfile
from pathlib import Path

import pytest
from pyspark import AccumulatorParam, SparkFiles
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def test_a_broadcast_is_a_copy_that_every_session_can_read(spark: SparkSession) -> None:
    names = {0: "zero", 1: "one"}
    shared = spark.sparkContext.broadcast(names)
    names[0] = "changed"
    name_of = F.udf(lambda n: shared.value[n])
    for session in (spark, spark.newSession()):
        assert session.range(2).select(name_of("id")).collect() == [("zero",), ("one",)]
    shared.destroy()
    with pytest.raises(PySparkException, match="destroyed"):
        spark.range(2).select(name_of("id")).collect()


def test_accumulators_add_once_for_each_row_of_each_action(spark: SparkSession) -> None:
    class Union(AccumulatorParam):
        def zero(self, value):
            return set()

        def addInPlace(self, value1, value2):  # noqa: N802
            return value1 | value2

    total, digits = spark.sparkContext.accumulator(100), spark.sparkContext.accumulator({-1}, Union())

    @F.udf("long")
    def note(n):
        total.add(n)
        digits.add({n % 3})
        return n

    frame = spark.range(0, 1000, numPartitions=4).select(note("id"))
    frame.collect()
    assert (total.value, digits.value) == (100 + 499_500, {-1, 0, 1, 2})
    frame.foreach(lambda row: total.add(1))
    assert total.value == 100 + 2 * 499_500 + 1000
    with pytest.raises(PySparkException, match=r"Accumulator\.value"):
        spark.range(1).select(F.udf(lambda: total.value)()).collect()


def test_added_files_reach_workers_that_are_running(spark: SparkSession, tmp_path: Path) -> None:
    assert spark.range(1).select(F.udf(lambda: "warm")()).first()[0] == "warm"
    (tmp_path / "greeting.txt").write_text("hello")
    with zipfile.ZipFile(tmp_path / "modules.zip", "w") as archive:
        archive.writestr("zipped_module.py", "from pyspark import SparkContext\nWORD = 'zipped'")
    spark.sparkContext.addFile(str(tmp_path / "greeting.txt"))
    spark.sparkContext.addPyFile(str(tmp_path / "modules.zip"))

    def words() -> str:
        import zipped_module

        return f"{Path(SparkFiles.get('greeting.txt')).read_text()} {zipped_module.WORD}"

    assert spark.range(1).select(F.udf(words)()).first()[0] == words() == "hello zipped"
    (tmp_path / "greeting.txt").write_text("goodbye")
    with pytest.raises(PySparkException, match="different file"):
        spark.sparkContext.addFile(str(tmp_path / "greeting.txt"))
