"""Narrow steps, as a worker runs them. A run of maps and filters becomes nested iterators that are all written in C."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

Step = Callable[[int, Any], Iterable[Any]]
"""From the number of a partition and its elements to other elements."""


@dataclass
class ForEach:
    """The step that is `apply(function, elements)`, such as map or filter."""

    apply: Callable[[Any, Iterable[Any]], Iterable[Any]]
    function: Any

    def __call__(self, split: int, elements: Iterable[Any]) -> Iterable[Any]:
        return self.apply(self.function, elements)


@dataclass
class Whole:
    """A step that does not need the number of its partition."""

    function: Callable[[Any], Iterable[Any]]

    def __call__(self, split: int, elements: Iterable[Any]) -> Iterable[Any]:
        return self.function(elements)


def run_steps(steps: Iterable[Step], split: int, elements: Iterable[Any]) -> Iterable[Any]:
    for is_for_each, run in itertools.groupby(steps, lambda step: isinstance(step, ForEach)):
        end = _End()
        if is_for_each:
            elements = chain(elements, end.mark())
        for step in run:
            elements = step(split, elements)
        if is_for_each:
            elements = chain(elements, end.check())
    return elements


class _End:
    """To map() and filter(), a function that raises StopIteration looks like the end. This tells the two apart."""

    reached = False

    def mark(self) -> Iterator[Any]:
        self.reached = True
        yield from ()

    def check(self) -> Iterator[Any]:
        if not self.reached:
            raise RuntimeError("[STOP_ITERATION_OCCURRED] A function raised StopIteration, which would drop elements.")
        yield from ()


def flat_map(function: Callable[[Any], Iterable[Any]], elements: Iterable[Any]) -> Iterator[Any]:
    return chain.from_iterable(map(function, elements))


def map_values(function: Callable[[Any], Any], pairs: Iterable[Any]) -> Iterator[Any]:
    return ((pair[0], function(pair[1])) for pair in pairs)


def flat_map_values(function: Callable[[Any], Iterable[Any]], pairs: Iterable[Any]) -> Iterator[Any]:
    return ((pair[0], value) for pair in pairs for value in function(pair[1]))


def key_by(function: Callable[[Any], Any], elements: Iterable[Any]) -> Iterator[Any]:
    return ((function(element), element) for element in elements)


def with_value(value: Any, elements: Iterable[Any]) -> Iterator[Any]:
    return zip(elements, itertools.repeat(value))


def count(elements: Iterable[Any]) -> int:
    counter = itertools.count()
    deque(zip(elements, counter, strict=False), maxlen=0)
    return next(counter)


def slices(elements: Iterable[Any], size: Callable[[], int]) -> Iterator[Iterable[Any]]:
    """All of `elements`, in pieces that are not copied. Each must be read to its end before the next is asked for."""
    rest = iter(elements)
    for element in rest:
        yield (element,)
        yield itertools.islice(rest, size())
