"""Counts words by their first letter in two ways, and shows what each sends through the shuffle.

firesteel submit first_letters.py README.md
"""

import sys
from operator import add

from pyspark import SparkContext

with SparkContext(appName="first letters") as sc:
    words = sc.textFile(sys.argv[1]).flatMap(str.split).filter(str.isalpha)
    ones = words.map(lambda word: (word[0].lower(), 1))
    ways = {
        "groupByKey": ones.groupByKey().mapValues(sum),  # Sends a 1 for every word.
        "reduceByKey": ones.reduceByKey(add),  # Sends a sum for each letter of each partition.
    }
    status = sc.statusTracker()
    for name, counts in ways.items():
        before = status.getShuffledBytes()
        commonest = counts.takeOrdered(3, key=lambda pair: (-pair[1], pair[0]))
        print(f"{name}: {commonest}, {status.getShuffledBytes() - before} bytes shuffled")
