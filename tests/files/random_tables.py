"""Seeded random Arrow tables of every type that Spark stores, nested in every way."""

import datetime
from decimal import Decimal
from random import Random

import pyarrow as pa

EPOCH = datetime.datetime(1970, 1, 1)
SCALARS = {
    pa.bool_(): lambda random: random.random() < 0.5,
    pa.int8(): lambda random: random.randint(-128, 127),
    pa.int16(): lambda random: random.randint(-300, 300),
    pa.int32(): lambda random: random.choice([7, random.randint(-(2**31), 2**31 - 1)]),
    pa.int64(): lambda random: random.randint(-(2**63), 2**63 - 1) >> random.randint(0, 63),
    pa.float32(): lambda random: random.randint(-99, 99) / 8,
    pa.float64(): lambda random: random.uniform(-1e9, 1e9),
    pa.decimal128(7, 2): lambda random: Decimal(random.randint(-(10**7) + 1, 10**7 - 1)).scaleb(-2),
    pa.decimal128(18, 0): lambda random: Decimal(random.randint(-(10**18) + 1, 10**18 - 1)),
    pa.decimal128(27, 9): lambda random: Decimal(random.randint(-(10**27) + 1, 10**27 - 1)).scaleb(-9),
    pa.string(): lambda random: "é" * random.randint(0, 12) + random.choice(["", "x", "y"]),
    pa.binary(): lambda random: random.randbytes(random.randint(0, 20)),
    pa.date32(): lambda random: EPOCH.date() + datetime.timedelta(days=random.randint(-700_000, 2_000_000)),
    pa.timestamp("us"): lambda random: EPOCH + datetime.timedelta(microseconds=random.randint(-(10**16), 10**17)),
}


def random_type(random: Random, depth: int) -> pa.DataType:
    match random.choice(["scalar", "list", "struct", "map"]) if depth > 0 else "scalar":
        case "list":
            return pa.list_(random_type(random, depth - 1))
        case "struct":
            return pa.struct([(f"f{index}", random_type(random, depth - 1)) for index in range(random.randint(1, 3))])
        case "map":
            return pa.map_(pa.int32(), random_type(random, depth - 1))
        case _:
            return random.choice(list(SCALARS))


def random_value(random: Random, kind: pa.DataType, null_share: float) -> object:
    if random.random() < null_share:
        return None
    if pa.types.is_map(kind):
        return [(key, random_value(random, kind.item_type, null_share)) for key in range(random.randint(0, 2))]
    if pa.types.is_list(kind):
        return [random_value(random, kind.value_type, null_share) for _ in range(random.randint(0, 3))]
    if pa.types.is_struct(kind):
        return {field.name: random_value(random, field.type, null_share) for field in kind}
    return SCALARS[kind](random)


def random_table(seed: int, rows: int) -> pa.Table:
    """The column `id` counts the rows."""
    random = Random(seed)
    columns = {"id": pa.array(range(rows), pa.int64())}
    for index, kind in enumerate([*random.sample(list(SCALARS), 6), *(random_type(random, 3) for _ in range(4))]):
        null_share = random.choice([0, 0.001, 0.2, 0.9])
        columns[f"c{index}"] = pa.array([random_value(random, kind, null_share) for _ in range(rows)], kind)
    return pa.table(columns)
