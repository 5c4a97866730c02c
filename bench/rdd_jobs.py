"""Five RDD programs, written as anyone would for Spark. `rdd_jobs.py JOB FOLDER [alone]` prints one's answer.

With `alone`, the same functions run on one thread with dicts and lists, and no engine.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from operator import add, itemgetter
from pathlib import Path
from typing import Any

ROUNDS = 10

Answer = tuple[int, int]


def split_words(line: str) -> list[str]:
    return line.split()


def counted_once(word: str) -> tuple[str, int]:
    return word, 1


def customer_and_cents(line: str) -> tuple[str, int]:
    fields = line.split(",")
    return fields[0], int(fields[2])


def customer_and_region(line: str) -> tuple[str, int]:
    customer, region = line.split(",")
    return customer, int(region)


def region_and_cents(pair: tuple[str, tuple[int, int]]) -> tuple[int, int]:
    return pair[1][1], pair[1][0]


def cents_and_line(line: str) -> tuple[int, str]:
    return int(line.split(",")[2]), line


def median(values: Iterable[int]) -> int:
    ordered = sorted(values)
    return ordered[len(ordered) // 2]


def link(line: str) -> tuple[int, int]:
    source, target = line.split()
    return int(source), int(target)


def shares(pair: tuple[int, tuple[Any, float]]) -> list[tuple[int, float]]:
    targets, rank = pair[1]
    share = rank / len(targets)
    return [(target, share) for target in targets]


def damped(total: float) -> float:
    return 0.15 + 0.85 * total


def sorted_run(pairs: Iterable[tuple[int, str]]) -> list[list[int]]:
    """The first and last key, and the count and sum of all."""
    keys = [key for key, _ in pairs]
    assert keys == sorted(keys)
    return [[keys[0], keys[-1], len(keys), sum(keys)]] if keys else []


def count_and_sum(numbers: Iterable[float]) -> Answer:
    listed = list(numbers)
    return len(listed), round(sum(listed))


def total_of_runs(runs: list[list[int]]) -> Answer:
    edges = [key for run in runs for key in run[:2]]
    assert edges == sorted(edges)
    return sum(run[2] for run in runs), sum(run[3] for run in runs)


# On an engine. `read` gives the RDD of a file's lines.


def word_count(read: Callable[[str], Any]) -> Answer:
    return count_and_sum(read("words.txt").flatMap(split_words).map(counted_once).reduceByKey(add).values().collect())


def group(read: Callable[[str], Any]) -> Answer:
    return count_and_sum(read("orders.csv").map(customer_and_cents).groupByKey().mapValues(median).values().collect())


def join(read: Callable[[str], Any]) -> Answer:
    joined = read("orders.csv").map(customer_and_cents).join(read("customers.csv").map(customer_and_region))
    return count_and_sum(region * cents for region, cents in joined.map(region_and_cents).reduceByKey(add).collect())


def sort(read: Callable[[str], Any]) -> Answer:
    return total_of_runs(read("orders.csv").map(cents_and_line).sortByKey().mapPartitions(sorted_run).collect())


def page_rank(read: Callable[[str], Any]) -> Answer:
    links = read("links.txt").map(link).distinct().groupByKey().cache()
    ranks = links.mapValues(lambda _: 1.0)
    for _ in range(ROUNDS):
        ranks = links.join(ranks).flatMap(shares).reduceByKey(add).mapValues(damped)
    return count_and_sum(ranks.values().collect())


# Alone. `read` gives a file's lines.


def _reduced(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    table: dict[Any, Any] = {}
    for key, value in pairs:
        table[key] = add(table[key], value) if key in table else value
    return table


def _grouped(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, list[Any]]:
    table = defaultdict(list)
    for key, value in pairs:
        table[key].append(value)
    return table


def _joined(pairs: Iterable[tuple[Any, Any]], table: dict[Any, Any]) -> Iterator[Any]:
    return ((key, (value, table[key])) for key, value in pairs if key in table)


def word_count_alone(read: Callable[[str], Any]) -> Answer:
    return count_and_sum(_reduced(map(counted_once, chain.from_iterable(map(split_words, read("words.txt"))))).values())


def group_alone(read: Callable[[str], Any]) -> Answer:
    return count_and_sum(map(median, _grouped(map(customer_and_cents, read("orders.csv"))).values()))


def join_alone(read: Callable[[str], Any]) -> Answer:
    joined = _joined(map(customer_and_cents, read("orders.csv")), dict(map(customer_and_region, read("customers.csv"))))
    return count_and_sum(region * cents for region, cents in _reduced(map(region_and_cents, joined)).items())


def sort_alone(read: Callable[[str], Any]) -> Answer:
    return total_of_runs(sorted_run(sorted(map(cents_and_line, read("orders.csv")), key=itemgetter(0))))


def page_rank_alone(read: Callable[[str], Any]) -> Answer:
    links = _grouped(set(map(link, read("links.txt"))))
    ranks = dict.fromkeys(links, 1.0)
    for _ in range(ROUNDS):
        totals = _reduced(chain.from_iterable(map(shares, _joined(links.items(), ranks))))
        ranks = dict(zip(totals, map(damped, totals.values()), strict=True))
    return count_and_sum(ranks.values())


JOBS = {
    "word-count": (word_count, word_count_alone),
    "group": (group, group_alone),
    "join": (join, join_alone),
    "sort": (sort, sort_alone),
    "page-rank": (page_rank, page_rank_alone),
}


def main(job: str, folder: str, mode: str = "engine") -> None:
    on_engine, alone = JOBS[job]
    if mode == "alone":
        print(*alone(lambda name: Path(folder, name).open()))  # noqa: SIM115
        return
    from pyspark import SparkContext

    with SparkContext() as context:
        print(*on_engine(lambda name: context.textFile(f"{folder}/{name}")))


if __name__ == "__main__":
    main(*sys.argv[1:])
