"""The nodes of the cluster that this process is connected to."""

import ray
from ray._private.state import available_resources_per_node

from firesteel.cluster.sizing import Worker


def list_workers() -> list[Worker]:
    """The live nodes that have cores and memory to offer."""
    available = available_resources_per_node()
    workers = []
    for node in ray.nodes():
        total, free = node["Resources"], available.get(node["NodeID"], {})
        amounts = [int(resources.get(name, 0)) for resources in (total, free) for name in ("CPU", "memory")]
        if node["Alive"] and all(amounts[:2]):
            workers.append(Worker(node["NodeID"], node["NodeManagerAddress"], *amounts))
    return workers


def describe(workers: list[Worker]) -> str:
    if not workers:
        return "no workers"
    cores = f"{sum(worker.free_cores for worker in workers)} of {sum(worker.cores for worker in workers)} cores"
    free, total = sum(worker.free_memory for worker in workers), sum(worker.memory for worker in workers)
    return f"{len(workers)} worker{'s' * (len(workers) > 1)} with {cores} and {free >> 20} of {total >> 20} MiB free"
