"""Keeps an application supplied with executors, and passes frames between them and its driver."""

import asyncio
import contextlib
import functools
import itertools
import secrets
import sys
import time
from dataclasses import dataclass, field
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from firesteel.cluster import ClusterError
from firesteel.cluster.access import store_variables
from firesteel.cluster.actor import Executor, Launch
from firesteel.cluster.frames import Frame, Kind, Outbox, read_frame
from firesteel.cluster.sizing import Demand, Request, Worker, fit_now, more_requests
from firesteel.cluster.workers import describe, list_workers

_SECONDS_BETWEEN_PLANS = 1
_SECONDS_TO_FIRST_WARNING = 10
_SECONDS_TO_SETTLE = 30
_SECONDS_TO_START = 60
_SECONDS_FOR_LAST_OUTPUT = 1
_MOST_FAILED_STARTS = 5
_LARGE_BYTES = 1 << 20

_Actor: Any = ray.remote(max_restarts=0, enable_task_events=False)(Executor)


@dataclass
class _Link:
    """To one executor, from the request for it until it is lost."""

    request: Request
    actor: Any
    outbox: Outbox = field(default_factory=Outbox)
    inbox: asyncio.StreamReader = field(default_factory=asyncio.StreamReader)
    is_dismissed: asyncio.Event = field(default_factory=asyncio.Event)
    is_running: bool = False


