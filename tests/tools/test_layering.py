from pathlib import Path

import pytest

from tools.layering import find_violations


@pytest.mark.parametrize(
    ("file", "include", "allowed"),
    [
        ("src/plan/a.h", '"column/vector.h"', True),
        ("src/plan/a.h", '"plan/expr.h"', True),
        ("src/plan/a.h", "<fmt/base.h>", True),
        ("src/cli/a.cpp", "<firesteel/session.h>", True),
        ("src/plan/deep/a.cpp", '"exec/pipeline.h"', False),
        ("src/plan/a.h", '"../exec/pipeline.h"', False),
        ("src/plan/a.h", "<firesteel/session.h>", False),
        ("src/unheard_of/a.h", "<vector>", False),
        ("include/firesteel/a.h", '"base/error.h"', False),
    ],
)
def test_a_layer_includes_only_those_below_it(tmp_path: Path, file: str, include: str, allowed: bool) -> None:
    (tmp_path / "src").mkdir()
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(f"#include {include}\n")
    assert (find_violations(tmp_path) == []) == allowed
