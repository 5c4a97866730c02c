"""Lets pip build the wheel from source. ./dev installs the compiler and libraries, so pip needs none."""

import shutil
import subprocess
import tempfile
from pathlib import Path


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["./dev", "package", "--wheel-only", "--into", scratch], check=True)
        (wheel,) = Path(scratch).iterdir()
        shutil.move(wheel, Path(wheel_directory, wheel.name))
        return wheel.name
