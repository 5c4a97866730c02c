"""A write that is killed, or fills the disk, loses no committed row and shows no partial result.

FIRESTEEL_FAULT_POINTS says how many faults each kind of write gets.
"""

import json
import os
import random
import signal
import subprocess
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from pyarrow import fs

from tests.stores.folders import StoredFolder, sql_command
from tools.minio import BUCKET, Minio

POINTS = int(os.environ.get("FIRESTEEL_FAULT_POINTS", "2"))
KINDS = ["append", "overwrite", "dynamic overwrite"]
MANAGED_KINDS = [*KINDS, "replace"]
ROWS_IN_PARTITION = 1000

type State = Counter[tuple[int, int]]  # How many rows each partition has from each write.


@dataclass
class Table:
    """A partitioned table, and the rows that it should have."""

    home: Path
    location: StoredFolder | None
    partitions: int
    flags: list[str] = field(default_factory=list)
    prefix: list[str] = field(default_factory=list)
    state: State = field(default_factory=Counter)
    writes: int = 0

    def __post_init__(self) -> None:
        self.flags = [*self.flags, f"--conf=spark.sql.warehouse.dir={self.home}/warehouse"]
        place = f"LOCATION '{self.location.url}'" if self.location else ""
        self.run(f"CREATE TABLE t (id BIGINT, write INT, p BIGINT) USING parquet PARTITIONED BY (p) {place}")
        self.write("append", random.Random(0))

    def command(self, sql: str) -> list[str]:
        return [*self.prefix, *sql_command(sql, *self.flags)]

    def run(self, sql: str) -> str:
        return subprocess.check_output(self.command(sql), text=True, timeout=120)

    def plan(self, kind: str, chance: random.Random) -> tuple[str, State]:
        """A statement, and the state after it."""
        self.writes += 1
        first = chance.randrange(self.partitions // 2)
        written = range(first, first + self.partitions)
        bounds = f"{written.start * ROWS_IN_PARTITION}, {written.stop * ROWS_IN_PARTITION}"
        rows = (
            f"SELECT xxhash64(id) AS id, {self.writes} AS write, id DIV {ROWS_IN_PARTITION} AS p FROM range({bounds})"
        )
        start, kept = {
            "append": ("INSERT INTO t", self.state),
            "overwrite": ("INSERT OVERWRITE t", {}),
            "dynamic overwrite": (
                "SET spark.sql.sources.partitionOverwriteMode=dynamic; INSERT OVERWRITE t",
                {key: count for key, count in self.state.items() if key[0] not in written},
            ),
            "replace": ("CREATE OR REPLACE TABLE t USING parquet PARTITIONED BY (p) AS", {}),
        }[kind]
        return f"{start} {rows}", Counter(kept) + Counter({(p, self.writes): ROWS_IN_PARTITION for p in written})

    def write(self, kind: str, chance: random.Random) -> float:
        """How many seconds it took."""
        sql, self.state = self.plan(kind, chance)
        start = time.monotonic()
        self.run(sql)
        return time.monotonic() - start

    def read(self, source: str) -> State:
        lines = self.run(f"SELECT p, write, count(DISTINCT id), count(*) FROM {source} GROUP BY ALL").splitlines()
        rows = [[int(cell) for cell in line.split(",")] for line in lines[1:]]
        assert all(distinct == count for _, _, distinct, count in rows)
        return Counter({(p, write): count for p, write, _, count in rows})

    def settle(self, after: State, status: int) -> None:
        """The table must be as it was or as the write would leave it, also when one partition is read first."""
        last = self.partitions - 1
        folder = self.location and f"(SELECT *, {last} AS p FROM parquet.`{self.location.url}/p={last}`)"
        partition = self.read(folder) if folder else None
        found = self.read("t")
        assert found == after or (status != 0 and found == self.state)
        assert partition is None or partition == Counter({key: n for key, n in found.items() if key[0] == last})
        self.state = found


def kill_writes(table: Table, kind: str, watched: Path, signs_of_commit: list[str]) -> None:
    """A commit is short, so every second kill waits for a sign of it."""
    chance = random.Random(kind)
    seconds = table.write(kind, chance)
    for point in range(POINTS):
        sql, after = table.plan(kind, chance)
        process = subprocess.Popen(table.command(sql), stdout=subprocess.DEVNULL)
        if point % 2 == 0:
            time.sleep(chance.uniform(0, seconds))
        else:
            old = signs(watched, signs_of_commit)
            while process.poll() is None and signs(watched, signs_of_commit) <= old:
                time.sleep(0)
            time.sleep(seconds * chance.random() ** 4 / 4)
        process.kill()
        assert process.wait() in (0, -signal.SIGKILL)
        table.settle(after, process.returncode)


def signs(folder: Path, patterns: list[str]) -> set[Path]:
    try:
        return {path for pattern in patterns for path in folder.glob(pattern)}
    except FileNotFoundError:
        return set()


def check_what_others_read(table: Table, kind: str) -> None:
    """After one more write, nothing of the killed ones is left."""
    assert table.location is not None
    table.write(kind, random.Random(1))
    assert Counter((row["p"], row["write"]) for row in table.location.parquet_rows()) == table.state
    assert not any(".firesteel" in name for name in table.location.files())


LOCAL_SIGNS = [".firesteel-*/_SUCCESS", "t/.firesteel-*/_SUCCESS", "t/.firesteel-[ar]*"]


@pytest.mark.parametrize("kind", KINDS)
def test_killing_a_write_to_a_folder(tmp_path: Path, kind: str) -> None:
    table = Table(tmp_path, StoredFolder(fs.LocalFileSystem(), f"{tmp_path}/t"), partitions=40)
    kill_writes(table, kind, tmp_path, LOCAL_SIGNS)
    check_what_others_read(table, kind)


@pytest.mark.parametrize("kind", MANAGED_KINDS)
def test_killing_a_write_to_a_managed_table(tmp_path: Path, kind: str) -> None:
    kill_writes(Table(tmp_path, None, partitions=40), kind, tmp_path / "warehouse", LOCAL_SIGNS)


@pytest.mark.parametrize("kind", KINDS)
def test_killing_a_write_to_a_store(tmp_path: Path, minio: Minio, folder: StoredFolder, kind: str) -> None:
    table = Table(tmp_path, folder, partitions=6, flags=minio.flags())
    kill_writes(table, kind, minio.bucket_folder / folder.key.removeprefix(f"{BUCKET}/"), [".firesteel-commit-*"])
    for name in folder.files():
        if name.startswith(".firesteel-begin-"):
            folder.put(name, json.dumps({"version": 1, "lease_seconds": -1}))  # Instead of waiting for its end.
    check_what_others_read(table, kind)


@pytest.mark.parametrize("is_managed", [False, True])
def test_a_full_disk(tmp_path: Path, small_disk: list[str], is_managed: bool) -> None:
    location = None if is_managed else StoredFolder(fs.LocalFileSystem(), f"{tmp_path}/t")
    table = Table(tmp_path, location, partitions=4, prefix=small_disk)
    chance = random.Random(0)
    fill = 'cat /dev/zero > "$0" 2> /dev/null; truncate --size "-$1" "$0"'
    failures = 0
    for kind in (MANAGED_KINDS if is_managed else KINDS) * POINTS:
        free_bytes = 4096 * chance.randrange(32)
        subprocess.run([*small_disk, "sh", "-c", fill, tmp_path / "filler", str(free_bytes)], check=True)
        sql, after = table.plan(kind, chance)
        result = subprocess.run(table.command(sql), capture_output=True, text=True)
        if result.returncode != 0:
            failures += 1
            assert "No space left" in result.stderr or "disk is full" in result.stderr
            after = table.state
        table.settle(after, result.returncode)
    assert failures > 0


def test_a_limit_on_the_size_of_files(tmp_path: Path) -> None:
    limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 8; exec "$@"', "sh"]  # In blocks of 512 bytes.
    table = Table(tmp_path, StoredFolder(fs.LocalFileSystem(), f"{tmp_path}/t"), partitions=4)
    for kind in KINDS:
        sql, _ = table.plan(kind, random.Random(0))
        assert subprocess.run([*limited, *table.command(sql)], capture_output=True).returncode == 1
        assert table.read("t") == table.state
