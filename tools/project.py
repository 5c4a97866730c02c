"""Where things are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "release"
SOURCE_FOLDERS = ("bench", "examples", "include", "src", "tests", "tools")


def cache_folder() -> Path:
    """Outlives the checkout. ./dev chooses it."""
    return Path(os.environ["FIRESTEEL_CACHE"])


def core_count() -> int:
    return len(os.sched_getaffinity(0))


def cpp_files() -> list[Path]:
    return sorted(
        path for folder in SOURCE_FOLDERS for path in (ROOT / folder).rglob("*") if path.suffix in (".cpp", ".h")
    )
