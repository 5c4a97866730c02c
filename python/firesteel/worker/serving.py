"""Runs one task after another. Nothing heavy is imported outside a task, so that a missing package is reported."""

import json
import os
import sys
import traceback
from pathlib import Path
from typing import Any

from firesteel.worker import shared
from firesteel.worker.channel import Channel, Kind

_OWN_FOLDER = str(Path(__file__).parent)


def serve(descriptor: int) -> None:
    channel = Channel(descriptor)
    while True:
        kind, parts = channel.receive()
        if kind != Kind.START:
            continue  # A STOP that crossed with the end of its task.
        try:
            updates = _run_task(channel, parts)
        except (Exception, SystemExit) as error:
            channel.send(Kind.ERROR, _describe(error).encode(errors="backslashreplace"))
        else:
            channel.send(Kind.DONE, updates)


def _run_task(channel: Channel, parts: list[bytearray]) -> bytes:
    partition, description_text, result_types, *pickles = parts
    description = json.loads(description_text)
    for call in description["calls"]:
        _check_version(call)
    os.environ.update(description["variables"])
    shared.begin_task(Path(description["folder"]), int(partition))

    from firesteel.worker import tasks
    from firesteel.worker.job import Job

    tasks.run(Job.load(description, result_types, pickles), channel)
    return shared.take_accumulator_updates()


def _check_version(call: dict[str, Any]) -> None:
    own = f"{sys.version_info.major}.{sys.version_info.minor}"
    if call["python_version"] != own:
        raise RuntimeError(
            f"[PYTHON_VERSION_MISMATCH] The function {call['name']} comes from Python {call['python_version']}, but "
            f"the worker, {sys.executable}, is Python {own}. Name an interpreter of the same version in "
            "spark.pyspark.python or PYSPARK_PYTHON."
        )


def _describe(error: BaseException) -> str:
    """The traceback, without the worker's own frames."""
    report = traceback.TracebackException.from_exception(error)
    part: traceback.TracebackException | None = report
    while part is not None:
        part.stack[:] = [frame for frame in part.stack if not frame.filename.startswith(_OWN_FOLDER)]
        part = part.__cause__ or part.__context__
    return "".join(report.format())
