"""What a client can ask about a DataFrame without running it, and the errors that it gets."""

import pytest
from google.rpc import error_details_pb2
from grpc_status import rpc_status
from pyspark import StorageLevel, errors
from pyspark.sql.connect import proto
from pyspark.sql.types import IntegerType, StringType, StructField, StructType

from tests.connect.wire import Wire, refusal


def test_schema_tree_to_a_depth(spark, capsys) -> None:
    spark.sql("SELECT named_struct('a-b', array(1)) AS s, 1 AS x").printSchema(2)
    assert capsys.readouterr().out == (
        "root\n |-- s: struct (nullable = false)\n |    |-- a-b: array (nullable = false)\n"
        " |-- x: integer (nullable = false)\n\n"
    )


def test_explain(spark, capsys) -> None:
    spark.range(3).explain()
    assert capsys.readouterr().out.startswith("== Physical Plan ==")
    spark.range(3).explain(extended=True)
    assert "== Analyzed Logical Plan ==" in capsys.readouterr().out


def test_semantics(spark) -> None:
    frame, same, other = (spark.range(9).selectExpr(text) for text in ("id * 2 AS a", "id * 2 AS b", "id + 2 AS a"))
    assert frame.sameSemantics(same)
    assert frame.semanticHash() == same.semanticHash()
    assert not frame.sameSemantics(other)
    assert not frame.isStreaming
    assert not frame.isLocal()
    assert frame.inputFiles() == []


def test_storage_level(spark) -> None:
    frame = spark.range(12345)
    assert frame.persist(StorageLevel.DISK_ONLY).storageLevel == StorageLevel.DISK_ONLY
    assert frame.unpersist().storageLevel == StorageLevel.NONE


def test_ddl_both_ways(spark) -> None:
    schema = StructType(
        [StructField("a b", IntegerType(), False), StructField("c", StringType(), True, {"comment": "it's"})]
    )
    assert schema.toDDL() == r"`a b` INT NOT NULL,c STRING COMMENT 'it\'s'"
    assert StructType.fromDDL("a INT") == StructType([StructField("a", IntegerType())])


@pytest.mark.parametrize(
    ("sql", "exception", "condition", "state"),
    [
        ("SELECT 1 +", errors.ParseException, "PARSE_SYNTAX_ERROR", "42601"),
        ("SELECT * FROM missing", errors.AnalysisException, "TABLE_OR_VIEW_NOT_FOUND", "42P01"),
        ("SELECT 1 / id FROM range(1)", errors.ArithmeticException, "DIVIDE_BY_ZERO", "22012"),
        ("SELECT int('x')", errors.NumberFormatException, "CAST_INVALID_INPUT", "22018"),
        ("SELECT date('x')", errors.DateTimeException, "CAST_INVALID_INPUT", "22018"),
        ("SELECT array(1)[5]", errors.ArrayIndexOutOfBoundsException, "INVALID_ARRAY_INDEX", "22003"),
        ("SELECT map(1, 1, 1, 2)", errors.SparkRuntimeException, "DUPLICATED_MAP_KEY", "23505"),
    ],
)
def test_errors_have_sparks_type_class_and_state(spark, sql, exception, condition, state) -> None:
    with pytest.raises(exception) as raised:
        spark.sql(sql).collect()
    assert (raised.value.getCondition(), raised.value.getSqlState()) == (condition, state)


def test_an_error_points_at_its_place(spark) -> None:
    with pytest.raises(errors.AnalysisException) as raised:
        spark.sql("SELECT 'é', nope FROM range(1)").collect()
    (place,) = raised.value.getQueryContext()
    assert (place.fragment(), place.startIndex(), place.stopIndex()) == ("nope", 12, 15)


def test_a_long_message_with_stray_bytes_arrives_whole(spark) -> None:
    with pytest.raises(errors.SparkRuntimeException) as raised:
        spark.sql("SELECT raise_error(concat(repeat('é', 20000), string(X'FF')))").collect()
    assert "é" * 20000 + "\ufffd" in str(raised.value)


def test_the_jvm_client_gets_exceptions_that_it_can_make_without_a_template(server) -> None:
    wire = Wire(server.url)
    failure = refusal(lambda: list(wire.stub.ExecutePlan(wire.request("SELECT raise_error('boo')"))))
    info = error_details_pb2.ErrorInfo.FromString(rpc_status.from_call(failure).details[0].value)
    request = proto.FetchErrorDetailsRequest(error_id=info.metadata["errorId"], client_type="_SPARK_CONNECT_SCALA")
    (error,) = wire.stub.FetchErrorDetails(request).errors
    assert error.error_type_hierarchy == ["org.apache.spark.SparkException"]
    assert not error.spark_throwable.HasField("error_class")
    assert error.message.startswith("[USER_RAISED_EXCEPTION] boo")
