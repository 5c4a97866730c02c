"""Finds a mean with an accumulator of its own kind, which adds up a count and a total."""

from pyspark import AccumulatorParam, SparkContext


class CountAndTotal(AccumulatorParam):
    def zero(self, value):
        return 0, 0.0

    def addInPlace(self, value1, value2):  # noqa: N802
        return value1[0] + value2[0], value1[1] + value2[1]


with SparkContext(appName="mean by accumulator") as sc:
    seen = sc.accumulator((0, 0.0), CountAndTotal())
    sc.range(1, 1001).foreach(lambda number: seen.add((1, number)))
    count, total = seen.value
    print(f"The mean of {count} numbers is {total / count}")
