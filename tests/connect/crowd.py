"""32 client processes at once. Half check their answers; half are killed in the middle of a query."""

import multiprocessing
import signal
import sys

from tests.connect.wire import ENDLESS_SQL, Wire, first_column


def finish(url: str, number: int) -> None:
    wire = Wire(url)
    wire.configure("client.number", str(number))
    for _ in range(3):
        request = wire.request(f"SELECT count(*) FROM range({number}00000) GROUP BY id % {number}")
        assert first_column(wire.stub.ExecutePlan(request)) == [100000] * number


def die(url: str, number: int) -> None:
    wire = Wire(url)
    wire.configure("spark.connect.progress.reportInterval", "1ms")
    stream = wire.stub.ExecutePlan(
        wire.request(ENDLESS_SQL if number % 4 == 0 else "SELECT * FROM range(1000000000000)")
    )
    next(stream)
    signal.raise_signal(signal.SIGKILL)


if __name__ == "__main__":
    fork = multiprocessing.get_context("fork")
    clients = [fork.Process(target=job, args=(sys.argv[1], n)) for n in range(1, 17) for job in (finish, die)]
    for client in clients:
        client.start()
    for client in clients:
        client.join()
    assert [client.exitcode for client in clients] == [0, -signal.SIGKILL] * 16
