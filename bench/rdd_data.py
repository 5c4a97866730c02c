"""Seeded input for the RDD jobs. `python -m bench.rdd_data FOLDER MEGABYTES` writes it."""

import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np

_VOCABULARY = 100_000
_WORDS_IN_LINE = 12
_REGIONS = 50
# For each megabyte of words.
_ORDERS = 20_000
_CUSTOMERS = 2_000
_LINKS = 10_000
_PAGES = 1_000


def _write(path: Path, lines: Iterable[str]) -> None:
    with path.open("w") as file:
        file.writelines(f"{line}\n" for line in lines)


def _write_words(path: Path, megabytes: int, random: np.random.Generator) -> None:
    """By Zipf's law, and the rarer words are the longer."""
    ranks = np.arange(1, _VOCABULARY + 1)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    words = np.array(["".join(random.choice(letters, 2 + int(rank).bit_length() // 2)) for rank in ranks], dtype=object)
    shares = 1 / ranks / np.sum(1 / ranks)
    with path.open("w") as file:
        while file.tell() < megabytes * 1_000_000:
            lines = random.choice(words, (10_000, _WORDS_IN_LINE), p=shares).tolist()
            file.write("\n".join(map(" ".join, lines)) + "\n")


def generate(folder: Path, megabytes: int) -> None:
    """Orders take about as many bytes as the words do."""
    random = np.random.default_rng(6)
    folder.mkdir(parents=True, exist_ok=True)
    _write_words(folder / "words.txt", megabytes, random)

    def numbers(bound: int, count: int) -> list[int]:
        return list(random.integers(bound, size=count).tolist())

    orders, customers, links, pages = (megabytes * share for share in (_ORDERS, _CUSTOMERS, _LINKS, _PAGES))
    rows = enumerate(zip(numbers(customers, orders), numbers(10**7, orders), numbers(1 << 62, orders), strict=True))
    _write(folder / "orders.csv", (f"c{who},{order},{cents},note {note:020x}" for order, (who, cents, note) in rows))
    _write(folder / "customers.csv", (f"c{who},{region}" for who, region in enumerate(numbers(_REGIONS, customers))))
    _write(folder / "links.txt", map("{} {}".format, numbers(pages, links), numbers(pages, links)))


if __name__ == "__main__":
    generate(Path(sys.argv[1]), int(sys.argv[2]))
