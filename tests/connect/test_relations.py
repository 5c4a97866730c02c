"""The everyday DataFrame operations through the PySpark client."""

from functools import reduce

import pandas as pd
import pytest
from pyspark.errors import AnalysisException
from pyspark.sql import functions as F


def rows(frame) -> list[tuple]:
    return [tuple(row) for row in frame.collect()]


def bag(frame) -> list[tuple]:
    return sorted(rows(frame), key=repr)


@pytest.fixture
def staff(spark):
    return spark.createDataFrame([(1, "ada", None), (2, "bo", 1), (3, "cy", 1)], "id int, name string, boss int")


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ("inner", [(2, "b", "x")]),
        ("left", [(1, "a", None), (2, "b", "x")]),
        ("right", [(2, "b", "x"), (3, None, "y")]),
        ("full", [(1, "a", None), (2, "b", "x"), (3, None, "y")]),
        ("semi", [(2, "b")]),
        ("anti", [(1, "a")]),
    ],
)
def test_join_types(spark, how, expected) -> None:
    left = spark.createDataFrame([("a", 1), ("b", 2)], "l string, k int")
    right = spark.createDataFrame([(2, "x"), (3, "y")], "k int, r string")
    assert bag(left.join(right.hint("broadcast"), "k", how)) == expected


def test_self_join_finds_each_side(staff) -> None:
    bosses = staff.filter("boss IS NULL")
    joined = staff.join(bosses, staff.boss == bosses.id)
    assert bag(joined.select(bosses.name)) == [("ada",), ("ada",)]
    left, right = staff.alias("l"), staff.alias("r")
    assert bag(left.join(right, left.boss == right.id).select(left.name, right.name)) == [("bo", "ada"), ("cy", "ada")]


def test_a_star_and_a_hidden_key_mean_the_left_side_of_a_self_join(staff) -> None:
    teams = staff.groupBy("boss").agg(F.max("id").alias("last"))
    joined = staff.join(teams, staff.boss == teams.boss, "left")
    assert bag(joined.select(staff["*"], teams["last"])) == [(1, "ada", None, None), (2, "bo", 1, 3), (3, "cy", 1, 3)]
    full = staff.join(teams, "boss", "full")
    assert bag(full.select(staff.id, staff.boss)) == [(1, None), (2, 1), (3, 1), (None, None)]


def test_drop_takes_one_side_of_a_join(spark, staff) -> None:
    other = spark.createDataFrame([(1, "x")], "id int, tag string")
    assert staff.join(other, staff.id == other.id).drop(other.id, "boss", "absent").columns == ["id", "name", "tag"]


def test_a_column_of_another_frame_is_refused(spark, staff) -> None:
    with pytest.raises(AnalysisException):
        staff.select(spark.range(1).id).collect()


def test_set_operations(spark) -> None:
    left = spark.createDataFrame([(1,), (1,), (1,), (2,)], "n int")
    right = spark.createDataFrame([(1,), (1,), (3,)], "n long")
    assert bag(left.intersect(right)) == [(1,)]
    assert bag(left.intersectAll(right)) == [(1,), (1,)]
    assert bag(left.subtract(right)) == [(2,)]
    assert bag(left.exceptAll(right)) == [(1,), (2,)]
    wide = right.select(F.lit("x").alias("s"), "n").limit(1)
    assert rows(left.limit(1).unionByName(wide, allowMissingColumns=True)) == [(1, None), (1, "x")]


def test_union_by_name_matches_nested_fields(spark) -> None:
    left = spark.createDataFrame([([(1, 2), None],), (None,)], "s array<struct<a: int, b: int>>")
    swapped = spark.createDataFrame([([(4, 3)],)], "s array<struct<B: long, a: int>>")
    assert rows(left.unionByName(swapped)) == [([(1, 2), None],), (None,), ([(3, 4)],)]
    other = spark.createDataFrame([([("x", 5)],)], "s array<struct<c: string, b: int>>")
    assert rows(left.limit(1).unionByName(other, True)) == [([(1, 2, None), None],), ([(None, 5, "x")],)]
    with pytest.raises(AnalysisException, match="FIELD_NOT_FOUND"):
        left.unionByName(other).collect()


def test_sort_limit_and_offset(staff) -> None:
    assert rows(staff.orderBy(F.asc_nulls_last("boss"), F.desc("id")).select("id")) == [(3,), (2,), (1,)]
    assert rows(staff.select("name").orderBy(staff.id.desc()).offset(1).limit(1)) == [("bo",)]


def test_a_generator_may_be_named_twice(spark) -> None:
    letters = F.explode(F.array(F.lit("a"), F.lit("b"))).alias("first")
    assert rows(spark.range(1).withColumn("second", letters).select("second")) == [("a",), ("b",)]


