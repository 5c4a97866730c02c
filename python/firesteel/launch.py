"""What the command line asked for, as contexts find it."""

import contextlib
import gc
from collections.abc import Iterator
from dataclasses import dataclass, field

from firesteel.engine import Engine

MEMORY = "spark.firesteel.memory"


@dataclass
class Launch:
    settings: dict[str, str] = field(default_factory=dict)
    """The program's own settings override these."""
    owns_process: bool = False
    _waiting_engine: Engine | None = None

    @contextlib.contextmanager
    def importing(self) -> Iterator[None]:
        """Importing pandas and PySpark makes many objects and no garbage."""
        collecting = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            if self.owns_process:
                gc.freeze()  # Later collections, the one at exit too, pass over all that was imported.
            if collecting:
                gc.enable()

    def start_engine(self) -> None:
        """Ahead of the first context, so that the engine starts while PySpark is imported."""
        self._waiting_engine = Engine(self.settings.get(MEMORY))

    def take_engine(self, memory: str | None) -> Engine:
        waiting, self._waiting_engine = self._waiting_engine, None
        if waiting is not None and memory == self.settings.get(MEMORY):
            return waiting
        if waiting is not None:
            waiting.stop()
        return Engine(memory)


current = Launch()
