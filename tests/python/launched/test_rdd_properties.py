"""RDDs against plain Python on seeded data, in memory and with tables that spill; and Spark's own placement."""

import collections
import itertools
import operator
import random
import statistics
from collections.abc import Iterator

import numpy as np
import pytest
from pyspark import RDD, Row, SparkContext
from pyspark.core.rdd import portable_hash

KEYS = [None, 1, -7, 2.5, "a", "é", b"b", (1, None), ("x", (2, 3)), Row(a=1), *range(10, 40)]


def random_pairs(seed: int, size: int) -> list[tuple]:
    chance = random.Random(seed)
    keys = chance.sample(KEYS, chance.randint(1, len(KEYS)))
    return [(chance.choice(keys), chance.randrange(100)) for _ in range(size)]


def grouped(pairs) -> dict:
    groups = collections.defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def same(rdd: RDD, expected) -> bool:
    return collections.Counter(rdd.collect()) == collections.Counter(iter(expected))


def check_keyed_operations(sc: SparkContext, left: list, right: list, partitions: tuple[int, int]) -> None:
    a, b = sc.parallelize(left, partitions[0]), sc.parallelize(right, partitions[1])
    ours, theirs = grouped(left), grouped(right)
    assert a.groupByKey().mapValues(list).collectAsMap() == ours  # Values keep their order.
    assert a.reduceByKey(operator.add, 2).collectAsMap() == {key: sum(values) for key, values in ours.items()}
    assert a.aggregateByKey([], lambda xs, x: xs.append(x) or xs, operator.iadd).collectAsMap() == ours
    assert same(a.distinct(), set(left))
    assert same(a.intersection(b), set(left) & set(right))
    assert same(a.subtractByKey(b), [pair for pair in left if pair[0] not in theirs])
    keys = ours.keys() | theirs.keys()
    cogrouped = a.cogroup(b).mapValues(lambda sides: tuple(map(list, sides))).collectAsMap()
    assert cogrouped == {key: (ours.get(key, []), theirs.get(key, [])) for key in keys}
    full = [(key, both) for key in keys for both in itertools.product(ours.get(key, [None]), theirs.get(key, [None]))]
    assert same(a.fullOuterJoin(b), full)
    assert same(a.leftOuterJoin(b, 3), [row for row in full if row[0] in ours])
    assert same(a.partitionBy(2).rightOuterJoin(b, 2), [row for row in full if row[0] in theirs])
    assert same(a.join(b), [row for row in full if row[0] in ours and row[0] in theirs])
    by_value = operator.itemgetter(1)
    assert a.sortBy(by_value, numPartitions=3).collect() == sorted(left, key=by_value)  # It is stable.
    flipped = [pair[::-1] for pair in left]
    descending = sc.parallelize(flipped, 2).sortByKey(False, keyfunc=str)
    assert descending.collect() == sorted(flipped, key=lambda pair: str(pair[0]), reverse=True)


@pytest.mark.parametrize("seed", range(6))
def test_keyed_operations_agree_with_plain_python(sc: SparkContext, seed: int) -> None:
    sizes = [(0, 0), (1, 0), (0, 5), (40, 30), (300, 7), (200, 200)][seed]
    check_keyed_operations(sc, random_pairs(seed, sizes[0]), random_pairs(seed + 100, sizes[1]), (seed + 1, 3))


@pytest.fixture
def cramped(no_session: None) -> Iterator[SparkContext]:
    from pyspark import SparkConf

    with SparkContext("local[2]", conf=SparkConf().set("spark.python.worker.memory", "1m")) as context:
        yield context


def test_tables_that_spill_give_the_same_answers(cramped: SparkContext) -> None:
    chance = random.Random(1)
    left = [("heavy" if n % 3 else chance.randrange(20_000), n) for n in range(60_000)]
    right = [("heavy", -1), *((chance.randrange(30_000), n) for n in range(15_000))]
    check_keyed_operations(cramped, left, right, (2, 1))
    wide = cramped.range(40_000, numSlices=1).map(lambda n: (n % 2, f"{n:500}"))
    kinds = wide.groupByKey().mapValues(lambda group: (type(group).__name__, len(group), int(max(group))))
    assert sorted(kinds.collect()) == [(0, ("SpilledValues", 20_000, 39_998)), (1, ("SpilledValues", 20_000, 39_999))]
    assert cramped.range(2, numSlices=1).cartesian(wide).count() == 80_000


