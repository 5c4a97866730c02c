"""The stored catalog and the folders of managed tables, across real processes."""

import random
import shutil
import sqlite3
import subprocess
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import pytest

from tests.conftest import Server

CATALOG = "spark-warehouse/firesteel-catalog.sqlite"


def start(folder: Path, sql: str, *flags: str) -> subprocess.Popen[str]:
    command = ["firesteel", "sql", "--format", "csv", "-e", sql, *flags]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def run(folder: Path, sql: str, *flags: str) -> list[str]:
    """The rows that an engine of its own prints for the one query among the statements."""
    process = start(folder, sql, *flags)
    out, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors
    return out.splitlines()[1:]


def error(folder: Path, sql: str) -> str:
    process = start(folder, sql)
    errors = process.communicate(timeout=120)[1]
    assert process.returncode == 1
    return errors


def change_catalog(folder: Path, script: str) -> None:
    (folder / CATALOG).parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(folder / CATALOG)) as connection:
        connection.executescript(script)


def names_in(folder: Path) -> list[str]:
    return sorted(entry.name for entry in folder.iterdir() if not entry.name.startswith("firesteel-catalog"))


def test_reading_and_a_catalog_in_memory_create_nothing(tmp_path: Path) -> None:
    assert run(tmp_path, "DROP TABLE IF EXISTS t; DROP FUNCTION IF EXISTS f; SHOW DATABASES") == ["default"]
    in_memory = ("--conf", "spark.firesteel.catalog.path=:memory:")
    assert run(tmp_path, "CREATE TABLE t AS SELECT 1 AS n; INSERT INTO t TABLE t; TABLE t", *in_memory) == ["1", "1"]
    assert list(tmp_path.iterdir()) == []


def test_everything_is_there_after_a_restart_and_a_move(tmp_path: Path) -> None:
    first, second = tmp_path / "first", tmp_path / "second"
    first.mkdir()
    run(
        first,
        """CREATE DATABASE d; USE d;
        CREATE TABLE t (c CHAR(3), s STRING COLLATE UTF8_LCASE DEFAULT 'it''s', p INT) PARTITIONED BY (p);
        INSERT INTO t VALUES ('a', 'X', 1); ALTER TABLE t ADD PARTITION (p = 5);
        ALTER TABLE t ADD COLUMNS (n INT DEFAULT 4);
        CREATE FUNCTION f(x INT DEFAULT 2) RETURN x + 1; CREATE FUNCTION g() RETURNS TABLE RETURN SELECT 8 AS e;
        CREATE VIEW v (size, sum) AS SELECT length(c), f() + n + e FROM t, g() WHERE s = 'x'""",
        *("--conf", "spark.sql.catalog.mine.password=hunter2"),
    )
    assert b"hunter2" not in (first / CATALOG).read_bytes()
    assert len(list(first.glob("spark-warehouse/d.db/t/p=1/*.parquet"))) == 1
    shutil.copytree(first, second)
    run(first, "DROP DATABASE d CASCADE")
    assert names_in(first / "spark-warehouse") == []
    assert run(second, "TABLE d.v") == ["3,15"]
    assert run(second, "SHOW PARTITIONS d.t") == ["p=1", "p=5"]
    assert run(second, "INSERT INTO d.t (c, p) VALUES ('b', 2); SELECT s FROM d.t WHERE p = 2") == ["it's"]


def test_a_catalog_of_version_1_opens(tmp_path: Path) -> None:
    change_catalog(tmp_path, Path(__file__).with_name("catalog_version_1.sql").read_text())
    partition = tmp_path / "spark-warehouse/shop.db/sales/day=1"
    partition.mkdir(parents=True)
    (partition / "part-0.csv").write_text("5\n")
    assert run(tmp_path, "INSERT INTO shop.sales (day) VALUES (2); TABLE shop.totals") == ["24"]
    assert run(tmp_path, "SHOW PARTITIONS shop.sales") == ["day=1", "day=2", "day=9"]


def version_of(folder: Path) -> int:
    with closing(sqlite3.connect(folder / CATALOG)) as connection:
        return int(connection.execute("PRAGMA user_version").fetchone()[0])


def test_the_version_rises_only_with_a_table_that_older_engines_would_misread(tmp_path: Path) -> None:
    change_catalog(tmp_path, Path(__file__).with_name("catalog_version_1.sql").read_text())
    create = "CREATE TABLE {} (n INT, p INT) USING csv PARTITIONED BY (p) LOCATION 'files'"
    run(tmp_path, create.format("listed"), "--conf", "spark.sql.hive.manageFilesourcePartitions=false")
    assert version_of(tmp_path) == 1
    run(tmp_path, create.format("tracked"))
    assert version_of(tmp_path) == 2
    for folder in ("files/p=1", "files/p=2", "elsewhere"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "a.csv").write_text("5\n")
    assert (run(tmp_path, "TABLE listed ORDER BY p"), run(tmp_path, "TABLE tracked")) == (["5,1", "5,2"], [])
    run(tmp_path, f"ALTER TABLE listed ADD PARTITION (p = 3) LOCATION '{tmp_path}/elsewhere'")
    assert "LOCATION of its own" in error(tmp_path, "INSERT INTO listed VALUES (6, 1), (6, 3)")
    shutil.rmtree(tmp_path / "files/p=2")
    assert run(tmp_path, "TABLE listed ORDER BY p") == ["5,1", "5,3"]
    assert run(tmp_path, "MSCK REPAIR TABLE listed SYNC PARTITIONS; SHOW PARTITIONS listed") == ["p=1", "p=3"]
    assert run(tmp_path, "SHOW TABLES IN shop LIKE 'sales'") == ["shop,sales,false"]


