"""Checks that each folder under src/ includes only the folders below it."""

import re
from pathlib import Path

# Bottom first.
LAYERS = (
    "base",
    "column",
    "formats",
    "functions",
    "plan",
    "eval",
    "sql",
    "catalog",
    "analyzer",
    "optimizer",
    "exec",
    "python",
    "sources",
    "scheduler",
    "cluster",
    "session",
    "rdd",
    "api",
    "connect",
    "cli",
)
INCLUDED_FOLDER = re.compile(r'\s*#\s*include\s*(?:"|<(?=firesteel/))([^/">]+)/')


def find_violations(root: Path) -> list[str]:
    violations = []
    for folder in sorted((root / "src").iterdir()):
        if folder.name not in LAYERS:
            violations.append(f"src/{folder.name} is not a layer; add it to tools/layering.py")
            continue
        allowed = set(LAYERS[: LAYERS.index(folder.name) + 1])
        violations += _includes_outside(root, folder, allowed | {"firesteel"} if "api" in allowed else allowed)
    return violations + _includes_outside(root, root / "include", {"firesteel"})


def _includes_outside(root: Path, folder: Path, allowed: set[str]) -> list[str]:
    return [
        f"{path.relative_to(root)}:{number}: {folder.name} may not include {match[1]}"
        for path in sorted([*folder.rglob("*.h"), *folder.rglob("*.cpp")])
        for number, line in enumerate(path.read_text().splitlines(), start=1)
        if (match := INCLUDED_FOLDER.match(line)) and match[1] not in allowed
    ]
