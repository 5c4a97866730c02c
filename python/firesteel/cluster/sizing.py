"""Which executors to ask Ray for, by the rules of Spark's standalone mode."""

from collections.abc import Sequence
from dataclasses import dataclass

_MEMORY_A_CORE_WITHOUT_WORKERS = 1 << 30


@dataclass(frozen=True)
class Demand:
    """The application's settings. 0 stands for one that is not set."""

    executor_cores: int = 0
    executor_memory: int = 0
    instances: int = 0
    most_cores: int = 0


@dataclass(frozen=True)
class Worker:
    node: str
    host: str
    cores: int
    memory: int
    free_cores: int
    free_memory: int


@dataclass(frozen=True)
class Request:
    cores: int
    memory: int
    node: str | None = None
    """Without one, Ray chooses, and its autoscaler may add a node for the request."""


def more_requests(demand: Demand, workers: Sequence[Worker], held: Sequence[Request]) -> list[Request]:
    """`held` are the executors that run or have been asked for."""
    if demand.executor_cores:
        return _of_one_size(demand, workers)[len(held) :]
    return _one_on_each_worker(demand, workers, held)


def _of_one_size(demand: Demand, workers: Sequence[Worker]) -> list[Request]:
    cores = demand.executor_cores
    memory_a_core = min((worker.memory // worker.cores for worker in workers), default=_MEMORY_A_CORE_WITHOUT_WORKERS)
    request = Request(cores, demand.executor_memory or cores * memory_a_core)
    limits = [limit for limit in (demand.instances, demand.most_cores // cores) if limit]
    room = sum(min(worker.cores // cores, worker.memory // request.memory) for worker in workers)
    return [request] * min(limits, default=max(room, 1))


def _one_on_each_worker(demand: Demand, workers: Sequence[Worker], held: Sequence[Request]) -> list[Request]:
    free = {worker: cores for worker in workers if (cores := _usable_cores(demand, worker, held)) > 0}
    chosen = sorted(free, key=free.__getitem__, reverse=True)
    if demand.instances:
        del chosen[max(demand.instances - len(held), 0) :]
    left = demand.most_cores - sum(request.cores for request in held) if demand.most_cores else sum(free.values())
    requests = []
    while chosen:  # Spreads evenly. The fullest worker goes first, so that others take what it has no room for.
        even_share = left // len(chosen) if demand.most_cores else left
        worker = chosen.pop()
        cores = min(free[worker], even_share)
        if cores > 0:
            left -= cores
            share = min(worker.memory * cores // worker.cores, worker.free_memory)
            requests.append(Request(cores, demand.executor_memory or share, worker.node))
    return requests


def _usable_cores(demand: Demand, worker: Worker, held: Sequence[Request]) -> int:
    """What Ray calls free lags behind our own requests."""
    ours = [request for request in held if request.node == worker.node]
    memory = min(worker.free_memory, worker.memory - sum(request.memory for request in ours))
    if memory < (demand.executor_memory or worker.memory // worker.cores):
        return 0
    return min(worker.free_cores, worker.cores - sum(request.cores for request in ours))


def fit_now(requests: Sequence[Request], workers: Sequence[Worker]) -> int:
    """How many of the first requests Ray can place at once."""
    if not requests or requests[0].node is not None:
        return len(requests)
    size = requests[0]
    room = sum(min(worker.free_cores // size.cores, worker.free_memory // size.memory) for worker in workers)
    return min(room, len(requests))
