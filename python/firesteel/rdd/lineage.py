"""How each RDD comes from others. All that lies between shuffles, caches and sources becomes one worker's program."""

import itertools
import pickle
import threading
import weakref
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from pyspark.storagelevel import StorageLevel

from firesteel import task
from firesteel.connection import Connection
from firesteel.rdd import blocks, programs
from firesteel.rdd.memory import Allowance
from firesteel.rdd.nodes import Definition, Node, post_order
from firesteel.rdd.programs import Compute, Decode, Encode, Program
from firesteel.rdd.steps import Step

NOT_STORED = StorageLevel(False, False, False, False, 1)


class Site:
    """What the plans of one context share."""

    def __init__(self, connection: Connection, allowance: Allowance) -> None:
        self.connection = connection
        self.allowance = allowance
        self.ids = itertools.count()
        self.awaiting_checkpoint: weakref.WeakSet[Plan] = weakref.WeakSet()
        self.checkpointing = threading.Lock()


class Stored(NamedTuple):
    node: Node
    decode: Decode


class Checkpoint(NamedTuple):
    folder: str | None  # None for a local one.
    is_done: bool = False


class Plan:
    kind = "PythonRDD"
    keeps_partition_numbers = True
    """Whether partition n reads just partition n of each parent."""

    def __init__(self, site: Site, operation: str, parents: Sequence["Plan"] = (), partitions: int | None = None):
        self.site = site
        self.operation = operation
        self.parents = parents
        self.id = next(site.ids)
        self.name: str | None = None
        self.level = NOT_STORED
        self.checkpoint: Checkpoint | None = None
        self._partitions = partitions
        self._stored: Stored | None = None

    def __str__(self) -> str:
        return f"{self.name + ' ' if self.name else ''}{self.kind}[{self.id}] at {self.operation}"

    @property
    def partitions(self) -> int:
        for plan in post_order(self, lambda plan: plan.parents if plan._partitions is None else ()):
            if plan._partitions is None:
                plan._partitions = plan._count_partitions()
        assert self._partitions is not None
        return self._partitions

    @property
    def is_kept(self) -> bool:
        return self.level.useMemory or self.level.useDisk or self.checkpoint is not None

    @property
    def is_read_as_blocks(self) -> bool:
        """If not, it is computed inside the programs that need it."""
        return self.is_kept

    def freeze(self) -> None:
        """Pickles the user's functions. It is called when PySpark does that, so they see the same variables."""

    def stored(self) -> Stored:
        if self._stored is None:
            self._stored = Stored(self.function(partial(blocks.to_outputs, blocks.encode)), blocks.read_elements)
        return self._stored

    def function(self, encode: Encode = iter) -> Node:
        """By default, the elements are blocks with their targets already."""
        self.freeze()
        return Node(self.site.connection, partial(self._define_function, encode))

    def forget_parents(self) -> None:
        self._partitions, self.parents = self.partitions, ()

    def _count_partitions(self) -> int:
        return self.parents[0].partitions

    def _operands(self) -> Sequence["Plan"]:
        """The plans whose elements `_link` takes."""
        return self.parents

    def _link(self, operands: list[Compute]) -> Compute:
        raise NotImplementedError

    def _define_function(self, encode: Encode) -> Definition:
        def is_input(plan: Plan) -> bool:
            return plan is not self and plan.is_read_as_blocks

        def operands(plan: Plan) -> Sequence[Plan]:
            return () if is_input(plan) else plan._operands()

        inputs: list[Plan] = []
        computes: dict[Plan, Compute] = {}
        for plan in post_order(self, operands):
            if is_input(plan):
                computes[plan] = partial(programs.stored, len(inputs), plan.stored().decode)
                inputs.append(plan)
            else:
                computes[plan] = plan._link([computes[operand] for operand in plan._operands()])
        aligned = set(post_order(self, lambda plan: operands(plan) if plan.keeps_partition_numbers else ()))
        fields = {
            "name": self.operation,
            "partitions": self.partitions,
            "python_version": task.PYTHON_VERSION,
            "cached_inputs": [index for index, plan in enumerate(inputs) if plan.is_kept and plan in aligned],
        }
        program = blocks.dump_anywhere(Program(computes[self], encode, self.site.allowance))
        return Definition("DefineFunction", fields, [program], [plan.stored().node for plan in inputs])


class Source(Plan):
    """Blocks that the engine has or makes by itself."""

    is_read_as_blocks = True

    def __init__(self, site: Site, kind: str, operation: str, describe: Callable[[], Definition], decode: Decode):
        super().__init__(site, operation)
        self.kind = kind
        self._stored = Stored(Node(site.connection, describe), decode)

    def _count_partitions(self) -> int:
        return self.stored().node.partitions


class Shuffled(Source):
    def __init__(self, routed: Plan, partitions: int, decode: Decode = iter) -> None:
        """The elements of `routed` are blocks with their targets. By default, its own are those blocks."""
        fields = {"name": routed.operation, "partitions": partitions}
        definition = Definition("DefineShuffle", fields, inputs=[routed.function()])
        super().__init__(routed.site, "ShuffledRDD", routed.operation, lambda: definition, decode)
        self.parents, self._partitions = [routed], partitions


