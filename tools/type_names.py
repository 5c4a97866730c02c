"""Finds types that two headers define under one name. The linker would silently keep one's destructor for both."""

import re
import sys
from collections import defaultdict

from tools.project import ROOT

NAMESPACE = re.compile(r"^namespace ([\w:]+)", re.MULTILINE)
DEFINITION = re.compile(r"^(?:struct|class|enum class) (\w+)(?: final)?(?: : [^;{]*)? \{", re.MULTILINE)


def main() -> None:
    headers: defaultdict[str, set[str]] = defaultdict(set)
    for path in (ROOT / "src").rglob("*.h"):
        text = path.read_text()
        namespace = "::".join(NAMESPACE.findall(text)[:1])
        for name in DEFINITION.findall(text):
            headers[f"{namespace}::{name}"].add(str(path.relative_to(ROOT)))
    clashes = [
        f"{name} is defined in {' and '.join(sorted(paths))}" for name, paths in headers.items() if len(paths) > 1
    ]
    sys.exit("\n".join(sorted(clashes)) or None)


if __name__ == "__main__":
    main()
