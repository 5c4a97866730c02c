"""Runs clang-tidy in parallel, skipping the sources that passed before and have not changed."""

import argparse
import functools
import hashlib
import json
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tools.project import BUILD, ROOT, cache_folder, core_count

INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


@functools.cache
def tidy_version() -> bytes:
    return subprocess.check_output(["clang-tidy", "--version"])


@functools.cache
def direct_includes(path: Path, folders: tuple[Path, ...]) -> list[Path]:
    candidates = (folder / name for name in INCLUDE.findall(path.read_text()) for folder in (path.parent, *folders))
    return [candidate.resolve() for candidate in candidates if candidate.is_file()]


@dataclass
class Source:
    path: Path
    flags: list[str]

    @functools.cached_property
    def inputs(self) -> set[Path]:
        """This file and the project's headers that it includes."""
        folders = tuple(Path(flag[2:]) for flag in self.flags if flag.startswith(f"-I{ROOT}"))
        found, pending = set(), [self.path]
        while pending:
            if (path := pending.pop()) not in found:
                found.add(path)
                pending += direct_includes(path, folders)
        return found

    def fingerprint(self) -> str:
        """Independent of where the checkout is."""
        digest = hashlib.sha256(tidy_version() + " ".join(self.flags).replace(str(ROOT), "").encode())
        for path in sorted({*self.inputs, ROOT / ".clang-tidy"}):
            digest.update(str(path.relative_to(ROOT)).encode() + path.read_bytes())
        return digest.hexdigest()


def load_sources() -> list[Source]:
    sources = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        path = Path(entry["file"])
        arguments = shlex.split(entry["command"])
        if not path.is_relative_to(BUILD):
            sources[path] = Source(path, arguments[1 : arguments.index("-o")])
    return list(sources.values())


def check(source: Source) -> bool:
    passed = cache_folder() / "tidy" / source.fingerprint()
    if passed.exists():
        return True
    command = ["clang-tidy", "--quiet", str(source.path), "--", "-w", *source.flags]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        print((result.stdout or result.stderr).replace(f"{ROOT}/", ""), end="", flush=True)
        return False
    passed.parent.mkdir(exist_ok=True)
    passed.touch()
    return True


def select(sources: list[Source], path: Path) -> list[Source]:
    """A header is checked through one source that includes it."""
    if path.suffix == ".h":
        return sorted((s for s in sources if path in s.inputs), key=lambda s: s.path.stem != path.stem)[:1]
    return [source for source in sources if source.path.is_relative_to(path)]


def run_tidy(paths: Sequence[Path] = (ROOT,)) -> bool:
    sources = load_sources()
    chosen = {source.path: source for path in paths for source in select(sources, path.resolve())}
    with ThreadPoolExecutor(core_count()) as pool:
        failures = list(pool.map(check, chosen.values())).count(False)
    print(f"clang-tidy: {len(chosen) - failures} of {len(chosen)} sources passed")
    return bool(chosen) and failures == 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="./dev tidy", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT], metavar="FILE", help="files or folders")
    sys.exit(0 if run_tidy(parser.parse_args().paths) else 1)
