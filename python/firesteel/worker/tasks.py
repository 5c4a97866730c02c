"""Every kind of task is a generator that turns the input's batches into the output's."""

import contextlib
import threading
from collections.abc import Generator, Iterator

import pyarrow as pa

from firesteel.worker import columns, maps, table_functions
from firesteel.worker.channel import Channel, Kind, Stopped
from firesteel.worker.conversation import Conversation
from firesteel.worker.job import CallKind, Job, JobKind, Rows


def run(job: Job, channel: Channel) -> None:
    conversation = _Conversation(channel)
    try:
        with contextlib.suppress(Stopped), contextlib.closing(_start(job, conversation.inputs())) as outputs:
            for batch in outputs:
                conversation.answer(batch)
    finally:
        conversation.close()


def _start(job: Job, inputs: Iterator[Rows]) -> Generator[pa.RecordBatch, None, None]:
    if job.kind == JobKind.PROJECT:
        return columns.project(job, inputs)
    if job.kind == JobKind.WINDOW:
        return columns.window(job, inputs)
    (call,) = job.calls
    if job.kind >= JobKind.OPEN_SOURCE:
        from firesteel.worker import data_sources  # PySpark 3.5 has none.

        return data_sources.run(call, job.kind, inputs)
    if job.kind == JobKind.ANALYZE:
        return table_functions.analyze(call, inputs)
    if call.kind >= CallKind.TABLE:
        return table_functions.run(call, job.kind, inputs)
    if call.kind in (CallKind.PANDAS_MAP, CallKind.ARROW_MAP):
        return maps.map_partition(call, inputs)
    return maps.map_groups(call, inputs)


class _Conversation(Conversation):
    def inputs(self) -> Iterator[Rows]:
        while parts := self._ask_for_rows():
            stream, bounds = parts
            yield Rows(pa.ipc.open_stream(stream).read_next_batch(), memoryview(bounds).cast("I"))

    def answer(self, batch: pa.RecordBatch) -> None:
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema) as writer:
            writer.write_batch(batch)
        self._send_rows(memoryview(sink.getvalue()))

    def _ask_for_rows(self) -> list[bytearray]:
        with self._turn:
            if self._stopped:
                return []
            self._channel.send(Kind.MORE)
            kind, parts = self._channel.receive()
            if kind == Kind.STOP:
                self._stopped = True
                if threading.current_thread() is threading.main_thread():
                    raise Stopped
            return parts
