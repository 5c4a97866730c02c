"""The interactive shell, on a pseudo-terminal."""

import fcntl
import os
import select
import stat
import subprocess
import termios
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PROMPT = "firesteel> "
CTRL_C, CTRL_D, UP = "\x03", "\x04", "\x1b[A"


class Shell:
    def __init__(self, terminal: int) -> None:
        self.terminal = terminal
        self.unread = b""

    def type(self, keys: str) -> None:
        os.write(self.terminal, keys.encode())

    def read_until(self, text: str) -> str:
        while text.encode() not in self.unread:
            assert select.select([self.terminal], [], [], 60)[0], f"no {text!r} in {self.unread!r}"
            self.unread += os.read(self.terminal, 65536)
        before, _, self.unread = self.unread.partition(text.encode())
        return before.decode()

    def enter(self, keys: str) -> str:
        """Types, and gives what is printed before the next prompt."""
        self.type(keys)
        return self.read_until(PROMPT)


def take_terminal() -> None:
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


@contextmanager
def open_shell(home: Path, *arguments: str, leave: str = CTRL_D) -> Iterator[Shell]:
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 200))
    process = subprocess.Popen(
        ["firesteel", "sql", *arguments],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"HOME": str(home), "TERM": "xterm"},
        start_new_session=True,
        preexec_fn=take_terminal,
    )
    os.close(theirs)
    try:
        shell = Shell(ours)
        shell.read_until(PROMPT)
        yield shell
        shell.type(leave)
        assert process.wait(timeout=60) == 0
    finally:
        process.kill()
        process.wait()
        os.close(ours)


def test_statement_spans_lines_and_is_timed(tmp_path: Path) -> None:
    with open_shell(tmp_path, leave="exit\n") as shell:
        shell.type("SELECT\tupper('é;\n")
        shell.read_until("-> ")
        printed = shell.enter("b') AS a;\n")
        assert "|É;\\nB|" in printed
        assert "1 row in " in printed


def test_error_keeps_the_session(tmp_path: Path) -> None:
    with open_shell(tmp_path) as shell:
        assert "Done in " in shell.enter("CREATE TEMP VIEW v AS SELECT 6 * 7 AS a;\n")
        assert "UNRESOLVED_COLUMN" in shell.enter("SELECT b FROM v;\n")
        assert "|42 |" in shell.enter("TABLE v;\n")


def test_history_is_private_and_outlives_the_shell(tmp_path: Path) -> None:
    with open_shell(tmp_path) as shell:
        shell.type("SELECT 6 * 7 -- a comment\n")
        shell.read_until("-> ")
        shell.enter("AS a;\n")
    assert stat.S_IMODE((tmp_path / ".firesteel_history").stat().st_mode) == 0o600
    with open_shell(tmp_path) as shell:
        shell.type(UP + "\n")
        shell.read_until("|42 |")
        shell.read_until(PROMPT)


def test_ctrl_c_cancels_a_query_that_shows_progress(tmp_path: Path) -> None:
    with open_shell(tmp_path) as shell:
        shell.type("SELECT max(id * 3) FROM range(1000000000000);\n")
        shell.read_until("%")
        assert "cancelled" in shell.enter(CTRL_C)
        assert "|42 |" in shell.enter("SELECT 6 * 7 AS a;\n")


def test_ctrl_c_drops_an_unfinished_statement(tmp_path: Path) -> None:
    with open_shell(tmp_path) as shell:
        shell.type("SELECT 'unfinished\n")
        shell.read_until("-> ")
        shell.type("still")
        shell.read_until("still")
        while not select.select([shell.terminal], [], [], 0.2)[0]:  # Until it is waiting for a key again.
            shell.type(CTRL_C)
        shell.read_until(PROMPT)
        assert "|42 |" in shell.enter("SELECT 6 * 7 AS a;\n")


def test_data_cannot_command_the_terminal(tmp_path: Path) -> None:
    for name in ("table", "csv", "json"):
        with open_shell(tmp_path, "--format", name) as shell:
            printed = shell.enter("SELECT '\\u001b]0;x\\u009b' AS a; SELECT int('\\u001b]0;x');\n")
            assert "CAST_INVALID_INPUT" in printed
            assert "\x1b]" not in printed
            assert "\x9b" not in printed
