"""The optimizer changes no answer. `./dev fuzz` compares the same queries with Spark."""

import pytest

from tools.random_queries.queries import random_script

MODES = [
    {"spark.firesteel.optimizer.enabled": "false"},
    {"spark.firesteel.optimizer.enabled": "true", "spark.firesteel.optimizer.leastRowsToSample": "0"},
]


def answer(spark, sql, settings):
    for key, value in settings.items():
        spark.conf.set(key, value)
    table = spark.sql(sql).toArrow()
    return table.schema, sorted(map(repr, zip(*(column.to_pylist() for column in table.columns), strict=True)))


@pytest.mark.parametrize("seed", [1000, 1001])
def test_the_optimizer_changes_no_answer(spark, seed):
    script = random_script(seed, query_count=250)
    spark.conf.set("spark.firesteel.test.validatePlans", "true")
    for statement in script.set_up:
        spark.sql(statement)
    for sql in script.queries:
        as_written, optimized = (answer(spark, sql, settings) for settings in MODES)
        assert optimized == as_written, sql
