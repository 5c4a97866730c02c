"""These tests run under `python -m tools.isolated`, so every process and port that they see is their own."""

from collections.abc import Iterator
from pathlib import Path

import pytest

import firesteel
from tools.standalone import Standalone

firesteel.activate()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Standalone]:
    with Standalone(tmp_path_factory.mktemp("cluster"), workers=3) as started:
        yield started


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
