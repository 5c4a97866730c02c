"""Random queries: every operator over every other, with no result that depends on the order of rows."""

import itertools
from dataclasses import dataclass
from random import Random

from tools.random_queries.expressions import Expressions
from tools.random_queries.tables import KINDS, ROW_COUNTS, Column, Relation, random_table

JOIN_TYPES = ["INNER", "INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI", "CROSS"]
SET_OPERATORS = ["UNION", "UNION ALL", "EXCEPT", "EXCEPT ALL", "INTERSECT", "INTERSECT ALL"]
DIRECTIONS = ["", " DESC", " NULLS LAST", " DESC NULLS FIRST"]
GROUPINGS = ["{}", "{}", "{}", "ROLLUP({})", "CUBE({})", "GROUPING SETS (({}), ())"]
ROW_FRAMES = ["UNBOUNDED PRECEDING AND CURRENT ROW", "1 PRECEDING AND 1 FOLLOWING", "1 FOLLOWING AND 3 FOLLOWING"]
RANGE_FRAMES = ["2 PRECEDING AND CURRENT ROW", "CURRENT ROW AND UNBOUNDED FOLLOWING", "3 PRECEDING AND 1 PRECEDING"]


@dataclass
class Source:
    """What follows FROM, and the columns that it gives."""

    sql: str
    columns: list[Column]


