"""Runs libFuzzer on the readers of files, under AddressSanitizer and UndefinedBehaviorSanitizer."""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from tools.fuzz_seeds import SEEDS
from tools.project import ROOT, core_count

BUILD = ROOT / "build/asan"
FUZZER = BUILD / "bin/firesteel_fuzzer"
CHOICE_BYTES = 5  # They follow the file, and choose its options and schema.
LIMITS = ["-max_len=8192", "-timeout=30", "-malloc_limit_mb=256", "-rss_limit_mb=2048"]


def build() -> None:
    subprocess.run(["cmake", "--preset", "asan"], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    subprocess.run(["ninja", "-C", BUILD, f"-j{core_count()}", FUZZER.name], check=True)


def write_seeds(target: str, folder: Path) -> None:
    random = Random(0)
    folder.mkdir()
    for number, seed in enumerate(SEEDS[target]()):
        for variant, choices in enumerate([bytes(CHOICE_BYTES), *(random.randbytes(CHOICE_BYTES) for _ in range(3))]):
            (folder / f"{number}-{variant}").write_bytes(seed + choices)


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def fuzz(target: str, seconds: int) -> bool:
    """Inputs that reached new code are kept for the next run."""
    corpus = BUILD / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    flags = [f"--target={target}", f"-max_total_time={seconds}", f"-artifact_prefix={corpus}-", *LIMITS]
    with tempfile.TemporaryDirectory() as scratch:
        seeds = Path(scratch, "seeds")
        write_seeds(target, seeds)
        start, cpu_before = time.monotonic(), cpu_seconds_of_children()
        command: list[str | Path] = [FUZZER, *flags, "-print_final_stats=1", corpus, seeds]
        run = subprocess.run(command, env=os.environ | {"TMPDIR": scratch}, capture_output=True)
    log = run.stderr.decode(errors="replace")
    if run.returncode != 0:
        print("\n".join(line for line in log.splitlines() if not re.match(r"#\d+\t|\tNEW_FUNC|Warning: ORC", line)))
        print(f"{target}: FAILED. To repeat it: {FUZZER} --target={target} FILE", flush=True)
        return False
    [inputs] = re.findall(r"number_of_executed_units: (\d+)", log)
    edges = re.findall(r"cov: (\d+)", log)[-1]
    wall, cpu = time.monotonic() - start, cpu_seconds_of_children() - cpu_before
    print(f"{target}: no fault in {inputs} inputs, {edges} edges, {wall:.0f} s, {cpu:.0f} s of CPU", flush=True)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev fuzz-files", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SEEDS, default=list(SEEDS))
    parser.add_argument("--seconds", type=int, default=600, help="for each target (default: %(default)s)")
    parser.add_argument("--no-build", action="store_true", help="use the fuzzer as it was last built")
    arguments = parser.parse_args()
    if not arguments.no_build:
        build()
    outcomes = [fuzz(target, arguments.seconds) for target in arguments.only]
    sys.exit(0 if all(outcomes) else 1)


if __name__ == "__main__":
    main()
