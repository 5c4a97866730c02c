"""Sums the column of a table that a broadcast variable names.

firesteel submit column_by_broadcast.py [COLUMN]
"""

import sys

from pyspark import SparkContext

COLUMNS = ["volts", "amps", "watts"]
LINES = ["230,2,460", "231,5,1155", "229,1,229", "230,10,2300"]

with SparkContext(appName="column by broadcast") as sc:
    name = sys.argv[1] if len(sys.argv) > 1 else "watts"
    column = sc.broadcast(COLUMNS.index(name))
    total = sc.parallelize(LINES).map(lambda line: int(line.split(",")[column.value])).sum()
    print(f"The sum of {name} is {total}")
