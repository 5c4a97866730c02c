"""Scores Firesteel on the acceptance jobs and the conformance kit, and fails below the floors in .ci/floors.toml."""

import argparse
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from tools import isolated
from tools.check_clients import python_with, running_server
from tools.project import ROOT
from tools.standalone import Standalone


def passes(script: Path, *arguments: str) -> bool:
    print(f"== {script.name} {' '.join(arguments)}", flush=True)
    return subprocess.run([sys.executable, "-B", script, *arguments]).returncode == 0


def jobs_pass(shared: Path, patterns: list[str], submit: str) -> bool:
    outcomes = [passes(shared / "jobs/run.py", "--submit", submit, "--only", pattern) for pattern in patterns]
    return all(outcomes)


def reaches(script: Path, area: str, floor: float) -> bool:
    """Each run has a server of its own, since the kit drops the tables that it finds."""
    with tempfile.TemporaryDirectory() as scratch, running_server(Path(scratch)) as address:
        return passes(script, "--remote", address, "--only", area, "--min-rate", str(floor))


def rdd_doctests_reach(script: Path, floor: float) -> bool:
    """They come from the full PySpark, and run as a submitted program."""
    print(f"== {script.name} --suite rdd", flush=True)
    environment = os.environ | {
        "PYSPARK_PYTHON": str(python_with("full", "pyspark==4.1.2")),
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    command = ["firesteel", "submit", str(script), "--suite", "rdd", "--min-rate", str(floor)]
    with tempfile.TemporaryDirectory() as scratch:
        return subprocess.run(command, cwd=scratch, env=environment).returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="holds jobs/ and conformance/")
    parser.add_argument("--cluster", action="store_true", help="run only the jobs, on a master and three workers")
    parser.add_argument("--only", metavar="GLOB", help="with --cluster, the jobs to run")
    options = parser.parse_args()
    shared = options.shared.resolve()
    floors = tomllib.loads((ROOT / ".ci/floors.toml").read_text())
    if options.cluster and isolated.MARK not in os.environ:
        sys.exit(isolated.run(sys.orig_argv))
    if options.cluster:
        with tempfile.TemporaryDirectory() as scratch, Standalone(Path(scratch), workers=3) as cluster:
            jobs = [options.only] if options.only else floors["jobs"]
            sys.exit(0 if jobs_pass(shared, jobs, f"firesteel submit --master {cluster.url}") else 1)
    outcomes = [jobs_pass(shared, floors["jobs"], "firesteel submit")]
    for kit in ("doctests", "sql_golden"):
        outcomes += [reaches(shared / f"conformance/{kit}.py", area, floor) for area, floor in floors[kit].items()]
    outcomes.append(rdd_doctests_reach(shared / "conformance/doctests.py", floors["rdd_doctests"]))
    sys.exit(0 if all(outcomes) else 1)


if __name__ == "__main__":
    main()
