"""Runs the MovieLens example against `firesteel server` from each client, and checks every row that it prints.

It downloads two more PySpark versions and Apache's JVM client, and needs Java 17 and Maven.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from tools.check_movielens import AVERAGES, expected_answers
from tools.project import BUILD, ROOT, cache_folder

EXAMPLE = ROOT / "examples/movielens"
ALL_ROWS = ["50", "1000000"]  # The ratings that a best film needs, and the rows to print.

type Command = list[str | Path]


def generate_ratings(folder: Path) -> None:
    subprocess.run([BUILD / "bin/movielens-generate", folder, "--scale=0.002"], check=True, capture_output=True)


def check_report(name: str, report: str, folder: Path) -> bool:
    """Compares the six tables with answers computed in plain Python."""
    tables = [[line for line in part.splitlines() if line.startswith("|")][1:] for part in report.split("\nTook ")]
    printed = [[[cell.strip() for cell in line[1:-1].split("|")] for line in table] for table in tables[:-1]]
    expected = [
        [[str(cell).strip() for cell in row] for row in rows] for rows in expected_answers(folder, AVERAGES["DOUBLE"])
    ]
    wrong = [str(number) for number, rows in enumerate(expected, start=1) if printed[number - 1 : number] != [rows]]
    print(f"{name}: " + (f"WRONG or missing answers to {', '.join(wrong)}" if wrong else "all six answers are right"))
    return not wrong


def python_with(name: str, requirement: str) -> Path:
    """The Python of an environment that adds one package to this one."""
    environment = cache_folder() / "clients" / name
    python = environment / "bin/python"
    subprocess.run([sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", environment], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--upgrade", requirement], check=True)
    return python


def python_client(name: str, requirement: str) -> Command:
    return [python_with(name, requirement), EXAMPLE / "report.py"]


def jvm_client(main_class: str) -> Command:
    subprocess.run(["mvn", "--batch-mode", "--quiet", "compile"], cwd=EXAMPLE / "jvm", check=True)
    class_path = f"{EXAMPLE}/jvm/target/classes:{EXAMPLE}/jvm/target/dependency/*"
    flags = ["--add-opens=java.base/java.nio=ALL-UNNAMED", "-Dfile.encoding=UTF-8"]
    return ["java", *flags, "-cp", class_path, main_class]


CLIENTS: dict[str, Callable[[], Command]] = {
    "pyspark-3.5": partial(python_client, "3.5", "pyspark==3.5.*"),
    "pyspark-4.1": lambda: [sys.executable, EXAMPLE / "report.py"],
    "pyspark-newest": partial(python_client, "newest", "pyspark-client"),
    "java": partial(jvm_client, "movielens.JavaReport"),
    "scala": partial(jvm_client, "movielens.ScalaReport"),
}


@contextmanager
def server_process(folder: Path, *flags: str) -> Iterator[tuple[int, str]]:
    """Gives its process id and its sc:// address."""
    command: Command = [BUILD / "bin/firesteel", "server", "--no-auth", "--port", "0", "--exit-with-stdin", *flags]
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout is not None
        yield server.pid, server.stdout.readline().split()[-1]


@contextmanager
def running_server(folder: Path) -> Iterator[str]:
    with server_process(folder) as (_, address):
        yield address


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CLIENTS, default=list(CLIENTS))
    names = parser.parse_args().only
    outcomes = []
    with tempfile.TemporaryDirectory() as scratch, running_server(Path(scratch)) as address:
        folder = Path(scratch, "data")
        generate_ratings(folder)
        for name in names:
            command = [*CLIENTS[name](), folder, *ALL_ROWS]
            run = subprocess.run(command, env=os.environ | {"SPARK_REMOTE": address}, capture_output=True, text=True)
            if run.returncode != 0:
                print(run.stderr)
            outcomes.append(check_report(name, run.stdout, folder) and run.returncode == 0)
    sys.exit(0 if all(outcomes) else 1)


if __name__ == "__main__":
    main()