@pytest.mark.parametrize("partitions", [1, 3, 50])
def test_narrow_steps_and_actions_agree_with_plain_python(sc: SparkContext, partitions: int) -> None:
    chance = random.Random(partitions)
    numbers = [chance.randrange(-50, 50) for _ in range(37)]
    rdd = sc.parallelize(numbers, partitions)
    chained = rdd.map(abs).filter(lambda n: n % 3).flatMap(lambda n: [n] * (n % 4))
    assert chained.collect() == [n for n in map(abs, numbers) if n % 3 for _ in range(n % 4)]
    assert rdd.zipWithIndex().collect() == list(zip(numbers, itertools.count()))
    assert rdd.zip(rdd.map(str)).coalesce(2).collect() == [(n, str(n)) for n in numbers]
    assert (rdd + sc.emptyRDD() + rdd).take(40) == (numbers * 2)[:40]
    assert list(rdd.toLocalIterator()) == numbers
    assert same(rdd.repartition(4), numbers)
    assert same(rdd.cartesian(sc.parallelize("ab")), itertools.product(numbers, "ab"))
    assert (rdd.count(), rdd.sum(), rdd.min(), rdd.max(abs)) == (37, sum(numbers), min(numbers), max(numbers, key=abs))
    assert rdd.treeReduce(operator.add, 3) == rdd.fold(0, operator.add) == sum(numbers)
    assert rdd.coalesce(2).aggregate([], lambda xs, x: xs.append(x) or xs, operator.add) == numbers
    assert (rdd.top(3), rdd.takeOrdered(3)) == (sorted(numbers)[:-4:-1], sorted(numbers)[:3])
    assert rdd.countByValue() == collections.Counter(numbers)
    assert rdd.map(str).countApproxDistinct() == len(set(numbers))
    assert (rdd.stdev(), rdd.stats().max()) == (pytest.approx(statistics.pstdev(numbers)), max(numbers))
    assert rdd.histogram([-50, 0, 10])[1] == [sum(n < 0 for n in numbers), sum(0 <= n <= 10 for n in numbers)]
    assert rdd.coalesce(2).pipe("cat").map(int).collect() == numbers


def test_groups_keep_their_order_when_keys_are_too_many_to_group_early(sc: SparkContext) -> None:
    groups = sc.range(150_000, numSlices=2).groupBy(lambda n: n % 50_000, 1).mapValues(list)
    assert groups.collect() == [(n, [n, n + 50_000, n + 100_000]) for n in range(50_000)]


def test_values_keep_their_types(sc: SparkContext) -> None:
    class Local(str):
        pass

    for value in (np.float64(1.5), bytearray(b"x"), [np.int8(1)], (1, 2, bytearray()), Local("a"), Row(a=1, b=2), True):
        moved = sc.parallelize([(1, value)] * 2).partitionBy(2).cache().values().collect()
        assert [(type(each), repr(each)) for each in moved] == [(type(value), repr(value))] * 2


def test_elements_land_where_spark_puts_them(sc: SparkContext) -> None:
    """Recorded from Spark 4.1.2."""
    assert portable_hash((1, None, (2, 3))) == 3407344412278570831
    assert sc.parallelize(list(range(11)), 3).glom().map(len).collect() == [3, 3, 5]
    assert sc.range(45, numSlices=2).repartition(3).glom().map(lambda xs: xs[::10]).collect() == [
        [0, 42],
        [10, 22],
        [20, 40],
    ]
    assert sc.parallelize("abracadabra", 2).keyBy(str).groupByKey(3).keys().glom().collect() == [
        ["b", "r"],
        ["a", "c"],
        ["d"],
    ]
    assert sc.range(1000, numSlices=3).sortBy(operator.neg, numPartitions=4).glom().map(len).collect() == [
        225,
        198,
        298,
        279,
    ]
    assert sc.range(100, numSlices=3).takeSample(False, 4, seed=7) == [98, 12, 85, 23]


def test_joining_rdds_that_are_partitioned_alike_shuffles_nothing(sc: SparkContext) -> None:
    def place(key: int) -> int:
        return key // 4

    a, b = (sc.range(12).keyBy(int).partitionBy(3, place) for _ in range(2))
    assert a.count() == b.count()
    before = sc.statusTracker().getShuffledBytes()
    joined = a.mapValues(str).join(b).reduceByKey(max, 3, place)
    assert joined.keys().glom().collect() == [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]
    assert joined.lookup(5) == [("5", 5)]
    assert sc.statusTracker().getShuffledBytes() == before


def test_a_lineage_may_be_longer_than_the_stack(sc: SparkContext) -> None:
    mapped = united = shuffled = sc.parallelize([(0, 0)], 1)
    for _ in range(1200):
        mapped, united = mapped.map(lambda pair: (0, pair[1] + 1)), united.union(sc.emptyRDD())
    for _ in range(300):
        shuffled = shuffled.map(lambda pair: (0, pair[1] + 1)).reduceByKey(max)
    assert (mapped + united + shuffled).values().collect() == [1200, 0, 300]
