"""Formats the C++ and Python sources."""

import subprocess

from tools.project import ROOT, cpp_files

if __name__ == "__main__":
    subprocess.run(["clang-format", "-i", *cpp_files()], check=True)
    subprocess.run(["ruff", "check", "--quiet", "--select=I", "--fix"], cwd=ROOT, check=True)
    subprocess.run(["ruff", "format", "--quiet"], cwd=ROOT, check=True)