def test_definitions_that_no_longer_parse_can_be_listed_and_dropped(tmp_path: Path) -> None:
    run(tmp_path, "CREATE DATABASE d; CREATE VIEW d.v AS SELECT 4711 AS n; CREATE FUNCTION d.f() RETURN 4711")
    change_catalog(tmp_path, "UPDATE objects SET definition = replace(definition, ' 4711', ' ) (')")
    assert run(tmp_path, "SHOW TABLES IN d") == ["d,v,false"]
    assert run(tmp_path, "SHOW USER FUNCTIONS IN d") == ["spark_catalog.d.f"]
    for use in ("TABLE d.v", "SELECT d.f()"):
        assert "Replace or drop it" in error(tmp_path, use)
    assert run(tmp_path, "CREATE OR REPLACE VIEW d.v AS SELECT 1 AS n; TABLE d.v") == ["1"]
    run(tmp_path, "DROP FUNCTION d.f; DROP VIEW d.v; DROP DATABASE d")


def test_a_damaged_catalog_cannot_have_other_files_deleted(tmp_path: Path) -> None:
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/mine.txt").write_text("1\n")
    run(tmp_path, "CREATE TABLE t (n INT) USING csv; CREATE TABLE kept AS SELECT 1 AS n")
    change_catalog(tmp_path, "UPDATE objects SET folder = '../notes' WHERE name = 't'")
    for change in ("TRUNCATE TABLE t", "REPLACE TABLE t (n INT)", "ALTER TABLE t RENAME TO u"):
        assert "CANNOT_USE_CATALOG_FILE" in error(tmp_path, change)
    run(tmp_path, "DROP TABLE t")
    for target in ("../notes", "../notes/mine.txt", "..", ".", "kept/..", tmp_path):
        change_catalog(tmp_path, f"INSERT INTO folder_moves VALUES ('', '{target}')")
        assert run(tmp_path, "TABLE kept") == ["1"]
    change_catalog(tmp_path, "INSERT INTO folder_moves VALUES ('kept', '../notes')")
    assert "CANNOT_USE_CATALOG_FILE" in error(tmp_path, "SHOW TABLES")
    assert names_in(tmp_path / "notes") == ["mine.txt"]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("PRAGMA application_id = 1179866188; PRAGMA user_version = 3", "format version 3"),
        ("CREATE TABLE mine (n)", "not a Firesteel catalog"),
    ],
)
def test_a_newer_or_foreign_file_is_refused_and_left_alone(tmp_path: Path, script: str, message: str) -> None:
    change_catalog(tmp_path, script)
    before = (tmp_path / CATALOG).read_bytes()
    assert message in error(tmp_path, "SHOW TABLES")
    assert message in error(tmp_path, "CREATE DATABASE d")
    assert (tmp_path / CATALOG).read_bytes() == before


def test_folders_follow_their_tables_and_other_files_stay(tmp_path: Path) -> None:
    warehouse = tmp_path / "spark-warehouse"
    (warehouse / "taken").mkdir(parents=True)
    (warehouse / "taken/mine.csv").write_text("1\n")
    assert "LOCATION_ALREADY_EXISTS" in error(tmp_path, "CREATE TABLE taken (n INT)")
    assert "INVALID_SCHEMA_OR_RELATION_NAME" in error(tmp_path, "CREATE TABLE `../out` (n INT)")
    assert "boom" in error(tmp_path, "CREATE TABLE a AS SELECT string(raise_error('boom')) AS s")
    run(tmp_path, "CREATE TABLE a AS SELECT 1 AS n; ALTER TABLE a RENAME TO b")
    assert "LOCATION_ALREADY_EXISTS" in error(tmp_path, "ALTER TABLE b RENAME TO taken")
    assert names_in(warehouse) == ["b", "taken"]
    assert run(tmp_path, "REPLACE TABLE b AS SELECT n + 1 AS m FROM b; SELECT m FROM b") == ["2"]
    assert run(tmp_path, "TRUNCATE TABLE b; SELECT count(*) FROM b") == ["0"]
    run(
        tmp_path,
        """DROP TABLE b; CREATE DATABASE d LOCATION 'spark-warehouse/taken'; CREATE TABLE d.t AS SELECT 1 AS n;
        CREATE TABLE d.e LOCATION 'spark-warehouse/taken/e' AS SELECT 1 AS n""",
    )
    assert names_in(warehouse / "taken") == ["e", "mine.csv", "t"]
    run(tmp_path, "DROP DATABASE d CASCADE")
    assert (names_in(warehouse), names_in(warehouse / "taken")) == (["taken"], ["e", "mine.csv"])


