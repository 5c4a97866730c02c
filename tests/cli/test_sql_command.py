"""`firesteel sql` with -e, -f and pipes."""

import csv
import io
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

ENDLESS = "SELECT id FROM range(1000000000000)"


def run(*arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    command = ["firesteel", "sql", *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", timeout=120)


def output(sql: str, *arguments: str) -> str:
    result = run("-e", sql, *arguments)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def error(*arguments: str, stdin: str = "") -> str:
    result = run(*arguments, stdin=stdin)
    assert result.returncode == 1, result.stderr
    return result.stderr


def test_version() -> None:
    assert subprocess.check_output(["firesteel", "--version"], text=True).startswith("firesteel 0.")


def test_table_is_the_default() -> None:
    assert output("SELECT 1 AS a, NULL AS b") == "+---+----+\n|a  |b   |\n+---+----+\n|1  |NULL|\n+---+----+\n"


def test_long_table_has_every_row() -> None:
    cells = [line.strip("| ") for line in output("SELECT id FROM range(25000)").splitlines()]
    assert [int(cell) for cell in cells if cell.isdigit()] == list(range(25000))


def test_explain_keeps_its_lines() -> None:
    text = output("EXPLAIN SELECT id + 1 FROM range(5) WHERE id > 2")
    assert text.count("\n") > 1
    assert "\\n" not in text


def test_csv_quotes_only_what_needs_it() -> None:
    sql = r"""SELECT 1.50 AS `a,b`, NULL AS n, '' AS e, 'x"y\nz' AS q, array(1, 2) AS l, DATE '2020-01-02' AS d"""
    assert output(sql, "--format", "csv") == '"a,b",n,e,q,l,d\n1.50,,"","x""y\nz","[1, 2]",2020-01-02\n'


def test_csv_keeps_the_order_of_a_long_result() -> None:
    rows = list(csv.reader(io.StringIO(output("SELECT id FROM range(200000)", "--format", "csv"))))
    assert rows == [["id"]] + [[str(number)] for number in range(200000)]


@pytest.mark.parametrize(("name", "expected"), [("csv", "a\n"), ("json", "")])
def test_only_queries_print(name: str, expected: str) -> None:
    assert output("CREATE TEMP VIEW v AS SELECT 1 AS a; SELECT * FROM v WHERE a = 2", "--format", name) == expected


def test_json_has_real_numbers_arrays_and_objects() -> None:
    sql = r"""SELECT 1e10 AS d, 1.50 AS m, true AS b, NULL AS n, double('NaN') AS nan, 'é"\\\n\u0001' AS `s"`,
        array(named_struct('x', 1, 'y', array('a', NULL)), NULL) AS l, map(1, DATE '2020-01-02') AS o"""
    assert json.loads(output(sql, "--format", "json")) == {
        "d": 1e10,
        "m": 1.5,
        "b": True,
        "n": None,
        "nan": "NaN",
        's"': 'é"\\\n\x01',
        "l": [{"x": 1, "y": ["a", None]}, None],
        "o": {"1": "2020-01-02"},
    }


def test_scripts_come_from_a_file_or_a_pipe(tmp_path: Path) -> None:
    script = "\ufeff-- one; two\nSELECT ';' AS a;\n\nSELECT 2 AS b"
    path = tmp_path / "script.sql"
    path.write_text(script, encoding="utf-8")
    assert run("--format", "csv", "-f", str(path)).stdout == "a\n;\nb\n2\n"
    assert run("--format", "csv", stdin=script).stdout == "a\n;\nb\n2\n"


def test_settings_reach_the_session() -> None:
    flags = ["--conf", "spark.sql.ansi.enabled=false", "--master", "local[1]", "--memory", "256m", "--format", "json"]
    assert output("SELECT 1 / 0 AS a", *flags) == '{"a":null}\n'


def test_memory_budget_is_enforced() -> None:
    sql = "SELECT size(collect_list(id)) FROM range(50000000)"
    assert "UNABLE_TO_ACQUIRE_MEMORY" in error("-e", sql, "--memory", "16m")


@pytest.mark.parametrize(
    "flags", [["--format", "xml"], ["--conf", "novalue"], ["--memory", "lots"], ["--master", "yarn"], ["-f", "x.sql"]]
)
def test_bad_flags_run_nothing(flags: list[str]) -> None:
    result = run("-e", "SELECT 1", *flags)
    assert result.returncode in (1, 2)
    assert result.stdout == ""
    assert result.stderr != ""


def test_script_stops_at_an_error_that_points_into_it() -> None:
    result = run("--format", "csv", stdin="SELECT 1 AS a;\n\nSELECT *\nFORM t;\nSELECT 2;")
    assert (result.returncode, result.stdout) == (1, "a\n1\n")
    assert "[PARSE_SYNTAX_ERROR]" in result.stderr
    assert "Did you mean FROM" in result.stderr
    assert result.stderr.endswith("(line 4, position 1) ==\nFORM t;\n^^^^\n")


def test_unknown_column_suggests_the_nearest() -> None:
    message = error("-e", "SELECT ratng FROM VALUES (1, 2) t(film, rating)")
    assert "UNRESOLVED_COLUMN" in message
    assert "`rating`" in message
    assert message.endswith("\n       ^^^^^\n")


def test_missing_files_are_named(tmp_path: Path) -> None:
    path = tmp_path / "absent"
    assert str(path) in error("-f", str(path))
    assert str(tmp_path) in error("-f", str(tmp_path))
    message = error("-e", f"CREATE TEMP VIEW t (a INT) USING csv OPTIONS (path '{path}'); TABLE t")
    assert "PATH_NOT_FOUND" in message
    assert str(path) in message


def test_malformed_row_is_located(tmp_path: Path) -> None:
    path = tmp_path / "numbers.csv"
    path.write_text("1\n2\nthree\n")
    message = error("-e", f"CREATE TEMP VIEW t (a INT) USING csv OPTIONS (path '{path}'); SELECT sum(a) FROM t")
    for part in (str(path), "line 3", "three"):
        assert part in message.replace("Line", "line")


@pytest.mark.parametrize(("opening", "closing"), [("(", ")"), ("* FROM (SELECT ", ")"), ("NOT ", ""), ("1 + ", "")])
def test_deep_nesting_is_refused_briefly(opening: str, closing: str) -> None:
    message = error(stdin=f"SELECT {opening * 100_000}1{closing * 100_000}")
    assert "FAILED_TO_PARSE_TOO_COMPLEX" in message
    assert len(message) < 1000


def test_full_disk_is_an_error() -> None:
    with Path("/dev/full").open("w") as full:
        result = subprocess.run(["firesteel", "sql", "-e", "SELECT 1"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1
    assert "No space left" in result.stderr


def start_endless_query() -> subprocess.Popen[bytes]:
    command = ["firesteel", "sql", "--format", "csv", "-e", ENDLESS]
    return subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )


def test_closed_pipe_ends_the_query_quietly() -> None:
    with start_endless_query() as process:
        assert process.stdout is not None
        assert process.stderr is not None
        assert process.stdout.readline() == b"id\n"
        process.stdout.close()
        assert process.wait(timeout=60) == 128 + signal.SIGPIPE
        assert process.stderr.read() == b""


def test_interrupt_exits_with_130() -> None:
    with start_endless_query() as process:
        assert process.stdout is not None
        assert process.stdout.readline() == b"id\n"
        process.send_signal(signal.SIGINT)
        _, message = process.communicate(timeout=60)
        assert process.returncode == 130
        assert b"cancelled" in message


@pytest.mark.parametrize(
    ("style", "shown"),
    [("HEX_DISCRETE", "[48 69]"), ("hex", "4869"), ("BASE64", "SGk"), ("BASIC", "[72, 105]"), ("UTF8", "Hi")],
)
def test_binary_output_style(style: str, shown: str) -> None:
    table = output("SELECT map(1, array(struct(X'4869'))) AS m", "--conf", f"spark.sql.binaryOutputStyle={style}")
    assert f"{{1 -> [{{{shown}}}]}}" in table


@pytest.mark.parametrize("call", ["aes_decrypt('text', 'my sixteen bytes')", "aes_encrypt('text', 'my sixteen')"])
def test_errors_of_ciphers_hide_the_key(call: str) -> None:
    message = error("-e", f"SELECT hex({call})")
    assert "AES" in message
    assert "sixteen" not in message


@pytest.mark.parametrize("function", ["reflect", "to_protobuf"])
def test_missing_functions_name_an_alternative(function: str) -> None:
    assert "Python UDF" in error("-e", f"SELECT {function}('a', 'b')")


def test_interrupt_ends_a_script(tmp_path: Path) -> None:
    started = tmp_path / "started"
    os.mkfifo(started)
    sql = f"SELECT TRANSFORM(1) USING 'sleep 600 > {started} & wait'"
    command = ["firesteel", "sql", "-e", sql]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process, started.open() as held_by_script:
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130
        assert held_by_script.read() == ""