def test_grouping(staff) -> None:
    assert bag(staff.groupBy((staff.id % 2).alias("odd")).agg(F.countDistinct("name"))) == [(0, 1), (1, 2)]
    assert bag(staff.rollup("boss").agg(F.grouping_id(), F.sum("id"))) == [(1, 0, 5), (None, 0, 1), (None, 1, 6)]
    assert staff.cube("boss", "name").count().count() == 9
    sets = staff.groupingSets([[staff.boss], []], "boss", "name").agg(F.max("id"))
    assert bag(sets) == [(1, None, 3), (None, None, 1), (None, None, 3)]


def test_column_edits(staff) -> None:
    edited = staff.withColumns({"id": staff.id * 10, "next": F.col("boss") + 1})
    renamed = edited.withColumnsRenamed({"name": "who", "who": "person", "absent": "x"})
    assert renamed.columns == ["id", "person", "boss", "next"]
    assert rows(renamed.toDF(*"abcd").filter("c = 1").dropDuplicates(["c"])) == [(20, "bo", 1, 2)]


def test_ranges_and_table_functions(spark) -> None:
    assert rows(spark.range(5, 0, -2, 2).select("id", F.spark_partition_id())) == [(5, 0), (3, 1), (1, 1)]
    assert rows(spark.tvf.posexplode(F.array(F.lit("a"), F.lit("b")))) == [(0, "a"), (1, "b")]


def test_large_local_data_arrives_in_chunks(spark) -> None:
    spark.conf.set("spark.sql.session.localRelationChunkSizeRows", "20000")
    frame = spark.createDataFrame(pd.DataFrame({"n": range(200_000)}), "n long")
    assert rows(frame.agg(F.sum("n"), F.last("n"))) == [(199_999 * 100_000, 199_999)]


def test_sql_with_frames_and_commands(spark, staff) -> None:
    assert rows(spark.sql("SELECT {s.name} FROM {s} WHERE id = (SELECT max(id) FROM {s})", s=staff)) == [("cy",)]
    assert rows(spark.sql("SET spark.sql.caseSensitive=true")) == [("spark.sql.caseSensitive", "true")]
    assert rows(spark.sql("CREATE TEMPORARY VIEW one AS SELECT 1 AS n")) == []
    assert rows(spark.table("one")) == [(1,)]
    assert rows(spark.sql("SELECT :a, :b", {"a": "it's", "b": [1]})) == [("it's", [1])]
    assert rows(spark.sql("SELECT ? - ?", [3, 1])) == [(2,)]
    with pytest.raises(AnalysisException, match="TABLE_OR_VIEW_NOT_FOUND"):
        spark.sql("SELECT * FROM absent")


def test_a_view_may_be_replaced_by_a_frame_that_reads_it(spark, staff) -> None:
    staff.createTempView("staff")
    spark.table("staff").filter("id > 1").createOrReplaceTempView("staff")
    assert spark.table("staff").count() == 2
    with pytest.raises(AnalysisException, match="TEMP_TABLE_OR_VIEW_ALREADY_EXISTS"):
        staff.createTempView("staff")


def test_show_and_html(spark, capsys) -> None:
    frame = spark.createDataFrame([("<b>&",), ("second",)], "s string")
    frame.show(1, truncate=3)
    assert capsys.readouterr().out == "+---+\n|  s|\n+---+\n|<b>|\n+---+\nonly showing top 1 row\n"
    spark.conf.set("spark.sql.repl.eagerEval.enabled", "true")
    assert frame.limit(1)._repr_html_() == (
        "<table border='1'>\n<tr><th>s</th></tr>\n<tr><td>&lt;b&gt;&amp;</td></tr>\n</table>\n"
    )


def test_time_windows(spark) -> None:
    hits = spark.range(6).select(F.timestamp_seconds(F.col("id") * F.col("id")).alias("ts"))
    counts = hits.groupBy(F.window("ts", "10 seconds")).count().orderBy("window")
    assert rows(counts.select(F.unix_seconds("window.start"), "count")) == [(0, 4), (10, 1), (20, 1)]
    sessions = hits.groupBy(F.session_window("ts", "5 seconds").alias("visit")).count().orderBy("visit")
    assert rows(sessions.select(F.unix_seconds("visit.end"), "count")) == [(14, 4), (21, 1), (30, 1)]
    assert hits.withColumn("w", F.window("ts", "10 seconds", "5 seconds")).count() == 12


def test_a_chain_of_unions(spark) -> None:
    parts = [spark.range(n, n + 1) for n in range(25)]
    assert rows(reduce(lambda left, right: left.union(right), parts)) == [(n,) for n in range(25)]


def test_a_small_outer_join_keeps_the_order_of_its_outer_side(spark) -> None:
    down, some = spark.range(3, 0, -1), spark.range(2, 3)
    assert rows(down.join(some, "id", "left")) == rows(some.join(down, "id", "right")) == [(3,), (2,), (1,)]


def test_explain_estimates_rows(spark, capsys) -> None:
    spark.range(70).explain(mode="cost")
    assert "Statistics(rowCount=70)" in capsys.readouterr().out
