"""Makes the wheel and the C++ package from the release build."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import tomllib
from pathlib import Path

from tools.project import BUILD, ROOT, cache_folder

TOOLCHAIN = Path(sys.prefix)
PROGRAMS = [BUILD / "bin/firesteel", BUILD / "bin/firesteel-server"]
MODULES = [BUILD / f"lib/libfiresteel_{name}.so" for name in ("avro", "cloud", "orc", "parquet")]
NO_CACHES = shutil.ignore_patterns("__pycache__")


def needed_libraries() -> set[Path]:
    """All but glibc's."""
    listing = subprocess.check_output(["ldd", *PROGRAMS, *MODULES], text=True)
    libraries = [*MODULES, *map(Path, re.findall(r"=> (.+) \(0x", listing))]
    return {path for path in libraries if path.is_relative_to(TOOLCHAIN) or path.is_relative_to(BUILD)}


def stage_engine(folder: Path) -> None:
    """bin/, lib/ and share/, which work anywhere. The toolchain's libraries look beside themselves already."""
    libraries = needed_libraries()
    for kind, sources in (("bin", PROGRAMS), ("lib", libraries)):
        (folder / kind).mkdir(parents=True)
        for source in {source.name: source for source in sources}.values():
            target = folder / kind / source.name
            shutil.copy(source, target)
            if source.is_relative_to(BUILD):
                subprocess.run(["patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/../lib", target], check=True)
    shutil.copytree(TOOLCHAIN / "share/zoneinfo", folder / "share/zoneinfo")  # For the ORC library.
    trust_system_certificates(folder / "lib/libcurl.so.4")
    shutil.copy(ROOT / "LICENSE", folder)
    (folder / "licenses/datasketches").mkdir(parents=True)  # Its headers are compiled in.
    for text in ("LICENSE", "NOTICE"):
        shutil.copy(next(cache_folder().glob(f"datasketches-*/{text}")), folder / "licenses/datasketches")
    copy_licences({library.name for library in libraries}, folder / "licenses")


def trust_system_certificates(curl: Path) -> None:
    """Google's and Azure's clients use the file that curl was built with, which only this machine has."""
    built_in = bytes(TOOLCHAIN / "ssl/cacert.pem")
    system = b"/etc/ssl/certs/ca-certificates.crt".ljust(len(built_in), b"\0")
    library = bytearray(curl.read_bytes())
    # Installing the library shortened a long placeholder, so there is room for a longer path too.
    for found in re.finditer(re.escape(built_in), bytes(library)):
        library[found.start() : found.start() + len(system)] = system
    curl.write_bytes(library)


def copy_licences(library_names: set[str], folder: Path) -> None:
    for record in TOOLCHAIN.glob("conda-meta/*.json"):
        package = json.loads(record.read_text())
        if any(f"lib/{name}" in package["files"] for name in library_names):
            target = folder / f"{package['name']}-{package['version']}"
            target.mkdir(parents=True)
            (target / "SPDX").write_text(package["license"] + "\n")
            for texts in Path(package["extracted_package_dir"]).glob("info/licenses"):
                shutil.copytree(texts, target, dirs_exist_ok=True)


def oldest_glibc() -> str:
    return next(TOOLCHAIN.glob("conda-meta/sysroot_*.json")).name.split("-")[2]


def write_metadata(folder: Path, version: str) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    files = {
        "METADATA": [
            "Metadata-Version: 2.4",
            f"Name: {project['name']}",
            f"Version: {version}",
            f"Summary: {project['description']}",
            f"License-Expression: {project['license']}",
            f"Requires-Python: {project['requires-python']}",
            *(f"Requires-Dist: {requirement}" for requirement in project["dependencies"]),
            *(f"Provides-Extra: {extra}" for extra in extras),
            *(f'Requires-Dist: {needed}; extra == "{extra}"' for extra in extras for needed in extras[extra]),
        ],
        "WHEEL": [
            "Wheel-Version: 1.0",
            "Root-Is-Purelib: false",
            f"Tag: py3-none-manylinux_{oldest_glibc().replace('.', '_')}_x86_64",
        ],
        "entry_points.txt": ["[console_scripts]", *map(" = ".join, project["scripts"].items())],
    }
    folder.mkdir()
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n")


def build_wheel(engine: Path, version: str, destination: Path) -> None:
    stage = engine.with_name("wheel")
    shutil.copytree(engine, stage / "firesteel")
    shutil.copytree(ROOT / "python/firesteel", stage / "firesteel", ignore=NO_CACHES, dirs_exist_ok=True)
    # To depend on pyspark-client would make pip write it over an installed pyspark. So the wheel carries a copy, which
    # the .pth file puts last on the path.
    client = Path(sysconfig.get_path("purelib"), "pyspark")
    shutil.copytree(client, stage / "firesteel/client/pyspark", ignore=NO_CACHES)
    (stage / "firesteel-client.pth").write_text("firesteel/client\n")
    write_metadata(stage / f"firesteel-{version}.dist-info", version)
    subprocess.run([sys.executable, "-m", "wheel", "pack", stage, "--dest-dir", destination], check=True)


def build_cpp_package(engine: Path, version: str, destination: Path) -> None:
    name = f"firesteel-{version}-linux-x86_64"
    stage = engine.with_name(name)
    shutil.copytree(engine, stage)
    shutil.copytree(ROOT / "include", stage / "include")
    shutil.copytree(ROOT / "python", stage / "python", ignore=NO_CACHES)
    (stage / "worker").symlink_to("python/firesteel/worker")
    cmake_folder = stage / "lib/cmake/Firesteel"
    cmake_folder.mkdir(parents=True)
    shutil.copy(ROOT / "cmake/FiresteelConfig.cmake", cmake_folder)
    shutil.copy(BUILD / "FiresteelConfigVersion.cmake", cmake_folder)
    with tarfile.open(destination / f"{name}.tar.gz", "w:gz", compresslevel=4) as archive:
        archive.add(stage, name)
    print(f"Packed {destination / name}.tar.gz")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev package", description=__doc__)
    parser.add_argument("--into", type=Path, default=ROOT / "dist", metavar="FOLDER", help="default: dist")
    parser.add_argument("--wheel-only", action="store_true")
    options = parser.parse_args()
    options.into.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([PROGRAMS[0], "--version"], text=True).split()[1]
    with tempfile.TemporaryDirectory() as scratch:
        engine = Path(scratch, "engine")
        stage_engine(engine)
        build_wheel(engine, version, options.into)
        if not options.wheel_only:
            build_cpp_package(engine, version, options.into)


if __name__ == "__main__":
    main()
