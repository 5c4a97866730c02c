"""`firesteel.activate()` under pytest."""

import subprocess
import sys
from pathlib import Path


def test_a_classic_test_suite_passes() -> None:
    suite = Path(__file__).with_name("launched")
    command = [sys.executable, "-m", "pytest", "--quiet", f"--confcutdir={suite}", suite]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stdout + result.stderr
