"""Binding DataFrames to ids, the cache of analyses, and messages that the PySpark client never sends."""

from decimal import Decimal

import pytest
from pyspark.errors import AnalysisException, PySparkException
from pyspark.sql import functions as F
from pyspark.sql import types as T
from pyspark.sql.connect import plan, proto
from pyspark.sql.connect.column import Column
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.expressions import Expression
from pyspark.sql.connect.types import pyspark_types_to_proto_types


class RawPlan(plan.LogicalPlan):
    def __init__(self, relation: proto.Relation) -> None:
        super().__init__(None)
        self._relation = relation

    def plan(self, session) -> proto.Relation:
        return self._relation


class RawExpression(Expression):
    def __init__(self, expression: proto.Expression) -> None:
        super().__init__()
        self._expression = expression

    def to_plan(self, session) -> proto.Expression:
        return self._expression


def relation_of(frame: DataFrame) -> proto.Relation:
    return frame._plan.plan(frame.sparkSession.client)


def bind(frame: DataFrame, name: str, *released: str) -> DataFrame:
    request = proto.Relation()
    request.hint.name = "firesteel.bind"
    request.hint.input.CopyFrom(relation_of(frame))
    for each in (name, *released):
        request.hint.parameters.add().literal.string = each
    DataFrame(RawPlan(request), frame.sparkSession).isLocal()
    bound = proto.Relation(cached_remote_relation=proto.CachedRemoteRelation(relation_id=name))
    return DataFrame(RawPlan(bound), frame.sparkSession)


def test_a_bound_frame_keeps_its_view_and_its_ancestors_columns(spark) -> None:
    spark.range(3).createTempView("t")
    source = spark.table("t")
    column = source["id"]
    first = bind(source, "first")
    second = bind(first.withColumn("twice", column * 2), "second")
    third = bind(second.filter(column > 0), "third", "first")
    spark.sql("DROP VIEW t")
    assert [tuple(row) for row in third.select(column, "twice").collect()] == [(1, 2), (2, 4)]
    assert third.join(third, "id").count() == 2
    with pytest.raises(PySparkException, match="DATAFRAME_NOT_FOUND"):
        first.collect()


def test_classic_binding_reads_a_self_join_and_a_decimal_as_classic_pyspark_does(spark, start_server) -> None:
    frame = spark.range(3)
    with pytest.raises(AnalysisException, match="AMBIGUOUS_COLUMN_REFERENCE"):
        frame.join(frame, frame.id == frame.id).count()
    classic = start_server("--conf", "spark.firesteel.classicBinding=true").connect()
    frame = classic.range(3)
    assert frame.join(frame, frame.id == frame.id).count() == 3
    with pytest.raises(AnalysisException, match="AMBIGUOUS_COLUMN_REFERENCE"):
        frame.join(frame, frame.id < frame.id).count()
    assert frame.select(F.lit(Decimal("1.50"))).dtypes == [("1.50", "decimal(3,2)")]
    classic.stop()


def test_binding_reports_errors(spark) -> None:
    with pytest.raises(AnalysisException, match="UNRESOLVED_COLUMN"):
        bind(spark.range(1).select("absent"), "frame")


def test_an_unbound_frame_follows_views_and_settings(spark) -> None:
    spark.range(1).createTempView("t")
    frame = spark.table("t").select("id")
    assert len(frame.collect()) == 1
    spark.range(2).createOrReplaceTempView("t")
    assert len(frame.collect()) == 2

    quotient = spark.range(1).selectExpr("1 / id AS q")
    assert quotient.columns == ["q"]
    spark.conf.set("spark.sql.ansi.enabled", "false")
    assert quotient.collect()[0].q is None


def test_equal_plan_ids_do_not_share_an_analysis(spark) -> None:
    first, second = relation_of(spark.range(1)), relation_of(spark.range(2))
    second.common.plan_id = first.common.plan_id
    assert [len(DataFrame(RawPlan(each), spark).collect()) for each in (first, second, first)] == [1, 2, 1]


def test_a_remembered_analysis_does_not_outlast_a_write(spark, tmp_path) -> None:
    spark.range(1).write.csv(str(tmp_path), mode="append")
    frame = spark.read.csv(str(tmp_path), schema="n int")
    assert len(frame.collect()) == 1
    spark.range(2).write.csv(str(tmp_path), mode="overwrite")
    assert len(frame.collect()) == 2


def test_join_with(spark) -> None:
    left, right = spark.createDataFrame([(1, "a"), (2, "b")]), spark.range(2)
    relation = relation_of(left.join(right, left["_1"] == right.id, "left"))
    relation.join.join_data_type.is_left_struct = True
    pairs = DataFrame(RawPlan(relation), spark).orderBy("_1")
    assert [(tuple(row._1), row._2) for row in pairs.collect()] == [((1, "a"), 1), ((2, "b"), None)]


def test_nested_literals(spark) -> None:
    expression = proto.Expression()
    literal = expression.literal
    entry = T.StructType([T.StructField("ns", T.ArrayType(T.IntegerType()))])
    literal.data_type.CopyFrom(pyspark_types_to_proto_types(T.MapType(T.StringType(), entry)))
    literal.map.keys.add().string = "k"
    numbers = literal.map.values.add().struct.elements.add().array
    numbers.elements.add().integer = 7
    frame = spark.range(1).select(Column(RawExpression(expression)).alias("m"))
    assert frame.first().m["k"].ns == [7]

    numbers.elements.add().string = "seven"
    with pytest.raises(PySparkException, match="INVALID_PLAN_INPUT"):
        frame.first()


def test_what_is_unsupported_is_named(spark) -> None:
    with pytest.raises(PySparkException, match="Structured Streaming"):
        spark.readStream.format("rate").load().isLocal()
    with pytest.raises(PySparkException, match=r"pyspark\.ml"):
        DataFrame(RawPlan(proto.Relation(ml_relation=proto.MlRelation())), spark).collect()
    with pytest.raises(PySparkException, match="INVALID_PLAN_INPUT"):
        DataFrame(RawPlan(proto.Relation(filter=proto.Filter())), spark).collect()
