"""What other programs see of a folder, and the command that writes to it."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from pyarrow import dataset, fs


@dataclass
class StoredFolder:
    client: fs.FileSystem
    key: str

    @property
    def url(self) -> str:
        return self.key if self.key.startswith("/") else f"s3a://{self.key}"

    def files(self) -> dict[str, fs.FileInfo]:
        found = self.client.get_file_info(fs.FileSelector(self.key, recursive=True, allow_not_found=True))
        return {info.path.removeprefix(f"{self.key}/"): info for info in found if info.is_file}

    def put(self, name: str, content: str) -> None:
        with self.client.open_output_stream(f"{self.key}/{name}", compression=None) as stream:
            stream.write(content.encode())

    def parquet_rows(self) -> list[dict[str, int]]:
        return dataset.dataset(self.key, filesystem=self.client, partitioning="hive").to_table().to_pylist()


def sql_command(sql: str, *flags: str) -> list[str]:
    return ["firesteel", "sql", "--format", "csv", *flags, "-e", sql]


def run(command: list[str], folder: Path, environment: dict[str, str] | None = None) -> str:
    """What it prints, on either stream."""
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120)
    assert result.returncode in (0, 1), result.stderr
    return result.stdout + result.stderr