def test_a_managed_table_can_be_read_by_its_path(tmp_path: Path) -> None:
    assert run(tmp_path, "CREATE TABLE t AS SELECT 1 AS n; FROM parquet.`${spark.sql.warehouse.dir}/t`") == ["1"]


def test_the_moves_of_an_interrupted_commit_are_finished(tmp_path: Path) -> None:
    run(tmp_path, "CREATE TABLE t AS SELECT 1 AS n")
    (tmp_path / "spark-warehouse/t").rename(tmp_path / "spark-warehouse/.firesteel-table-1")
    change_catalog(tmp_path, "INSERT INTO folder_moves VALUES ('.firesteel-table-1', 't')")
    assert run(tmp_path, "TABLE t") == ["1"]


def test_engines_that_write_at_once_lose_nothing(tmp_path: Path) -> None:
    script = "CREATE TABLE IF NOT EXISTS t AS SELECT 0 AS n;" + "INSERT OVERWRITE t SELECT n + 1 FROM t;" * 10
    engines = [start(tmp_path, f"{script} CREATE TABLE own{i} (n INT)") for i in range(4)]
    assert [engine.communicate(timeout=120)[1] for engine in engines] == [""] * 4
    assert run(tmp_path, "TABLE t") == ["40"]
    assert len(run(tmp_path, "SHOW TABLES")) == 5


def test_engines_that_change_definitions_at_once_all_succeed(tmp_path: Path) -> None:
    run(tmp_path, "CREATE TABLE t (n INT, p INT) USING csv PARTITIONED BY (p) LOCATION 'files'")
    run(tmp_path, "".join(f"CREATE TABLE s{i} (n INT);" for i in range(8)))
    script = "ALTER TABLE t SET TBLPROPERTIES (k{0} = 'v'); INSERT INTO t VALUES (1, {0}); DROP TABLE IF EXISTS s{1};"
    engines = [start(tmp_path, "".join(script.format(i, i // 4) for i in range(first, 32, 4))) for first in range(4)]
    assert [engine.communicate(timeout=120)[1] for engine in engines] == [""] * 4
    assert len(run(tmp_path, "SHOW TBLPROPERTIES t")) == len(run(tmp_path, "TABLE t")) == 32


def test_a_server_sees_what_another_engine_commits(start_server: Callable[..., Server]) -> None:
    server = start_server()
    spark = server.connect()
    assert not spark.catalog.tableExists("t")
    run(server.folder, "CREATE TABLE t AS SELECT 1 AS n")
    assert spark.table("t").count() == 1
    run(server.folder, "REPLACE TABLE t AS SELECT 'a' AS s; INSERT INTO t VALUES ('b')")
    assert sorted(row.s for row in spark.table("t").collect()) == ["a", "b"]
    shutil.rmtree(server.folder / "spark-warehouse")
    spark.range(3).write.saveAsTable("t")
    assert run(server.folder, "SELECT count(*) FROM t") == ["3"]
    spark.stop()


@pytest.mark.parametrize("write", ["INSERT OVERWRITE t", "REPLACE TABLE t PARTITIONED BY (p) AS"])
def test_a_killed_write_leaves_one_whole_version(tmp_path: Path, write: str) -> None:
    rows = "SELECT {} AS version, id, id % 4 AS p FROM range(20000)"
    run(tmp_path, f"CREATE TABLE t PARTITIONED BY (p) AS {rows.format(0)}")
    delays = random.Random(1)
    for _ in range(15):
        engine = start(tmp_path, ";".join(f"{write} {rows.format(version)}" for version in range(200)))
        time.sleep(delays.uniform(0.03, 0.15))
        engine.kill()
        engine.communicate()
        assert run(tmp_path, "SELECT count(*), count(DISTINCT version) FROM t") == ["20000,1"]
    run(tmp_path, "CREATE TABLE next AS SELECT 1 AS n")
    assert names_in(tmp_path / "spark-warehouse") == ["next", "t"]


@pytest.mark.parametrize("name", ["parquet", "orc", "avro", "json", "csv", "text"])
def test_partitions_of_each_format_are_overwritten_and_dropped(tmp_path: Path, name: str) -> None:
    assert run(tmp_path, f"CREATE TABLE t (s STRING, p INT) USING {name} PARTITIONED BY (p); TABLE t") == []
    changes = """INSERT INTO t VALUES ('a', 1), ('b', 2), ('c', 3), ('d', 4); ALTER TABLE t DROP PARTITION (p = 4);
        INSERT OVERWRITE t PARTITION (p = 1) VALUES ('z'); INSERT OVERWRITE t PARTITION (p = 2) SELECT 'y' LIMIT 0;
        ALTER TABLE t PARTITION (p = 3) RENAME TO PARTITION (p = 5)"""
    assert run(tmp_path, f"{changes}; TABLE t ORDER BY p") == ["z,1", "c,5"]
