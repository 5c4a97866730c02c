"""Which DataFrames a DataFrame was made from.

In classic PySpark a column keeps its identity through the steps that leave it alone, so df.select(df.filter(...).a)
works. The engine finds a column only in the DataFrames that a plan was made from, so we name it by one of those.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pyspark.sql.connect import plan, proto
from pyspark.sql.connect.expressions import ColumnAlias, ColumnReference, UnresolvedStar

_LEAVING_COLUMNS_ALONE = (
    plan.CollectMetrics,
    plan.Deduplicate,
    plan.Drop,
    plan.Filter,
    plan.Hint,
    plan.Limit,
    plan.NADrop,
    plan.Offset,
    plan.Repartition,
    plan.RepartitionByExpression,
    plan.Sample,
    plan.Sort,
    plan.SubqueryAlias,
)


class Lineage:
    """Holds no plan, so that the engine can still release the earlier DataFrames."""

    def __init__(self, step: plan.LogicalPlan) -> None:
        self.frame_id = step._plan_id
        self.inputs: list[Lineage] = [value.lineage for value in vars(step).values() if _has_lineage(value)]
        self.is_join = isinstance(step, plan.Join) and _has_lineage(step.left)
        self.passes_on = _passes_on(step) if self.inputs else lambda _name: False

    def frame_ids(self) -> set[int]:
        found, waiting = set(), [self]
        while waiting:
            if (frame := waiting.pop()).frame_id not in found:
                found.add(frame.frame_id)
                waiting += frame.inputs
        return found

    def left_sides(self) -> list["Lineage"]:
        """Of the joins that it was made by, the earliest first."""
        sides, frame = [], self
        while frame.inputs:
            sides += frame.inputs[:1] if frame.is_join else []
            frame = frame.inputs[0]
        return sides[::-1]


def _has_lineage(value: object) -> bool:
    return isinstance(value, plan.LogicalPlan) and hasattr(value, "lineage")


def _passes_on(step: Any) -> Callable[[str], bool]:
    """Tells whether the step's column of a name, in lower case, is its input's column of that name."""
    if isinstance(step, plan.Project):
        terms: list[Any] = [column._expr for column in step._columns]
        assert step._child is not None
        own = [term for term in terms if getattr(term, "_plan_id", None) in (None, step._child._plan_id)]
        if any(isinstance(term, UnresolvedStar) and term._unparsed_target is None for term in own):
            made = {part.lower() for term in terms for part in getattr(term, "_alias", [])}
            are_all_named = sum(not isinstance(term, ColumnAlias) for term in terms) == 1
            return lambda name: are_all_named and name not in made
        return {term.name().lower() for term in own if isinstance(term, ColumnReference)}.__contains__
    if isinstance(step, plan.Aggregate) and step._group_type == "groupby":
        keys: list[Any] = [column._expr for column in step._grouping_cols]
        return {key.name().lower() for key in keys if isinstance(key, ColumnReference)}.__contains__
    if isinstance(step, plan.WithColumns):
        changed = {name.lower() for name in step._columnNames}
    elif isinstance(step, plan.WithColumnsRenamed):
        changed = {name.lower() for name in step._colsMap.values()}
    elif isinstance(step, _LEAVING_COLUMNS_ALONE):
        changed = set()
    else:
        return lambda _name: False
    return lambda name: name not in changed


class _ThreadState(threading.local):
    candidates: Sequence[set[int]] = ()
    """Sets of frame ids. A column is named by the first set that has a frame which it has come from."""


_state = _ThreadState()


@contextmanager
def seen_from(step: plan.LogicalPlan) -> Iterator[None]:
    """Meanwhile, columns are named by the DataFrames that `step` was made from, if they have come from one."""
    lineage = Lineage(step)
    # A column that both sides of a join have from one DataFrame is the left side's to drop().
    preferred = lineage.left_sides() if isinstance(step, plan.Drop) else []
    _state.candidates = [frame.frame_ids() for frame in (*preferred, lineage)]
    try:
        yield
    finally:
        _state.candidates = ()


class FrameColumn(ColumnReference):
    def __init__(self, name: str, lineage: Lineage) -> None:
        super().__init__(name, lineage.frame_id)
        self._lineage = lineage

    def to_plan(self, session: Any) -> proto.Expression:
        message = super().to_plan(session)
        name = self.name().lower()
        for known in _state.candidates if "." not in name and "`" not in name else ():
            frame = self._lineage
            while frame.frame_id not in known and frame.passes_on(name):
                frame = frame.inputs[0]
            if frame.frame_id in known:
                message.unresolved_attribute.plan_id = frame.frame_id
                break
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        """A function may capture a column by accident, and a lineage can be too deep to pickle."""
        return ColumnReference, (self.name(), self._plan_id)
