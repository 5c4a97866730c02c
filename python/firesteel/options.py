"""spark-submit's flags, as settings."""

import argparse
import os
import re
from pathlib import Path

from firesteel.launch import MEMORY

_FLAGS = {
    "--master": ("spark.master", "URL", "local[N] for N threads, or a cluster; the default is all cores"),
    "--name": ("spark.app.name", "NAME", "the application's name"),
    "--memory": (MEMORY, "SIZE", "the engine's memory budget, such as 512m or 4g"),
    "--executor-cores": ("spark.executor.cores", "N", "on a cluster, the cores of each executor"),
    "--executor-memory": ("spark.executor.memory", "SIZE", "on a cluster, the memory budget of each executor"),
    "--num-executors": ("spark.executor.instances", "N", "on a cluster, the most executors"),
    "--total-executor-cores": ("spark.cores.max", "N", "on a cluster, the most cores"),
    "--py-files": ("spark.submit.pyFiles", "FILES", "modules and .zip files to import from, separated by commas"),
    "--files": ("spark.files", "FILES", "files for SparkFiles.get, separated by commas"),
    "--archives": ("spark.archives", "FILES", "archives to unpack for SparkFiles.get, separated by commas"),
    "--remote": ("spark.remote", "URL", "use this Spark Connect server instead of starting an engine"),
}
_JVM_FLAGS = {
    "--deploy-mode": "spark.submit.deployMode",
    "--driver-class-path": "spark.driver.extraClassPath",
    "--driver-cores": "spark.driver.cores",
    "--driver-java-options": "spark.driver.extraJavaOptions",
    "--driver-library-path": "spark.driver.extraLibraryPath",
    "--driver-memory": "spark.driver.memory",
    "--exclude-packages": "spark.jars.excludes",
    "--jars": "spark.jars",
    "--packages": "spark.jars.packages",
    "--queue": "spark.yarn.queue",
    "--repositories": "spark.jars.repositories",
}
_SWITCHES = ("-h", "--help", "-v", "--verbose", "--supervise", "--load-spark-defaults")
_PROPERTY = re.compile(r"((?:\\.|[^\\\s=:])+)\s*[=:]?\s*(.*)")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}


def new_parser(command: str, description: str, operands: str = "") -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=f"firesteel {command}",
        usage=f"%(prog)s [OPTION]... {operands}",
        description=description,
        epilog="spark-submit's flags for the JVM, such as --driver-memory and --jars, are accepted and have no effect.",
        allow_abbrev=False,
    )
    for flag, (key, value, explanation) in _FLAGS.items():
        parser.add_argument(flag, dest=key, metavar=value, help=explanation)
    parser.add_argument("-c", "--conf", action="append", default=[], metavar="KEY=VALUE", help="a Spark setting")
    parser.add_argument("--properties-file", metavar="FILE", help="settings; the default is spark-defaults.conf")
    for flag, key in _JVM_FLAGS.items():
        parser.add_argument(flag, dest=key, help=argparse.SUPPRESS)
    parser.add_argument("--class", dest="main_class", help=argparse.SUPPRESS)
    parser.add_argument("--load-spark-defaults", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("-v", "--verbose", "--supervise", action="store_true", help=argparse.SUPPRESS)
    return parser


def parse(parser: argparse.ArgumentParser, arguments: list[str]) -> tuple[dict[str, str], list[str]]:
    """Gives the settings, and the arguments after the flags. Flags win over --conf, and it over files."""
    flags, rest = _split(arguments)
    options = parser.parse_args(flags)
    settings: dict[str, str] = {}
    for path in _settings_files(options):
        try:
            settings |= read_properties(path.read_text(encoding="utf-8"))
        except (OSError, UnicodeError) as error:
            parser.error(f"cannot read {path}: {error}")
    for entry in options.conf:
        key, equals, text = entry.partition("=")
        if not key or not equals:
            parser.error(f"--conf takes KEY=VALUE, not '{entry}'")
        settings[key] = text
    settings |= {key: text for key, text in vars(options).items() if key.startswith("spark.") and text is not None}
    return settings, rest


def _split(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Joins each flag to its value, since argparse would take a value such as -Xss4m for a flag."""
    flags, rest = [], list(arguments)
    while rest and rest[0].startswith("-"):
        flag = rest.pop(0)
        flags.append(flag if flag in _SWITCHES or "=" in flag or not rest else f"{flag}={rest.pop(0)}")
    return flags, rest


def _settings_files(options: argparse.Namespace) -> list[Path]:
    named = [Path(options.properties_file)] if options.properties_file else []
    home = os.environ.get("SPARK_HOME")
    folder = os.environ.get("SPARK_CONF_DIR", home and f"{home}/conf")
    if not folder or (named and not options.load_spark_defaults):
        return named
    return [*Path(folder).glob("spark-defaults.conf"), *named]


def read_properties(text: str) -> dict[str, str]:
    """Java's format: `key value`, `key=value` or `key: value`, with comments, escapes and continued lines."""
    properties = {}
    lines = iter(text.split("\n"))
    for line in map(str.lstrip, lines):
        if line.startswith(("#", "!")):
            continue
        while (len(line) - len(line.rstrip("\\"))) % 2:
            line = line[:-1] + next(lines, "").lstrip()
        if found := _PROPERTY.match(line):
            properties[_unescape(found[1])] = _unescape(found[2].rstrip())
    return properties


def _unescape(text: str) -> str:
    def replace(escape: re.Match[str]) -> str:
        return chr(int(escape[1], 16)) if escape[1] else _ESCAPES.get(escape[2], escape[2])

    return re.sub(r"\\(?:u([0-9a-fA-F]{4})|(.))", replace, text)


def driver_python(settings: dict[str, str]) -> str | None:
    """The interpreter that the user chose for the program, if any. Passes the choice for workers on to the engine."""
    if workers := settings.get("spark.pyspark.python"):
        os.environ["PYSPARK_PYTHON"] = workers
    return (
        settings.get("spark.pyspark.driver.python")
        or workers
        or os.environ.get("PYSPARK_DRIVER_PYTHON")
        or os.environ.get("PYSPARK_PYTHON")
    )
