"""Random expressions over given columns."""

import re
from dataclasses import dataclass
from random import Random

from tools.random_queries import templates
from tools.random_queries.tables import KINDS, LITERALS, Column, typed_null

HOLE = re.compile(r"\{(\w+)\}")


@dataclass
class Expressions:
    random: Random
    ansi: bool
    columns: list[Column]

    def kind(self) -> str:
        """Mostly one that a column has, since constants test little."""
        return self.random.choice(self.columns).kind if self.random.random() < 0.7 else self.random.choice(KINDS)

    def leaf(self, kind: str) -> str:
        columns = [column.sql for column in self.columns if column.kind == kind]
        if columns and self.random.random() < 0.8:
            return self.random.choice(columns)
        return typed_null(kind) if self.random.random() < 0.08 else self.random.choice(LITERALS[kind])

    def scalar(self, kind: str, depth: int = 2) -> str:
        if depth == 0 or self.random.random() < (0.1 if kind == "bool" else 0.35):
            return self.leaf(kind)
        choices = templates.SCALARS[kind] + ([] if self.ansi else templates.LEGACY_SCALARS.get(kind, []) * 2)
        if self.random.random() < 0.2:
            choices = templates.OF_EVERY_KIND
        sql = self.fill(self.random.choice(choices), kind, depth - 1)
        # The two zeros tie, so either could stand for both in a group or a maximum. Adding zero leaves only one.
        return f"({sql} + 0D)" if kind == "double" else sql

    def aggregate(self, kind: str, *, for_window: bool = False) -> str:
        choices = templates.AGGREGATES_OF_EVERY_KIND + templates.AGGREGATES.get(kind, [])
        if not for_window:
            choices += templates.GROUP_AGGREGATES.get(kind, [])
        return self.fill(self.random.choice(choices), kind, depth=1)

    def fill(self, template: str, kind: str, depth: int) -> str:
        kinds = {"same": kind, "any": self.kind()}
        return HOLE.sub(lambda hole: self.scalar(kinds.get(hole[1], hole[1]), depth), template)
