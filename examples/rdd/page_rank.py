"""Ranks pages by the links between them. Each line of the file, if one is named, is a link: `FROM TO`.

firesteel submit page_rank.py [FILE]
"""

import sys
from operator import add

from pyspark import SparkContext

ROUNDS = 10
DAMPING = 0.85
LINKS = ["home about", "home shop", "about home", "shop home", "shop about", "blog home", "home blog"]


def shares(targets, rank):
    return [(target, rank / len(targets)) for target in targets]


with SparkContext(appName="page rank") as sc:
    lines = sc.textFile(sys.argv[1]) if len(sys.argv) > 1 else sc.parallelize(LINKS)
    links = lines.map(lambda line: tuple(line.split())).distinct().groupByKey().cache()
    # mapValues keeps the partitioner, so no join below moves the links.
    ranks = links.mapValues(lambda _: 1.0)
    for _ in range(ROUNDS):
        received = links.join(ranks).values().flatMap(lambda pair: shares(*pair))
        ranks = received.reduceByKey(add).mapValues(lambda total: 1 - DAMPING + DAMPING * total)
    for page, rank in ranks.top(10, key=lambda pair: pair[1]):
        print(f"{page} {rank:.4f}")