class Bridge:
    def __init__(self, start: dict[str, Any], driver: asyncio.StreamWriter) -> None:
        self._start, self._driver = start, driver
        self._token = secrets.token_hex(32)
        self._demand = Demand(**start["demand"])
        self._links: dict[int, _Link] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._ids = itertools.count()
        self._changed = asyncio.Event()
        self._failed_starts: list[str] = []

    async def run(self, driver: asyncio.StreamReader) -> None:
        """Until the driver ends."""
        try:
            await _first_of(self._route(driver), self._keep_supplied())
        finally:
            for link in self._links.values():
                ray.kill(link.actor)

    async def _route(self, driver: asyncio.StreamReader) -> None:
        while frame := await read_frame(driver):
            link = self._links.get(frame.executor)
            if link and frame.kind == Kind.DISMISS:
                link.is_dismissed.set()
            elif link:
                link.outbox.put(frame._replace(body=_shared(frame.body)) if len(frame.body) > _LARGE_BYTES else frame)

    # The supply of executors.

    async def _keep_supplied(self) -> None:
        workers = await asyncio.to_thread(list_workers)
        expected = fit_now(self._request_more(workers), workers)
        deadline = time.monotonic() + _SECONDS_TO_SETTLE
        while self._running() < expected and time.monotonic() < deadline:
            await self._plan_again()
        self._driver.write(Frame(Kind.SETTLED).encode())
        while True:
            await (self._plan_again() if self._running() else self._await_an_executor())

    async def _await_an_executor(self) -> None:
        since, next_warning = time.monotonic(), _SECONDS_TO_FIRST_WARNING
        while True:
            workers = await self._plan_again()
            if self._running():
                return
            waited = time.monotonic() - since
            if waited >= next_warning:
                print(f"No executor has come in {waited:.0f} s. {self._explain_lack(workers)}", file=sys.stderr)
                next_warning *= 3

    def _explain_lack(self, workers: list[Worker]) -> str:
        cores, memory = self._demand.executor_cores or 1, self._demand.executor_memory
        needs = f"{cores} free core{'s' * (cores > 1)}" + (f" and {memory >> 20} MiB" if memory else "")
        return f"The application needs a worker with {needs}, and the cluster has {describe(workers)}."

    async def _plan_again(self) -> list[Worker]:
        await _first_of(self._changed.wait(), asyncio.sleep(_SECONDS_BETWEEN_PLANS))
        self._changed.clear()
        if len(self._failed_starts) >= _MOST_FAILED_STARTS and not self._running():
            raise ClusterError(f"No executor could be started. The last one failed because {self._failed_starts[-1]}.")
        workers = await asyncio.to_thread(list_workers)
        self._request_more(workers)
        return workers

    def _running(self) -> int:
        return sum(link.is_running for link in self._links.values())

    def _request_more(self, workers: list[Worker]) -> list[Request]:
        requests = more_requests(self._demand, workers, [link.request for link in self._links.values()])
        for request in requests:
            place = NodeAffinitySchedulingStrategy(request.node, soft=False) if request.node else "SPREAD"
            actor = _Actor.options(num_cpus=request.cores, memory=request.memory, scheduling_strategy=place).remote()
            executor = next(self._ids)
            self._links[executor] = _Link(request, actor)
            self._tasks.add(task := asyncio.create_task(self._serve(executor)))
            task.add_done_callback(self._tasks.discard)
        return requests

    # One executor.

    async def _serve(self, executor: int) -> None:
        link = self._links[executor]
        try:
            reason = await _first_of(self._run(executor, link), _dismissal(link))
        except asyncio.TimeoutError:
            reason = "it did not start in time"
        except RayTaskError as error:
            reason = f"its node reported: {error.cause}"
        except RayError as error:
            reason = f"Ray lost its actor or its node ({str(error).strip().splitlines()[-1].strip()})"
        ray.kill(link.actor)
        if link.is_running:
            self._driver.write(Frame(Kind.LOST, executor, reason.encode()).encode())
        else:
            self._failed_starts.append(reason)
            await asyncio.sleep(min(len(self._failed_starts) ** 2 / 10, _SECONDS_TO_START))
        del self._links[executor]
        self._changed.set()

    async def _run(self, executor: int, link: _Link) -> str:
        """Gives how the executor ended."""
        request = link.request
        setup = {"executor": executor, "cores": request.cores, "memory": request.memory, "token": self._token}
        variables = store_variables() | self._start["variables"]
        launch = Launch(self._start["setup"] | setup, variables, self._start["local_folder"])
        # Another application may have taken the chosen node first.
        await asyncio.wait_for(link.actor.start.remote(launch), _SECONDS_TO_START if request.node else None)
        printing = asyncio.create_task(_print_output(link))
        await _first_of(self._deliver(executor, link), _push(link), self._pull(link))
        await asyncio.wait([printing], timeout=_SECONDS_FOR_LAST_OUTPUT)
        return str(await link.actor.fate.remote())

    async def _pull(self, link: _Link) -> None:
        while data := await link.actor.receive.remote():
            link.inbox.feed_data(data)
            await self._driver.drain()

    async def _deliver(self, executor: int, link: _Link) -> None:
        frame = await asyncio.wait_for(read_frame(link.inbox), _SECONDS_TO_START)
        if frame:  # From here on, the scheduler's heartbeats notice an executor that freezes.
            link.is_running = True
            self._failed_starts.clear()
            self._changed.set()
        while frame:
            self._driver.write(frame._replace(executor=executor).encode())
            frame = await read_frame(link.inbox)


@functools.lru_cache(maxsize=2)
def _shared(body: bytes) -> bytes:
    """A broadcast waits in many outboxes, as one copy."""
    return body


async def _dismissal(link: _Link) -> str:
    await link.is_dismissed.wait()
    return "it stopped answering"


async def _push(link: _Link) -> None:
    """One call at a time, since Ray may reorder the calls of an async actor."""
    while True:
        await link.actor.send.remote(await link.outbox.take())


async def _print_output(link: _Link) -> None:
    with contextlib.suppress(RayError, OSError):
        while text := await link.actor.receive_output.remote():
            sys.stderr.buffer.write(text)
            sys.stderr.buffer.flush()


async def _first_of(*work: Any) -> Any:
    """The outcome of whichever ends first. The others are cancelled."""
    tasks = list(map(asyncio.ensure_future, work))
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            task.exception()  # Else asyncio reports those that are not raised here.
        return done.pop().result()
    finally:
        for task in tasks:
            task.cancel()
