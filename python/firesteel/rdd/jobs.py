"""Asks the engine to compute plans."""

from collections.abc import Iterator, Sequence
from typing import Any

from firesteel import threads
from firesteel.rdd.lineage import Plan
from firesteel.rdd.nodes import Node, post_order


def collect(plan: Plan, partitions: Sequence[int] | None = None) -> list[Any]:
    node, decode = plan.stored()
    return list(decode(fetch(plan, node, partitions)))


def fetch(plan: Plan, node: Node, partitions: Sequence[int] | None = None) -> Iterator[bytes]:
    """The blocks of `node`, which computes `plan`."""
    _take_checkpoints(plan)
    return _run(plan, "RunJob", node, {"partitions": partitions})


def save(plan: Plan, folder: str, codec: str = "none") -> None:
    """The elements of `plan` are the blocks of its files."""
    _take_checkpoints(plan)
    list(_run(plan, "Save", plan.function(), {"folder": folder, "codec": codec}))


def _run(plan: Plan, method: str, node: Node, fields: dict[str, Any]) -> Iterator[bytes]:
    connection = plan.site.connection
    try:
        yield from connection.stream(method, {"rdd": node.id, "labels": threads.current.job_labels(), **fields})
    finally:
        connection.merge_accumulators()


def _take_checkpoints(root: Plan) -> None:
    """Before the job and not after it, so that they are computed once. What lies behind one needs none of its own."""
    awaiting = root.site.awaiting_checkpoint
    if not awaiting:
        return
    for plan in list(post_order(root, lambda plan: () if plan.checkpoint else plan.parents)):
        if plan in awaiting:
            _take_checkpoint(plan)


def _take_checkpoint(plan: Plan) -> None:
    """Jobs of several threads may need the same one."""
    with plan.site.checkpointing:
        if plan.checkpoint and not plan.checkpoint.is_done:
            list(_run(plan, "Checkpoint", plan.stored().node, {"folder": plan.checkpoint.folder}))
            plan.checkpoint = plan.checkpoint._replace(is_done=True)
            plan.forget_parents()
            plan.site.awaiting_checkpoint.discard(plan)
