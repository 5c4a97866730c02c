"""What a table does with the values of a key: combine them, keep them all, or only note the key."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Any

from pyspark.resultiterable import ResultIterable

from firesteel.rdd.groups import Values
from firesteel.rdd.memory import Extents, Spool

Table = dict[Any, Any]
Pairs = Iterable[tuple[Any, Any]]

_LONGEST_PIECE = 4096
_HEAVY_SHARE = 1024
_KEYS_TO_JUDGE_BY, _LEAST_REPEATS = 20_000, 3


class Aggregation:
    """A table maps each key to a partial result. Keys stay in the order in which they were first seen."""

    runs_users_code = False

    def new_table(self) -> Table:
        return {}

    def add(self, table: Table, elements: Iterable[Any]) -> None:
        raise NotImplementedError

    def merge(self, table: Table, partials: Pairs) -> None:
        raise NotImplementedError

    def is_futile(self, table: Table) -> bool:
        """Whether the rest of a shuffle's pairs are better sent as they are."""
        return False

    def to_send(self, table: Table) -> Pairs:
        return table.items()

    def to_spill(self, table: Table) -> Pairs:
        return self.to_send(table)

    def complete(self, table: Table) -> None:
        """All values of the table's keys are in."""

    def results(self, table: Table) -> Iterable[Any]:
        return table.items()


class Distinct(Aggregation):
    def add(self, table: Table, elements: Iterable[Any]) -> None:
        table.update(zip(elements, repeat(None)))

    def merge(self, table: Table, partials: Pairs) -> None:
        table.update(partials)

    def results(self, table: Table) -> Iterable[Any]:
        return table


@dataclass
class Reducing(Aggregation):
    combine: Callable[[Any, Any], Any]
    runs_users_code = True

    def merge(self, table: Table, partials: Pairs) -> None:
        combine = self.combine
        for key, value in partials:
            table[key] = combine(table[key], value) if key in table else value

    def add(self, table: Table, elements: Iterable[Any]) -> None:
        self.merge(table, elements)


@dataclass
class Combining(Reducing):
    start: Callable[[Any], Any]
    extend: Callable[[Any, Any], Any]

    def add(self, table: Table, elements: Iterable[Any]) -> None:
        start, extend = self.start, self.extend
        for key, value in elements:
            table[key] = extend(table[key], value) if key in table else start(value)


@dataclass
class _SetAside:
    """Stands in a group for some of its values, which are in a file."""

    extents: Extents
    count: int


class SpilledValues(ResultIterable[Any]):
    """A group that need not fit in memory. It is read from a file each time."""

    def __init__(self, spool: Spool, parts: list[Any]) -> None:
        self._spool, self._parts = spool, parts
        self.index, self.maxindex = 0, _count(parts)

    @property
    def data(self) -> "SpilledValues":  # type: ignore[override]
        return self

    def __len__(self) -> int:
        return self.maxindex

    def __iter__(self) -> Iterator[Any]:
        return self._flatten(self._parts)

    def __reduce__(self) -> tuple[Any, ...]:
        return Values, (list(self),)

    def _flatten(self, parts: Iterable[Any]) -> Iterator[Any]:
        for part in parts:
            if type(part) is _SetAside:
                yield from self._flatten(self._spool.read_elements(part.extents))
            else:
                yield part


def _count(parts: list[Any]) -> int:
    return len(parts) + sum(part.count - 1 for part in parts if type(part) is _SetAside)


class Grouping(Aggregation):
    """Splitting a table by key cannot shrink one key, so the values of heavy keys stay in a file once they spill."""

    def __init__(self) -> None:
        self._heavy_keys: set[Any] = set()
        self._spool: Spool | None = None
        self._keys_repeat = False

    def new_table(self) -> Table:
        return defaultdict(list)

    def add(self, table: Table, elements: Iterable[Any]) -> None:
        for key, value in elements:
            table[key].append(value)

    def merge(self, table: Table, partials: Pairs) -> None:
        for key, values in partials:
            table[key].extend(values)

    def is_futile(self, table: Table) -> bool:
        """Grouping saves no values, so it pays only if keys repeat soon. That is judged once."""
        if self._keys_repeat or len(table) < _KEYS_TO_JUDGE_BY:
            return False
        self._keys_repeat = sum(map(len, table.values())) >= _LEAST_REPEATS * len(table)
        return not self._keys_repeat

    def to_send(self, table: Table) -> Pairs:
        if max(map(len, table.values()), default=0) <= _LONGEST_PIECE:
            return table.items()
        return (
            (key, values[start : start + _LONGEST_PIECE])
            for key, values in table.items()
            for start in range(0, len(values), _LONGEST_PIECE)
        )

    def to_spill(self, table: Table) -> Pairs:
        self._spool = self._spool or Spool()
        light = sum(map(len, table.values())) // _HEAVY_SHARE
        for key, values in table.items():
            if len(values) > light:
                self._heavy_keys.add(key)
                values[:] = [_SetAside(self._spool.write_elements(values), _count(values))]
        return self.to_send(table)

    def complete(self, table: Table) -> None:
        if self._spool is not None:
            for key in self._heavy_keys & table.keys():
                table[key] = SpilledValues(self._spool, table[key])

    def results(self, table: Table) -> Iterable[Any]:
        return zip(table, self.views(table.values()), strict=True)

    def views(self, groups: Iterable[Any]) -> Iterator[ResultIterable[Any]]:
        if not self._heavy_keys:
            return map(Values, groups)
        return (group if type(group) is SpilledValues else Values(group) for group in groups)
