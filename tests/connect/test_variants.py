"""Variants cross Spark Connect and reach Python functions in the encoding that PySpark reads and writes."""

import json
import random
from typing import Any

import pandas as pd
import pytest
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.functions import pandas_udf
from pyspark.sql.types import VariantType, VariantVal


def random_value(chance: random.Random, depth: int = 0) -> Any:
    kind = chance.randrange(6 if depth < 3 else 4)
    if kind == 0:
        return chance.choice([None, True, False])
    if kind == 1:
        return chance.randrange(-(2 ** chance.randrange(63)), 2 ** chance.randrange(63))
    if kind in (2, 3):
        return "".join(chance.choices('ab é😀"\\\n\x01', k=chance.choice([0, 3, 9, 70])))
    size = chance.choice([0, 1, 3, 300 if depth == 0 else 5])
    if kind == 4:
        return [random_value(chance, depth + 1) for _ in range(size)]
    return {f"k{chance.randrange(1000)}": random_value(chance, depth + 1) for _ in range(size)}


def test_both_encoders_agree_with_both_decoders(spark: SparkSession) -> None:
    chance = random.Random(1)
    values = [random_value(chance) for _ in range(100)]
    texts = [json.dumps(value, ensure_ascii=chance.random() < 0.5, indent=chance.choice([None, 1])) for value in values]
    frame = spark.createDataFrame([(text, VariantVal.parseJson(text)) for text in texts], "j string, v variant")
    rows = frame.select(F.parse_json("j"), F.to_json("v"), F.get_json_object(F.expr("'[' || j || ']'"), "$")).collect()
    assert [row[0].toPython() for row in rows] == values
    assert [json.loads(row[1]) for row in rows] == values
    assert [json.loads(row[2])[0] for row in rows] == values


def test_variants_may_be_null_or_nested(spark: SparkSession) -> None:
    frame = spark.sql("SELECT NULL::VARIANT AS v, array(parse_json('null'), NULL) AS a, struct(1::VARIANT AS x) AS s")
    assert frame.schema["v"].dataType == VariantType()
    for table in (frame, spark.createDataFrame(frame.toArrow())):
        (row,) = table.collect()
        assert (row.v, str(row.a[0]), row.a[1], str(row.s.x)) == (None, "null", None, "1")


@pytest.mark.parametrize("use_arrow", [False, True])
def test_python_functions_take_and_give_variants(spark: SparkSession, use_arrow: bool) -> None:
    wrap = F.udf(lambda v: v and VariantVal.parseJson(f"[{v.toJson()}]"), VariantType(), useArrow=use_arrow)
    frame = spark.sql("""SELECT parse_json(col1) AS v FROM VALUES ('{"a": 1}'), (NULL)""")
    assert [row[0] for row in frame.select(F.to_json(wrap("v"))).collect()] == ['[{"a":1}]', None]
    with pytest.raises(PySparkException, match=r"VariantVal\.parseJson"):
        frame.select(F.udf(lambda _: {"a": 1}, VariantType(), useArrow=use_arrow)("v")).collect()


def test_pandas_functions_take_and_give_variants(spark: SparkSession) -> None:
    def first(variants: pd.Series) -> pd.Series:
        return variants.map(lambda v: VariantVal.parseJson(json.dumps(v.toPython()[0])))

    frame = spark.range(2).select(pandas_udf(first, VariantType())(F.array("id").cast("variant")).cast("int"))
    assert [row[0] for row in frame.collect()] == [0, 1]


def test_damaged_bytes_give_an_answer_or_an_error(spark: SparkSession) -> None:
    sound = VariantVal.parseJson('{"a": [1, 2.5, "three", {"b": null}], "c": "' + "x" * 70 + '"}')
    chance = random.Random(2)
    errors = set()
    for _ in range(150):
        parts = [bytearray(sound.value), bytearray(sound.metadata)]
        part = chance.choice(parts)
        part[chance.randrange(min(len(part), 40))] = chance.choice([0, 1, 0x7F, 0xFF, chance.randrange(256)])
        frame = spark.createDataFrame([(VariantVal(bytes(parts[0]), bytes(parts[1])),)], "v variant")
        try:
            json.loads(frame.select(F.to_json("v")).collect()[0][0])
        except PySparkException as error:
            errors.add(error.getCondition())
    assert errors == {"MALFORMED_VARIANT"}
