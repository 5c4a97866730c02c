"""The bytes of a sketch come from users. Damaged ones give an answer or the sketch's error, and nothing worse."""

import random
from collections.abc import Iterator

import pytest
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

HLL = "hll_sketch_estimate(hll_union({damaged}, {sound}, true)), hll_sketch_estimate({damaged})"
THETA = "theta_union({damaged}, {sound}), theta_intersection({damaged}, {sound}), theta_difference({sound}, {damaged})"
KLL = "kll_sketch_get_quantile_float(kll_sketch_merge_float({sound}, {damaged}), 0.5)"
TOP = "approx_top_k_estimate(struct({damaged}, 9, '', 'item STRING NOT NULL'))"


def damaged_copies(sound: bytes) -> Iterator[bytes]:
    chance = random.Random(len(sound))
    for _ in range(50):
        place = chance.randrange(min(len(sound), chance.choice([8, 40])))
        byte = chance.choice([0, 0x7F, 0xFF, sound[place] ^ (1 << chance.randrange(8))])
        yield sound[:place] + bytes([byte]) + sound[place + 1 :]
    for _ in range(10):
        yield sound[: chance.randrange(len(sound))]


@pytest.mark.parametrize(
    ("sketch", "use", "error"),
    [
        ("hll_sketch_agg(id % 5)", HLL, "HLL_INVALID_INPUT_SKETCH_BUFFER"),
        ("hll_sketch_agg(id % 20)", HLL, "HLL_INVALID_INPUT_SKETCH_BUFFER"),
        ("hll_sketch_agg(id, 5)", HLL, "HLL_INVALID_INPUT_SKETCH_BUFFER"),
        ("theta_sketch_agg(1)", THETA, "THETA_INVALID_INPUT_SKETCH_BUFFER"),
        ("theta_sketch_agg(id, 5)", THETA, "THETA_INVALID_INPUT_SKETCH_BUFFER"),
        ("kll_sketch_agg_float(float(id), 8)", KLL, "KLL_INVALID_INPUT_SKETCH_BUFFER"),
        ("approx_top_k_accumulate(string(id % 3), 9).sketch", TOP, "APPROX_TOP_K_INVALID_SKETCH"),
    ],
)
def test_damaged_bytes(spark: SparkSession, sketch: str, use: str, error: str) -> None:
    def run(other: bytes) -> str | None:
        try:
            spark.sql("SELECT " + use.format(damaged=f"X'{other.hex()}'", sound=f"X'{sound.hex()}'")).collect()
        except PySparkException as failure:
            return failure.getCondition()
        return None

    sound = bytes(spark.sql(f"SELECT {sketch} FROM range(300)").collect()[0][0])
    assert run(sound) is None
    assert {run(damaged) for damaged in damaged_copies(sound)} - {None} == {error}
