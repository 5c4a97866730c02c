"""Keeps each engine in a process of its own, so that none disturbs another's memory or threads."""

import contextlib
import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from operator import methodcaller
from typing import Any

type Starter = Callable[[str], contextlib.AbstractContextManager[Any]]

_running = contextlib.ExitStack()
_engines: dict[str, Any] = {}


def _timed(start_engine: Starter, name: str, task: Callable[[Any], Any]) -> tuple[float, Any]:
    if name not in _engines:
        _engines[name] = _running.enter_context(start_engine(name))
    start = time.perf_counter()
    answer = task(_engines[name])
    return time.perf_counter() - start, answer


def _stop() -> None:
    _running.close()


class EngineProcesses(contextlib.ExitStack):
    """Starts each engine when it is first used."""

    def __init__(self, start_engine: Starter) -> None:
        super().__init__()
        self.start_engine = start_engine
        self.processes: dict[str, ProcessPoolExecutor] = {}

    def timed(self, engine: str, method: str, *arguments: object) -> tuple[float, Any]:
        """The seconds that the method took, and its answer."""
        if engine not in self.processes:
            self.processes[engine] = self.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
            self.callback(self.processes[engine].submit, _stop)
        return (
            self.processes[engine].submit(_timed, self.start_engine, engine, methodcaller(method, *arguments)).result()
        )

    def call(self, engine: str, method: str, *arguments: object) -> Any:
        return self.timed(engine, method, *arguments)[1]
