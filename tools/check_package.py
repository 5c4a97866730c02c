"""Installs what `./dev package` makes outside the checkout, and uses it with the checkout and the toolchain hidden.

It needs the system's own python3 with venv, its c++, and user namespaces.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tools.check_clients import ALL_ROWS, EXAMPLE, check_report, generate_ratings
from tools.minio import BUCKET, Minio
from tools.project import ROOT, cache_folder

LARGEST_WHEEL = 100_000_000
SYSTEM_CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
HIDE_AND_RUN = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && PATH=$3 && shift 3 && exec "$@"'

UDF_JOB = """
from pyspark.sql import SparkSession, functions as F
spark = SparkSession.builder.config("spark.sql.session.timeZone", "Asia/Kolkata").getOrCreate()
noon = F.timestamp_seconds(F.udf(lambda n: n * 3600, "long")("id")).cast("string")
print(spark.range(12, 13).select(noon).first()[0])
"""
CPP_PROJECT = """
cmake_minimum_required(VERSION 3.20)
project(Job CXX)
find_package(Firesteel 0.1 REQUIRED)
add_executable(job job.cpp)
target_link_libraries(job PRIVATE Firesteel::firesteel)
"""
CPP_JOB = """
#include <firesteel/firesteel.h>
#include <iostream>
int main() {
  const auto spark = firesteel::SparkSession::builder().getOrCreate();
  std::cout << spark.conf().get("spark.app.name").value() << ' ' << spark.range(5).count() << '\\n';
}
"""


def users_environment() -> dict[str, str]:
    """This process's, without what ./dev added."""
    ours = (str(cache_folder()), str(ROOT))
    path = [entry for entry in os.environ["PATH"].split(":") if not entry.startswith(ours)]
    return {key: text for key, text in os.environ.items() if not text.startswith(ours)} | {"PATH": ":".join(path)}


def run(*command: str | Path, folder: Path) -> str:
    return subprocess.check_output(command, cwd=folder, env=users_environment(), text=True)


def run_hidden(*command: str | Path, folder: Path) -> str:
    """Only the virtual environment is on PATH, so there is no Java either."""
    hide: list[str | Path] = ["sh", "-c", HIDE_AND_RUN, "sh", cache_folder(), ROOT, folder / "venv/bin"]
    return run("unshare", "--map-root-user", "--mount", *hide, *command, folder=folder)


def expect(name: str, actual: str, expected: str) -> bool:
    print(f"{name}: " + ("right" if actual == expected else f"expected {expected!r}, got {actual!r}"))
    return actual == expected


def check_python(requirement: str | Path, folder: Path) -> bool:
    run("python3", "-m", "venv", "venv", folder=folder)
    run("venv/bin/pip", "install", "--quiet", requirement, folder=folder)
    generate_ratings(folder / "data")
    shutil.copy(EXAMPLE / "report.py", folder)
    (folder / "udf.py").write_text(UDF_JOB)
    report = run_hidden("firesteel", "submit", "report.py", "data", *ALL_ROWS, folder=folder)
    noon = run_hidden("firesteel", "submit", "udf.py", folder=folder)
    one = run_hidden("firesteel", "sql", "--format", "csv", "-e", "SELECT 1 AS n", folder=folder)
    return all(
        [
            check_report("The Python example", report, folder / "data"),
            expect("A UDF and a time zone", noon, "1970-01-01 17:30:00\n"),
            expect("firesteel sql", one, "n\n1\n"),
            check_tls(folder),
        ]
    )


def check_tls(folder: Path) -> bool:
    """The toolchain's certificates are hidden, so the package must use those that the user or the system names."""
    with Minio(folder / "minio", tls=True) as store:
        rows = f"s3a://{BUCKET}/rows"
        write = f"CREATE OR REPLACE TABLE t USING parquet LOCATION '{rows}' AS SELECT * FROM range(3)"
        read = f"SELECT count(*) AS n FROM parquet.`{rows}`"
        sql = ["firesteel", "sql", "--format", "csv", *store.flags(), "-e", f"{write}; {read}"]
        env = ["/usr/bin/env", "-u", "AWS_CA_BUNDLE", "-u", "SSL_CERT_FILE", "AWS_EC2_METADATA_DISABLED=true"]
        as_system = f'/bin/mount --bind "$0" {SYSTEM_CERTIFICATES} && exec "$@"'
        ways: dict[str, list[str | Path]] = {
            "SSL_CERT_FILE": [f"SSL_CERT_FILE={store.certificate}"],
            "the system's certificates": ["/bin/sh", "-c", as_system, store.certificate],
        }
        counts = {name: run_hidden(*env, *way, *sql, folder=folder) for name, way in ways.items()}
    return all(expect(f"S3 over TLS with {name}", count, "n\n3\n") for name, count in counts.items())


def check_cpp(archive: Path, folder: Path) -> bool:
    shutil.unpack_archive(archive, folder, filter="tar")
    package = folder / archive.name.removesuffix(".tar.gz")
    (folder / "CMakeLists.txt").write_text(CPP_PROJECT)
    (folder / "job.cpp").write_text(CPP_JOB)
    run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={package}", folder=folder)
    run("cmake", "--build", "build", folder=folder)
    output = run_hidden(package / "bin/firesteel", "submit", "--name", "counter", "build/job", folder=folder)
    return expect("A C++ application", output, "counter 5\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--from-git", action="store_true", help="have pip build the last commit from source instead")
    from_git = parser.parse_args().from_git
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if from_git:
            sys.exit(0 if check_python(f"git+file://{ROOT}", folder) else 1)
        subprocess.run([sys.executable, "-m", "tools.package", "--into", folder / "dist"], cwd=ROOT, check=True)
        (wheel,), (archive,) = folder.glob("dist/*.whl"), folder.glob("dist/*.tar.gz")
        size = wheel.stat().st_size
        print(f"The wheel has {size / 1e6:.1f} MB, and may have {LARGEST_WHEEL / 1e6:.0f}")
        sys.exit(0 if all([size < LARGEST_WHEEL, check_python(wheel, folder), check_cpp(archive, folder)]) else 1)


if __name__ == "__main__":
    main()
