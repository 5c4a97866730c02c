"""Runs every lint and test, and lists those that failed."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from tools.layering import find_violations
from tools.project import BUILD, ROOT, core_count, cpp_files
from tools.tidy import run_tidy

type Step = Callable[[], bool]


def command(*arguments: str | Path, **environment: str) -> Step:
    return lambda: subprocess.run(arguments, cwd=ROOT, env=os.environ | environment).returncode == 0


def check_layering() -> bool:
    violations = find_violations(ROOT)
    for violation in violations:
        print(violation)
    return not violations


def standard_steps() -> dict[str, Step]:
    return {
        "layering": check_layering,
        "type names": command("python", "-m", "tools.type_names"),
        "clang-format": command("clang-format", "--dry-run", "--Werror", *cpp_files()),
        "ruff check": command("ruff", "check"),
        "ruff format": command("ruff", "format", "--check"),
        "mypy": command("mypy"),
        "C++ tests": command(BUILD / "bin/firesteel_tests", "--gtest_brief=1"),
        "C++ RDD tests": command(BUILD / "bin/firesteel_rdd_tests", "--gtest_brief=1"),
        "logic tests": command(BUILD / "bin/firesteel_logic_tests", "tests/sql"),
        "pytest": command("pytest", "--quiet"),
        "clang-tidy": run_tidy,
    }


def race_steps() -> dict[str, Step]:
    """The server's library is left out: ThreadSanitizer cannot see how gRPC and Arrow synchronise."""
    build = ROOT / "build/tsan"
    programs = ["firesteel_tests", "firesteel_rdd_tests", "firesteel_logic_tests"]
    threaded = "--gtest_filter=ManyThreadsTest.*:*ManyGroupsTest.*:CacheTest.*:Cluster*:ParallelFor.*:SerialTimer.*"
    return {
        "races: configure": command("cmake", "--preset", "tsan"),
        "races: build": command("ninja", "-C", build, f"-j{core_count()}", *programs),
        "races: C++ tests": command(build / "bin/firesteel_tests", "--gtest_brief=1", threaded),
        "races: C++ RDD tests": command(build / "bin/firesteel_rdd_tests", "--gtest_brief=1"),
        "races: logic tests": command(build / "bin/firesteel_logic_tests", "--mode", "many_threads", "tests/sql"),
    }


def long_steps() -> dict[str, Step]:
    sanitized = ROOT / "build/asan"
    test_programs = ["firesteel_tests", "firesteel_rdd_tests", "firesteel_logic_tests"]
    modes = ["--mode", "unoptimized", "--mode", "serialized", "--mode", "sampled", "--mode", "spilled"]
    long_faults = ["-o", "faulthandler_timeout=1800", "tests/stores/test_faults.py"]
    isolated = "tests/cluster/isolated"
    isolated_clusters = ["-o", "faulthandler_timeout=1800", f"--confcutdir={isolated}", isolated]
    return {
        "long property tests": command(BUILD / "bin/firesteel_tests", "--gtest_brief=1", RC_PARAMS="max_success=5000"),
        "long fault runs": command("pytest", "--quiet", *long_faults, FIRESTEEL_FAULT_POINTS="34"),
        "clusters": command("python", "-m", "tools.isolated", "pytest", "--quiet", *isolated_clusters),
        "other clients": command("python", "-m", "tools.check_clients"),
        "exchange of files with Spark": command("./dev", "exchange"),
        "packages": command("python", "-m", "tools.check_package"),
        "pip install from git": command("python", "-m", "tools.check_package", "--from-git"),
        "sanitizers: configure": command("cmake", "--preset", "asan"),
        "sanitizers: build": command("ninja", "-C", sanitized, f"-j{core_count()}", *test_programs),
        "sanitizers: C++ tests": command(sanitized / "bin/firesteel_tests", "--gtest_brief=1"),
        "sanitizers: C++ RDD tests": command(sanitized / "bin/firesteel_rdd_tests", "--gtest_brief=1"),
        "sanitizers: logic tests": command(sanitized / "bin/firesteel_logic_tests", *modes, "tests/sql"),
        "sanitizers: random queries": command("./dev", "fuzz", "--build", sanitized),
        "sanitizers: fuzzed files": command("./dev", "fuzz-files", "--seconds", "30"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev test", description=__doc__)
    parser.add_argument(
        "--full", action="store_true", help="add sanitizers, longer property runs, other clients and the packages"
    )
    steps = standard_steps() | (long_steps() | race_steps() if parser.parse_args().full else {})
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"  # Else the AWS SDK probes for a cloud's metadata service.

    outcomes = []
    for name, step in steps.items():
        print(f"== {name}", flush=True)
        start = time.monotonic()
        outcomes.append((name, step(), time.monotonic() - start))
    print()
    for name, passed, seconds in outcomes:
        print(f"{'ok' if passed else 'FAILED':8}{name} ({seconds:.0f} s)")
    sys.exit(0 if all(passed for _, passed, _ in outcomes) else 1)


if __name__ == "__main__":
    main()
