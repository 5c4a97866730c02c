"""Runs one task after another. Nothing heavy is imported outside a task, so that a missing package is reported."""

import json
import os
import sys
import traceback
from pathlib import Path
from typing import Any

from firesteel.task import PYTHON_VERSION
from firesteel.worker import shared
from firesteel.worker.channel import Channel, Kind

_OWN_FOLDER = str(Path(__file__).parent)
_rdd_program = b""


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
    partition, description_text, *rest = parts
    description = json.loads(description_text)
    run = _run_rdd_task if description["kind"] == "rdd" else _run_frame_task
    run(channel, description, int(partition), rest)
    return shared.take_accumulator_updates()


def _run_frame_task(channel: Channel, description: dict[str, Any], partition: int, parts: list[bytearray]) -> None:
    for call in description["calls"]:
        _check_version(f"The function {call['name']}", call["python_version"])
    os.environ.update(description["variables"])
    shared.begin_task(description, partition)

    from firesteel.worker import tasks
    from firesteel.worker.job import Job

    result_types, *pickles = parts
    tasks.run(Job.load(description, result_types, pickles), channel)


def _run_rdd_task(channel: Channel, description: dict[str, Any], partition: int, parts: list[bytearray]) -> None:
    """The engine leaves the program out if it is that of the last task."""
    global _rdd_program
    _rdd_program = bytes(parts[0]) or _rdd_program
    _check_version("The RDD", description["python_version"])
    shared.begin_task(description, partition)

    from firesteel.worker import rdd_task

    rdd_task.run(_rdd_program, description["split"], channel)


def _check_version(what: str, version: str) -> None:
    if version != PYTHON_VERSION:
        raise RuntimeError(
            f"[PYTHON_VERSION_MISMATCH] {what} comes from Python {version}, but the worker, {sys.executable}, is "
            f"Python {PYTHON_VERSION}. Name an interpreter of the same version in spark.pyspark.python or "
            "PYSPARK_PYTHON."
        )


def _describe(error: BaseException) -> str:
    """The traceback, without the worker's own frames."""
    report = traceback.TracebackException.from_exception(error)
    part: traceback.TracebackException | None = report
    while part is not None:
        part.stack[:] = [frame for frame in part.stack if not frame.filename.startswith(_OWN_FOLDER)]
        part = part.__cause__ or part.__context__
    return "".join(report.format())
