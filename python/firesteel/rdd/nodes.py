"""RDDs as the engine has them: sources, functions and shuffles that give blocks. They are sent when first needed."""

import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from pyspark.storagelevel import StorageLevel

from firesteel.connection import Connection

T = TypeVar("T")


def post_order(root: T, children: Callable[[T], Iterable[T]]) -> Iterator[T]:
    """Each item once, after its children. A lineage may be deeper than Python's stack."""
    seen, stack = {root}, [(root, iter(children(root)))]
    while stack:
        item, rest = stack[-1]
        child = next((child for child in rest if child not in seen), None)
        if child is None:
            stack.pop()
            yield item
        else:
            seen.add(child)
            stack.append((child, iter(children(child))))


class Definition(NamedTuple):
    """A call of one of the Define methods in src/connect/rdd_service.cpp."""

    method: str
    fields: dict[str, Any]
    parts: Sequence[bytes] = ()
    inputs: Sequence["Node"] = ()


class Node:
    def __init__(self, connection: Connection, describe: Callable[[], Definition]) -> None:
        self._connection = connection
        self._lock = threading.Lock()
        self._pending: Callable[[], Definition] | Definition | None = describe
        self._level: StorageLevel | None = None
        self._id = self._partitions = 0

    @property
    def id(self) -> int:
        self.define()
        return self._id

    @property
    def partitions(self) -> int:
        self.define()
        return self._partitions

    def define(self) -> None:
        for node in post_order(self, Node._pending_inputs):
            node._send()

    def persist(self, level: StorageLevel) -> None:
        with self._lock:
            self._level = level
            if self._pending is None:
                self._send_level()

    def _pending_inputs(self) -> Sequence["Node"]:
        with self._lock:
            if callable(self._pending):
                self._pending = self._pending()
            return self._pending.inputs if self._pending else ()

    def _send(self) -> None:
        with self._lock:
            if not isinstance(self._pending, Definition):
                return
            method, fields, parts, inputs = self._pending
            answer = self._connection.ask(method, {**fields, "inputs": [node._id for node in inputs]}, parts)
            self._id, self._partitions, self._pending = answer["id"], answer["partitions"], None
            weakref.finalize(self, self._connection.unused_rdds.append, self._id)
            self._send_level()

    def _send_level(self) -> None:
        if self._level is not None:
            self._connection.ask(
                "Persist", {"rdd": self._id, "disk": self._level.useDisk, "memory": self._level.useMemory}
            )