class QueryMaker:
    """Each method that makes a query takes the kinds of its columns, and names them c0, c1 and so on."""

    def __init__(self, random: Random, tables: list[Relation], *, ansi: bool) -> None:
        self.random = random
        self.tables = list(tables)
        self.ansi = ansi
        self.numbers = itertools.count()

    def statement(self) -> str:
        if self.chance(0.25):
            # Without aliases, the generated names are compared too.
            source = self.table()
            expressions = self.over(source.columns)
            items = (expressions.scalar(self.random.choice(KINDS), depth=3) for _ in range(3))
            return f"SELECT {', '.join(items)} FROM {source.sql}"
        prefix = ""
        if self.chance(0.12):
            common = self.derived(depth=0)
            prefix = f"WITH common AS {common.sql} "
            self.tables += [Relation("common", common.columns)] * len(self.tables)
        return prefix + self.query(self.kinds(), depth=self.random.choice([0, 0, 1, 1, 2]))

    def query(self, kinds: list[str], depth: int) -> str:
        forms = [self.projection, self.aggregation, self.windows, self.set_operation, self.top_rows]
        (form,) = self.random.choices(forms, weights=[10, 6, 3, 2, 2])
        return form(kinds, depth)

    def projection(self, kinds: list[str], depth: int) -> str:
        source = self.source(depth)
        items = [
            self.scalar_subquery(kind, source.columns) if self.chance(0.05) else self.over(source.columns).scalar(kind)
            for kind in kinds
        ]
        distinct = "DISTINCT " if self.chance(0.15) else ""
        return f"SELECT {distinct}{named(items)} FROM {source.sql}{self.where(source.columns)}"

    def aggregation(self, kinds: list[str], depth: int) -> str:
        source = self.source(depth)
        rows = self.over(source.columns)
        keys = self.some_of(source.columns, least=0, most=2)
        items = [
            self.over(keys).scalar(kind, depth=1) if keys and self.chance(0.4) else rows.aggregate(kind)
            for kind in kinds
        ]
        sql = f"SELECT {named(items)} FROM {source.sql}{self.where(source.columns)}"
        if keys:
            sql += " GROUP BY " + self.random.choice(GROUPINGS).format(", ".join(key.sql for key in keys))
        if self.chance(0.2):
            sql += f" HAVING count(*) {self.random.choice(['> 1', '< 3', '= 0'])}"
        return sql

    def windows(self, kinds: list[str], depth: int) -> str:
        source = self.source(depth)
        partition = ", ".join(column.sql for column in self.some_of(source.columns, least=0, most=2))
        partition = f"PARTITION BY {partition} " if partition else ""
        # Rows that tie on every column are alike, so it does not matter which of them comes first.
        total_order = partition + self.order_by(self.random.sample(source.columns, len(source.columns)))
        items = [self.window_call(kind, source.columns, partition, total_order) for kind in kinds]
        return f"SELECT {named(items)} FROM {source.sql}{self.where(source.columns)}"

    def window_call(self, kind: str, columns: list[Column], partition: str, total_order: str) -> str:
        rows = self.over(columns)
        aggregate = rows.aggregate(kind, for_window=True)
        order_with_ties = partition + self.order_by(self.some_of(columns, least=1, most=2))
        calls = [
            rows.leaf(kind),
            f"{aggregate} OVER ({partition})",
            f"{aggregate} OVER ({order_with_ties})",
            f"{aggregate} OVER ({total_order} ROWS BETWEEN {self.random.choice(ROW_FRAMES)})",
            f"{self.random.choice(['lag', 'lead'])}({rows.leaf(kind)}, 2) OVER ({total_order})",
            f"last({rows.leaf(kind)}) IGNORE NULLS OVER ({total_order})",
        ]
        if numbers := [column for column in columns if column.kind == "int"]:
            order = self.order_by([self.random.choice(numbers)])
            calls.append(f"{aggregate} OVER ({partition}{order} RANGE BETWEEN {self.random.choice(RANGE_FRAMES)})")
        if kind == "int":
            calls += [f"{call} OVER ({order_with_ties})" for call in ("rank()", "dense_rank()")]
            calls += [f"{call} OVER ({total_order})" for call in ("row_number()", "ntile(3)")]
        return self.random.choice(calls)

    def set_operation(self, kinds: list[str], depth: int) -> str:
        left, right = (self.projection(kinds, max(depth - 1, 0)) for _ in range(2))
        return f"({left}) {self.random.choice(SET_OPERATORS)} ({right})"

    def top_rows(self, kinds: list[str], depth: int) -> str:
        order = self.order_by(self.random.sample(output_columns(kinds), len(kinds)))
        offset = " OFFSET 1" if self.chance(0.3) else ""
        return f"{self.projection(kinds, depth)} {order} LIMIT {self.random.choice([0, 1, 2, 3, 5, 5])}{offset}"

    def source(self, depth: int) -> Source:
        source = self.relation(depth)
        for _ in range(self.random.choice([0, 0, 0, 0, 1, 1, 1, 2, 3])):
            source = self.lateral_join(source) if self.chance(0.08) else self.join(source, self.relation(depth - 1))
        if self.chance(0.06):
            alias = self.alias()
            view = (
                f"LATERAL VIEW {self.random.choice(['', 'OUTER '])}explode({self.over(source.columns).scalar('ints')})"
            )
            return Source(f"{source.sql} {view} {alias} AS item", [*source.columns, Column(f"{alias}.item", "int")])
        return source

    def join(self, left: Source, right: Source) -> Source:
        join_type = self.random.choice(JOIN_TYPES)
        condition = "" if join_type == "CROSS" else f" ON {self.link(left.columns, right.columns)}"
        columns = left.columns if join_type in ("LEFT SEMI", "LEFT ANTI") else left.columns + right.columns
        return Source(f"{left.sql} {join_type} JOIN {right.sql}{condition}", columns)

    def lateral_join(self, left: Source) -> Source:
        rows = self.correlated_rows(left.columns)
        kind = self.random.choice(KINDS)
        item = self.over(rows.columns).aggregate(kind) if self.chance(0.5) else self.over(rows.columns).scalar(kind)
        right = self.aliased(Relation(f"(SELECT {named([item])} FROM {rows.sql})", output_columns([kind])))
        join_type = self.random.choice(["INNER", "LEFT"])
        return Source(f"{left.sql} {join_type} JOIN LATERAL {right.sql}", left.columns + right.columns)

    def link(self, left: list[Column], right: list[Column]) -> str:
        """A condition that relates two sets of columns, mostly by a key."""
        pairs = [(one, other) for one in left for other in right if one.kind == other.kind]
        conditions = [
            f"{one.sql} {self.random.choice(['=', '=', '=', '=', '<=>', '<', '<>'])} {other.sql}"
            for one, other in self.some_of(pairs, least=1, most=self.random.choice([1, 1, 2]))
        ]
        if not conditions or self.chance(0.25):
            conditions.append(self.over(self.random.choice([left, right, left + right])).scalar("bool", depth=1))
        return self.random.choice([" AND ", " AND ", " AND ", " OR "]).join(conditions)

    def where(self, columns: list[Column]) -> str:
        if self.chance(0.5):
            return ""
        condition = self.over(columns).scalar("bool")
        if self.chance(0.3):
            search = self.subquery_condition(columns)
            condition = self.random.choice([search, search, f"{condition} AND {search}", f"{condition} OR {search}"])
        return f" WHERE {condition}"

    def subquery_condition(self, outer: list[Column]) -> str:
        value = self.random.choice(outer)
        negation = self.random.choice(["", "NOT "])
        match self.random.choice(["exists", "in", "correlated in", "comparison"]):
            case "exists":
                return f"{negation}EXISTS (SELECT 1 FROM {self.correlated_rows(outer).sql})"
            case "in":
                return f"{value.sql} {negation}IN ({self.query([value.kind], depth=0)})"
            case "correlated in":
                rows = self.correlated_rows(outer)
                item = self.over(rows.columns).scalar(value.kind, depth=1)
                return f"{value.sql} {negation}IN (SELECT {item} FROM {rows.sql})"
            case _:
                return f"{value.sql} <= {self.scalar_subquery(value.kind, outer)}"

    def scalar_subquery(self, kind: str, outer: list[Column]) -> str:
        rows = self.correlated_rows(outer) if self.chance(0.7) else self.table()
        return f"(SELECT {self.over(rows.columns).aggregate(kind)} FROM {rows.sql})"

    def correlated_rows(self, outer: list[Column]) -> Source:
        table = self.table()
        return Source(f"{table.sql} WHERE {self.link(outer, table.columns)}", table.columns)

    def relation(self, depth: int) -> Source:
        return self.aliased(self.derived(depth - 1)) if depth > 0 else self.table()

    def table(self) -> Source:
        return self.aliased(self.random.choice(self.tables))

    def derived(self, depth: int) -> Relation:
        kinds = ["int", *self.kinds()]
        return Relation(f"({self.query(kinds, depth)})", output_columns(kinds))

    def aliased(self, relation: Relation) -> Source:
        alias = self.alias()
        columns = [Column(f"{alias}.{column.sql}", column.kind) for column in relation.columns]
        return Source(f"{relation.sql} {alias}", columns)

    def order_by(self, columns: list[Column]) -> str:
        return "ORDER BY " + ", ".join(column.sql + self.random.choice(DIRECTIONS) for column in columns)

    def alias(self) -> str:
        return f"r{next(self.numbers)}"

    def kinds(self) -> list[str]:
        return self.random.choices(KINDS, k=self.random.randint(1, 3))

    def over(self, columns: list[Column]) -> Expressions:
        return Expressions(self.random, self.ansi, columns)

    def some_of[T](self, items: list[T], *, least: int, most: int) -> list[T]:
        return self.random.sample(items, min(len(items), self.random.randint(least, most)))

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability


def named(items: list[str]) -> str:
    return ", ".join(f"{item} AS c{index}" for index, item in enumerate(items))


def output_columns(kinds: list[str]) -> list[Column]:
    return [Column(f"c{index}", kind) for index, kind in enumerate(kinds)]


@dataclass
class Script:
    """Statements that set a session up, and queries to run in it."""

    set_up: list[str]
    queries: list[str]


def random_script(seed: int, query_count: int) -> Script:
    """Odd seeds turn ANSI mode off. Each query draws from its own stream, so one does not change the next."""
    random = Random(seed)
    ansi = seed % 2 == 0
    made = [random_table(random, f"t{index}", rows) for index, rows in enumerate(ROW_COUNTS)]
    tables = [table for table, _ in made]
    return Script(
        set_up=[f"SET spark.sql.ansi.enabled = {str(ansi).lower()}", *(statement for _, statement in made)],
        queries=[QueryMaker(Random(f"{seed}/{index}"), tables, ansi=ansi).statement() for index in range(query_count)],
    )
