"""Inputs of ten times the memory budget, and the scratch files that they go to."""

import contextlib
import os
import signal
import stat
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from pyspark.errors import PySparkException

from tests.conftest import Server

BUDGET_MEGABYTES = 20
ROWS = 2_000_000
# Each row has 8 bytes of `id`, and 16 that point to the 80 of `text`.
LARGE = f"(SELECT id, repeat(lpad(string(id * 7 % {ROWS}), 8, '0'), 10) AS text FROM range({ROWS}))"
SUM_OF_IDS = ROWS * (ROWS - 1) // 2
ENDLESS_SORT = "SELECT xxhash64(id) FROM range(1000000000000) ORDER BY 1"


def command(sql: str, scratch: Path) -> list[str]:
    flags = ["--master", "local[2]", "--memory", f"{BUDGET_MEGABYTES}m", "--conf", f"spark.local.dir={scratch}"]
    return ["firesteel", "sql", *flags, "--format", "csv", "-e", sql]


def open_files(pid: int, folder: Path) -> list[os.stat_result]:
    """Those in `folder` that have been written to."""
    found = []
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            if descriptor.readlink().parent == folder and (status := descriptor.stat()).st_size > 0:
                found.append(status)
    return found


def wait_for_files(pid: int, folder: Path, *, to_exist: bool) -> list[os.stat_result]:
    deadline = time.monotonic() + 60
    while bool(files := open_files(pid, folder)) != to_exist:
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return files


@pytest.mark.parametrize(
    "sql",
    [
        f"SELECT sum(id) FROM (SELECT *, row_number() OVER (ORDER BY text) n FROM {LARGE}) WHERE n - 1 = left(text, 8)",
        f"SELECT sum(id) FROM (SELECT sum(id) AS id, count(*) AS n FROM {LARGE} GROUP BY text) WHERE n = 1",
        f"SELECT sum(a.id) FROM {LARGE} a JOIN {LARGE} b USING (text) WHERE a.id <= b.id",
    ],
    ids=["sort", "group", "join"],
)
def test_ten_times_the_budget(sql: str, tmp_path: Path) -> None:
    result = subprocess.run(command(sql, tmp_path), capture_output=True, text=True)
    assert (result.stderr, result.stdout.split()[-1:]) == ("", [str(SUM_OF_IDS)])
    assert not any(tmp_path.iterdir())


def test_files_are_private_and_do_not_outlive_a_crash(tmp_path: Path) -> None:
    with subprocess.Popen(command(ENDLESS_SORT, tmp_path)) as process:
        try:
            files = wait_for_files(process.pid, tmp_path, to_exist=True)
        finally:
            process.send_signal(signal.SIGKILL)
    assert [(stat.S_IMODE(file.st_mode), file.st_nlink) for file in files] == [(0o600, 0)]
    assert not any(tmp_path.iterdir())


def test_a_server_closes_its_files_however_a_query_ends(start_server: Callable[..., Server]) -> None:
    server = start_server("--memory", f"{BUDGET_MEGABYTES}m", "--master", "local[2]")
    spark = server.connect()
    pid, scratch = server.process.pid, server.temporary_folder

    assert spark.sql(f"SELECT count(DISTINCT text) FROM {LARGE}").collect()[0][0] == ROWS
    wait_for_files(pid, scratch, to_exist=False)

    with pytest.raises(PySparkException, match="DIVIDE_BY_ZERO"):
        spark.sql(f"SELECT text, 1 / (id - {ROWS - 1}) AS x FROM {LARGE} ORDER BY x").collect()
    wait_for_files(pid, scratch, to_exist=False)

    with ThreadPoolExecutor() as background:
        endless = background.submit(lambda: spark.sql(ENDLESS_SORT).collect())
        try:
            wait_for_files(pid, scratch, to_exist=True)
        finally:
            spark.interruptAll()
        assert "OPERATION_CANCELED" in str(endless.exception())
    wait_for_files(pid, scratch, to_exist=False)
    spark.stop()


def test_a_full_disk_is_named_with_the_remedy(tmp_path: Path, small_disk: list[str]) -> None:
    result = subprocess.run([*small_disk, *command(ENDLESS_SORT, tmp_path)], capture_output=True, text=True)
    assert result.returncode == 1
    for part in ("SCRATCH_FILE_FAILED", str(tmp_path), "No space left", "spark.local.dir"):
        assert part in result.stderr
