"""Writes the tables and queries of TPC-H or TPC-DS with other projects' tools.

It runs in an environment of its own, since DuckDB's extensions are packaged for an older DuckDB than the one we time.
"""

import subprocess
import sys
from pathlib import Path

import duckdb
import duckdb_extensions


def main(suite: str, scale: str, writer: str, target: str) -> None:
    folder = Path(target)
    folder.mkdir()
    connection = duckdb.connect(config={"extension_directory": str(Path(sys.prefix, "extensions"))})
    duckdb_extensions.import_extension(suite, con=connection)
    connection.execute(f"SET enable_progress_bar = false; LOAD {suite}")
    for number, query in connection.execute(f"FROM {suite}_queries()").fetchall():
        (folder / f"{number:02}.sql").write_text(query)

    if suite == "tpcds":
        connection.execute(f"CALL dsdgen(sf = {scale})")
        for (table,) in connection.execute("SHOW TABLES").fetchall():
            connection.table(table).write_parquet(str(folder / f"{table}.parquet"))
        return

    subprocess.run([Path(sys.prefix, "bin", "tpchgen-cli"), "parquet", "-s", scale, "-o", folder], check=True)
    if writer == "duckdb":
        for path in list(folder.glob("*.parquet")):
            connection.read_parquet(str(path)).write_parquet(str(folder / "rewritten"))
            (folder / "rewritten").replace(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
