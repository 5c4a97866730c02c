import os
import shutil
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from pyspark.errors import PySparkException, PythonException
from pyspark.sql import functions as F


def evaluate(spark, function, declared="string"):
    return spark.range(0, 1, 1, 1).select(F.udf(function, declared)()).collect()[0][0]


def wait_until(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def start_stuck_query(pool, spark, folder):
    """Gives the query's future and its worker's id. The worker is in native code that never lets go of the GIL."""

    def stick():
        (folder / str(os.getpid())).touch()
        return sum(range(10**18))

    future = pool.submit(evaluate, spark, stick)
    wait_until(lambda: any(folder.iterdir()))
    return future, int(next(folder.iterdir()).name)


def test_an_exception_shows_the_users_own_traceback(spark):
    def parse():
        return int("not a number")

    with pytest.raises(PythonException) as raised:
        evaluate(spark, parse)
    message = str(raised.value)
    assert 'in parse\n    return int("not a number")' in message
    assert "ValueError: invalid literal" in message
    assert "firesteel/worker" not in message


def test_workers_are_reused_even_after_an_exception_but_never_by_another_session(spark, server):
    worker = evaluate(spark, lambda: os.getpid())
    with pytest.raises(PythonException):
        evaluate(spark, lambda: 1 / 0)
    assert evaluate(spark, lambda: os.getpid()) == worker
    other = server.connect()
    others_worker = evaluate(other, lambda: os.getpid())
    assert others_worker != worker
    other.stop()
    wait_until(lambda: not is_running(others_worker))


@pytest.mark.parametrize(
    ("die", "cause"),
    [(lambda: os._exit(7), "status 7"), (lambda: os.kill(os.getpid(), signal.SIGKILL), "signal 9")],
)
def test_a_worker_that_dies_fails_only_its_query(spark, die, cause):
    with pytest.raises(PySparkException, match=f"exited unexpectedly.*{cause}"):
        evaluate(spark, die)
    assert evaluate(spark, lambda: "alive") == "alive"


def test_sys_exit_in_a_function_shows_its_traceback(spark):
    with pytest.raises(PySparkException, match="SystemExit: no model"):
        evaluate(spark, lambda: sys.exit("no model"))


def test_cancelling_a_query_stops_its_workers(spark, tmp_path):
    with ThreadPoolExecutor() as pool:
        query, worker = start_stuck_query(pool, spark, tmp_path)
        spark.interruptAll()
        with pytest.raises(PySparkException, match="OPERATION_CANCELED"):
            query.result()
    wait_until(lambda: not is_running(worker))


def test_workers_end_with_an_engine_that_is_killed(start_server, tmp_path):
    server = start_server()
    session = server.connect()
    session.client.set_retry_policies([])
    with ThreadPoolExecutor() as pool:
        _, worker = start_stuck_query(pool, session, tmp_path)
        server.process.kill()
        server.process.communicate()
    wait_until(lambda: not is_running(worker))
    session.release_session_on_close = False
    session.stop()


def test_printing_goes_to_stderr(capfd, start_server):
    def chatter():
        print("from Python")
        os.write(1, b"from native code\n")
        return sys.stdin.read()

    session = start_server().connect()
    assert evaluate(session, chatter) == ""
    session.stop()
    assert "from Python\nfrom native code\n" in capfd.readouterr().err


def test_the_interpreter_must_exist_and_have_the_programs_version(spark, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", (3, 99, 0))
        from_the_future = F.udf(lambda: 1)()
    with pytest.raises(PythonException, match=r"PYTHON_VERSION_MISMATCH.*3\.99"):
        spark.range(1).select(from_the_future).collect()
    spark.conf.set("spark.pyspark.python", "/no/such/python")
    with pytest.raises(PySparkException, match="Cannot run '/no/such/python'"):
        evaluate(spark, lambda: 1)


def test_the_environment_of_a_worker(spark):
    spark.conf.set("spark.executorEnv.GREETING", "hello")
    assert evaluate(spark, lambda: f"{os.environ['GREETING']} {sys.flags.hash_randomization}") == "hello 0"


def test_artifacts_reach_a_worker_that_is_already_running(spark, tmp_path):
    def read_all():
        import added_module
        from pyspark import SparkFiles

        texts = [Path(SparkFiles.get(name)).read_text() for name in ("note.txt", "unpacked/note.txt")]
        return [added_module.NAME, *texts]

    evaluate(spark, lambda: 1)
    source = tmp_path / "source"
    source.mkdir()
    (source / "added_module.py").write_text("NAME = 'module'")
    (source / "note.txt").write_text("text")
    spark.addArtifacts(str(source / "added_module.py"), pyfile=True)
    spark.addArtifacts(str(source / "note.txt"), file=True)
    spark.addArtifacts(shutil.make_archive(str(tmp_path / "packed"), "gztar", source) + "#unpacked", archive=True)
    assert evaluate(spark, read_all, "array<string>") == ["module", "text", "text"]