class Empty(Plan):
    kind = "ParallelCollectionRDD"

    def _link(self, operands: list[Compute]) -> Compute:
        return programs.nothing


class Narrow(Plan):
    def __init__(self, parent: Plan, operation: str, step: Step) -> None:
        super().__init__(parent.site, operation, [parent])
        self._step = step
        self._frozen: tuple[Plan, bytes] | None = None  # Where the run of steps that ends here starts, and its pickle.

    def freeze(self) -> None:
        if self._frozen is not None or not self.parents:
            return
        steps, start = [self._step], self.parents[0]
        while isinstance(start, Narrow) and not start.is_kept:
            steps.append(start._step)
            start = start.parents[0]
        self._frozen = start, pickle_functions(steps[::-1])

    def forget_parents(self) -> None:
        super().forget_parents()
        self._frozen = None

    def _operands(self) -> Sequence[Plan]:
        assert self._frozen is not None
        return [self._frozen[0]]

    def _link(self, operands: list[Compute]) -> Compute:
        assert self._frozen is not None
        return partial(programs.narrow, self._frozen[1], operands[0])


class _OfFrozenParents(Plan):
    def __init__(self, operation: str, parents: Sequence[Plan]) -> None:
        if any(parent.site is not parents[0].site for parent in parents):
            raise ValueError(f"{operation} cannot take RDDs of different SparkContexts.")
        for parent in parents:
            parent.freeze()
        super().__init__(parents[0].site, operation, parents)


class Zipped(_OfFrozenParents):
    kind = "ZippedPartitionsRDD"

    def __init__(self, operation: str, parents: Sequence[Plan], combine: Callable[..., Iterable[Any]]) -> None:
        """`combine` takes the same partition of each parent. It holds none of the user's code."""
        super().__init__(operation, parents)
        self._combine = combine

    def _link(self, operands: list[Compute]) -> Compute:
        return partial(programs.zipped, self._combine, operands)


class Union(_OfFrozenParents):
    kind = "UnionRDD"
    keeps_partition_numbers = False

    def __init__(self, parents: Sequence[Plan]) -> None:
        """A union that is built up in a loop stays flat."""
        nested = (plan.parents if isinstance(plan, Union) and not plan.is_kept else [plan] for plan in parents)
        super().__init__("union", list(itertools.chain.from_iterable(nested)))

    def _count_partitions(self) -> int:
        return sum(parent.partitions for parent in self.parents)

    def _link(self, operands: list[Compute]) -> Compute:
        starts = itertools.accumulate((parent.partitions for parent in self.parents), initial=0)
        return partial(programs.union, list(starts), operands)


class Coalesced(_OfFrozenParents):
    kind = "CoalescedRDD"
    keeps_partition_numbers = False

    def __init__(self, parent: Plan, most: int) -> None:
        super().__init__("coalesce", [parent])
        self._most = most

    def _count_partitions(self) -> int:
        return min(self._most, self.parents[0].partitions)

    def _link(self, operands: list[Compute]) -> Compute:
        return partial(programs.coalesced, self.partitions, self.parents[0].partitions, operands[0])


class Cartesian(_OfFrozenParents):
    kind = "CartesianRDD"
    keeps_partition_numbers = False

    def _count_partitions(self) -> int:
        return self.parents[0].partitions * self.parents[1].partitions

    def _link(self, operands: list[Compute]) -> Compute:
        return partial(programs.cartesian, self.parents[1].partitions, operands[0], operands[1])


def pickle_functions(value: Any) -> bytes:
    try:
        return blocks.dump_anywhere(value)
    except Exception as error:
        raise pickle.PicklingError(
            f"Could not serialize a function for the workers: {type(error).__name__}: {error}\nAll that the function "
            "uses from outside itself is pickled with it. Make a lock, file or connection inside the function instead."
        ) from error


def describe_lineage(root: Plan) -> str:
    """A line for each plan, but one for a run of fused steps. What lies behind a shuffle is indented."""
    lines = []
    stack = [(root, "", "", True)]
    while stack:
        plan, lead, indent, starts_stage = stack.pop()
        notes = [str(plan.level)] if plan.level is not NOT_STORED else []
        notes += ["checkpointed"] if plan.checkpoint and plan.checkpoint.is_done else []
        lines.append(f"{lead}({plan.partitions}) " if starts_stage else f"{indent} |  ")
        lines[-1] += f"{plan} [{', '.join(notes)}]"
        while isinstance(plan, Narrow) and plan.parents and _is_plain_step(plan.parents[0]):
            plan = plan.parents[0]
        for parent in reversed(plan.parents):
            behind = isinstance(plan, Shuffled)
            stack.append((parent, f"{indent} +-", f"{indent}   " if behind else indent, behind))
    return "\n".join(lines)


def _is_plain_step(plan: Plan) -> bool:
    return isinstance(plan, Narrow) and not plan.is_kept and not plan.name
