"""Binds names, files and functions when classic PySpark does: as each DataFrame is made.

The engine analyses a new DataFrame at once and keeps it under an id, which stands for it in later plans. So errors are
raised at the call, and a chain of n steps sends n small plans, not n growing ones.
"""

import threading
from collections.abc import Callable
from typing import Any

from pyspark.errors import AnalysisException
from pyspark.sql.connect import plan, proto
from pyspark.sql.connect.column import Column
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.expressions import Expression, PythonUDF

from firesteel.client import Client
from firesteel.connection import drain
from firesteel.lineage import FrameColumn, Lineage, seen_from

# PySpark wraps these in a DataFrame only to run them at once.
_ACTIONS = {"approx_quantile", "catalog", "corr", "cov", "html_string", "show_string", "tail"}


class _ThreadState(threading.local):
    in_action = False
    met_outer_reference = False


_state = _ThreadState()


class BoundPlan(plan.LogicalPlan):
    """Has the plan id of the plan that it replaces, by which columns such as df["a"] name their DataFrame."""

    def __init__(self, original: plan.LogicalPlan, client: Client) -> None:
        super().__init__(None)
        self._root_plan_id = original._plan_id
        self._observations = original.observations
        self._unused_frames = client.unused_frames
        self.lineage = Lineage(original)
        self.known_columns = _added_columns(original)
        """Some of its columns, by their names in lower case. Naming one of these needs no round trip."""

    def plan(self, session: Any) -> proto.Relation:
        relation = self._create_proto_relation()
        relation.cached_remote_relation.relation_id = str(self._root_plan_id)
        return relation

    @property
    def observations(self) -> dict[str, Any]:
        return self._observations

    def surely_has(self, name: str) -> bool:
        return name.isidentifier() and self.known_columns.get(name.lower()) == name

    def __del__(self) -> None:
        self._unused_frames.append(str(self._root_plan_id))


_KEPT_BY_THE_ENGINE = (BoundPlan, plan.CachedRemoteRelation)  # The second is a checkpoint.


def _added_columns(step: plan.LogicalPlan) -> dict[str, str]:
    if not isinstance(step, plan.WithColumns):
        return {}
    inherited = step._child.known_columns if isinstance(step._child, BoundPlan) else {}
    return inherited | {name.lower(): name for name in step._columnNames}


def _bind(unbound: plan.LogicalPlan, client: Client) -> plan.LogicalPlan:
    _state.met_outer_reference = False
    relation = unbound.plan(client)
    if relation.WhichOneof("rel_type") in _ACTIONS:
        return unbound
    # Dropping another DataFrame's column is no error, so there would be no second try.
    if relation.drop.columns and not _state.met_outer_reference:
        with seen_from(unbound):
            relation = unbound.plan(client)
    try:
        _pin(relation, unbound._plan_id, client)
        return BoundPlan(unbound, client)
    except AnalysisException as error:
        if _state.met_outer_reference:
            return unbound  # It is analysed with the query that it becomes a part of.
        if error.getCondition() != "CANNOT_RESOLVE_DATAFRAME_COLUMN":
            raise
    with seen_from(unbound):
        relation = unbound.plan(client)
    _pin(relation, unbound._plan_id, client)
    return BoundPlan(unbound, client)


def _pin(relation: proto.Relation, frame_id: int, client: Client) -> None:
    request = proto.Plan()
    hint = request.root.hint
    hint.name = "firesteel.bind"
    hint.input.CopyFrom(relation)
    for frame in (str(frame_id), *drain(client.unused_frames)):
        hint.parameters.add().literal.string = frame
    client._analyze("is_local", plan=request)


class _OuterReference(Expression):
    def __init__(self, column: Expression) -> None:
        super().__init__()
        self._column = column

    def to_plan(self, session: Any) -> proto.Expression:
        _state.met_outer_reference = True
        return self._column.to_plan(session)

    @property
    def children(self) -> list[Expression]:
        return [self._column]

    def __repr__(self) -> str:
        return repr(self._column)


class _PickledFunction(PythonUDF):
    def __init__(self, function: PythonUDF) -> None:
        self.__dict__.update(function.__dict__)
        self._message = function.to_plan(None)  # type: ignore[arg-type]  # The type is parsed, so no session is asked.

    def to_plan(self, session: Any) -> proto.PythonUDF:
        return self._message


def outer_reference(column: Column) -> Column:
    return Column(_OuterReference(column._expr))


def run_unbound(original: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
    """For an action. The DataFrames that it makes run at once, so binding them would only cost a round trip."""
    before, _state.in_action = _state.in_action, True
    try:
        return original(*arguments, **named)
    finally:
        _state.in_action = before


def bind_new_frame(original: Callable[..., None], frame: DataFrame, plan: plan.LogicalPlan, session: Any) -> None:
    original(frame, plan, session)
    if isinstance(session.client, Client) and not _state.in_action and not isinstance(plan, _KEPT_BY_THE_ENGINE):
        frame._plan = _bind(plan, session.client)


def column_of_frame(original: Callable[..., Any], frame: DataFrame, name: str, is_metadata_column: bool = False) -> Any:
    if is_metadata_column or not isinstance(frame._plan, BoundPlan):
        return original(frame, name, is_metadata_column)
    return Column(FrameColumn(name, frame._plan.lineage))


def column_by_item(original: Callable[..., Any], frame: DataFrame, item: Any) -> Any:
    result, bound = original(frame, item), frame._plan
    if isinstance(item, str) and item != "*" and isinstance(bound, BoundPlan) and not bound.surely_has(item):
        client = frame._session.client
        client._analyze("is_local", plan=plan.Project(bound, [result]).to_proto(client))
    return result


def column_by_attribute(original: Callable[..., Any], frame: DataFrame, name: str) -> Any:
    bound = frame.__dict__.get("_plan")
    if not isinstance(bound, BoundPlan):
        return original(frame, name)
    if bound.surely_has(name):
        return frame._col(name)
    column = original(frame, name)
    bound.known_columns[name.lower()] = name
    return column


def check_schema_text(original: Callable[..., Any], reader: Any, schema: Any) -> Any:
    session = reader._client
    if isinstance(schema, str) and isinstance(session.client, Client):
        session._parse_ddl(schema)
    return original(reader, schema)


def pickle_at_first_call(original: Callable[..., Any], function: Any, /, *arguments: Any, **named: Any) -> Any:
    call = original(function, *arguments, **named)
    if not hasattr(function, "_pickled"):
        function._pickled = _PickledFunction(call._function)
    call._function = function._pickled
    return call
