"""Reattaching, releasing, interrupting and abandoning a running query."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyspark.errors import PySparkException
from pyspark.sql.connect import proto

from tests.connect.wire import ENDLESS_SQL, Wire, first_column, is_idle, refusal, resident_megabytes, wait_until


@pytest.fixture
def wire(server) -> Wire:
    return Wire(server.url)


def release(wire: Wire, request: proto.ExecutePlanRequest, **what: object) -> None:
    wire.stub.ReleaseExecute(
        proto.ReleaseExecuteRequest(session_id=wire.session_id, operation_id=request.operation_id, **what)
    )


def test_a_client_that_loses_its_stream_misses_no_row(wire) -> None:
    request = wire.request("SELECT id FROM range(4000000)")
    stream = wire.stub.ExecutePlan(request)
    responses = [next(stream)]
    while not responses[-1].HasField("result_complete"):
        stream.cancel()
        stream = wire.reattach(request, responses[-1].response_id)
        responses.append(next(stream))
    assert len(responses) > 10
    assert first_column(responses) == list(range(4_000_000))


def test_responses_are_kept_until_they_are_released(wire) -> None:
    request = wire.request("SELECT 7")
    responses = list(wire.stub.ExecutePlan(request))
    assert list(wire.reattach(request)) == responses
    assert "OPERATION_ALREADY_EXISTS" in refusal(lambda: list(wire.stub.ExecutePlan(request))).details()
    assert "POSITION_NOT_FOUND" in refusal(lambda: list(wire.reattach(request, "unknown"))).details()

    release(wire, request, release_until={"response_id": responses[0].response_id})
    assert list(wire.reattach(request, responses[0].response_id)) == responses[1:]
    assert "POSITION_NOT_AVAILABLE" in refusal(lambda: list(wire.reattach(request))).details()

    release(wire, request, release_all={})
    assert "OPERATION_NOT_FOUND" in refusal(lambda: list(wire.reattach(request))).details()


def test_an_error_is_repeated_to_a_client_that_comes_back(wire) -> None:
    request = wire.request("SELECT 1 / id FROM range(1)")
    assert "DIVIDE_BY_ZERO" in refusal(lambda: list(wire.stub.ExecutePlan(request))).details()
    assert "DIVIDE_BY_ZERO" in refusal(lambda: list(wire.reattach(request))).details()


def test_a_query_waits_for_a_client_that_does_not_read(server, wire) -> None:
    before = resident_megabytes(server.process.pid)
    request = wire.request("SELECT id FROM range(1000000000000)")
    stream = wire.stub.ExecutePlan(request)
    next(stream)
    wait_until(lambda: is_idle(server.process.pid))
    assert resident_megabytes(server.process.pid) - before < 150
    release(wire, request, release_all={})
    assert "OPERATION_CANCELED" in refusal(lambda: list(stream)).details()


@pytest.mark.parametrize("reattachable", [False, True])
def test_the_work_of_a_vanished_client_is_cancelled(server, wire, reattachable) -> None:
    wire.configure("spark.connect.execute.manager.detachedTimeout", "100ms")
    wire.configure("spark.connect.progress.reportInterval", "1ms")
    request = wire.request(ENDLESS_SQL, reattachable)
    stream = wire.stub.ExecutePlan(request)
    assert next(stream).HasField("execution_progress")
    stream.cancel()
    wait_until(lambda: is_idle(server.process.pid))
    if reattachable:
        assert "OPERATION_ABANDONED" in refusal(lambda: list(wire.reattach(request))).details()


def test_a_slow_reader_outlasts_its_own_deadline(wire) -> None:
    wire.configure("spark.connect.execute.manager.detachedTimeout", "1ms")
    request = wire.request("SELECT id FROM range(1000000000000)")
    stream = wire.stub.ExecutePlan(request, timeout=2)
    first = next(stream)
    time.sleep(2.5)
    assert next(wire.reattach(request, first.response_id)).arrow_batch.start_offset == first.arrow_batch.row_count
    release(wire, request, release_all={})


def test_interrupts_stop_only_what_they_name(server, spark) -> None:
    spark.conf.set("spark.connect.progress.reportInterval", "1ms")
    endless = spark.sql(ENDLESS_SQL)
    running = set()
    spark.registerProgressHandler(lambda operation_id, **_: running.add(operation_id))

    def run(tag: str) -> str | None:
        spark.addTag(tag)
        with pytest.raises(PySparkException) as raised:
            endless.collect()
        return raised.value.getCondition()

    with ThreadPoolExecutor(3) as pool:
        results = [pool.submit(run, tag) for tag in "abc"]
        wait_until(lambda: len(running) == 3)
        assert server.connect().interruptAll() == []
        assert spark.interruptTag("d") == []
        (first,) = spark.interruptTag("b")
        assert results[1].result() == "OPERATION_CANCELED"
        second, third = running - {first}
        assert spark.interruptOperation(second) == [second]
        assert spark.interruptAll() == [third]
        assert [result.result() for result in results] == ["OPERATION_CANCELED"] * 3
    assert spark.range(1).count() == 1


def test_closing_a_session_cancels_its_work(wire) -> None:
    wire.configure("spark.connect.progress.reportInterval", "1ms")
    stream = wire.stub.ExecutePlan(wire.request(ENDLESS_SQL))
    next(stream)
    wire.stub.ReleaseSession(proto.ReleaseSessionRequest(session_id=wire.session_id))
    assert "OPERATION_CANCELED" in refusal(lambda: list(stream)).details()
