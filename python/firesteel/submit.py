"""`firesteel submit`: runs a PySpark script in this process, or hands over to a C++ application."""

import builtins
import os
import shutil
import sys
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from firesteel import launch, launcher, options

_JAR_ADVICE = (
    "Firesteel has no JVM, so it cannot run a jar. Start `firesteel server`, and connect to it from your Java or Scala "
    "program with Apache's Spark Connect client (org.apache.spark:spark-connect-client-jvm) and "
    "SparkSession.builder().remote(...). See docs/jvm-clients.md."
)


def main(arguments: list[str], *, in_chosen_python: bool = False) -> None:
    parser = options.new_parser("submit", "Run a PySpark script or a C++ application.", "APP [ARGUMENT]...")
    settings, command = options.parse(parser, arguments)
    if not command:
        parser.error("name the application to run")
    application = Path(command[0].removeprefix("file://"))
    if application.suffix == ".jar":
        _fail(_JAR_ADVICE)
    if not application.is_file():
        _fail(f"There is no file {application}.")
    settings.setdefault("spark.app.name", application.name)
    if _is_native(application):
        _hand_over_native(application, command[1:], settings)
    python = options.driver_python(settings)
    is_seeded = "PYTHONHASHSEED" in os.environ
    os.environ.setdefault("PYTHONHASHSEED", "0")  # As under spark-submit, the program hashes as its workers do.
    if not in_chosen_python and (not is_seeded or (python and shutil.which(python) != sys.executable)):
        _hand_over([python or sys.executable, "-m", "firesteel.submit", *arguments])
    _run_script(application.absolute(), command[1:], settings)


def _fail(message: str) -> NoReturn:
    sys.exit(f"firesteel submit: {message}")


def _is_native(application: Path) -> bool:
    with application.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def _hand_over(command: list[str]) -> NoReturn:
    try:
        os.execvp(command[0], command)
    except OSError as error:
        _fail(f"{command[0]} could not be run: {error.strerror}.")


def _hand_over_native(application: Path, arguments: list[str], settings: dict[str, str]) -> NoReturn:
    """SparkSession::Builder reads these variables, up to the first that is empty."""
    for number, entry in enumerate([*map("=".join, settings.items()), ""]):
        os.environ[f"FIRESTEEL_CONF_{number}"] = entry
    _hand_over([str(application.absolute()), *arguments])


def _run_script(script: Path, arguments: list[str], settings: dict[str, str]) -> None:
    launch.current.settings, launch.current.owns_process = settings, True
    if "spark.remote" not in settings:
        launch.current.start_engine()
    if not getattr(sys.flags, "safe_path", False):
        del sys.path[0]
    try:
        launcher.activate()
    except ImportError as error:
        _fail(str(error))
    sys.path[:0] = [str(script.resolve().parent), *_module_paths(settings)]
    sys.argv = [str(script), *arguments]
    _run_as_main(script)


def _module_paths(settings: dict[str, str]) -> list[str]:
    """The script may import its --py-files before it makes a context."""
    from firesteel.files import local_path

    paths = [
        local_path(entry.strip()) for entry in settings.get("spark.submit.pyFiles", "").split(",") if entry.strip()
    ]
    return [str(path.parent if path.suffix == ".py" else path) for path in paths]


def _run_as_main(script: Path) -> None:
    """Unlike under runpy, the module stays __main__ for the threads and exit handlers that outlast its last line."""
    module = ModuleType("__main__")
    module.__dict__.update(__file__=str(script), __builtins__=builtins)
    sys.modules["__main__"] = module
    try:
        exec(compile(script.read_bytes(), script, "exec", dont_inherit=True), module.__dict__)
    except Exception as error:
        assert error.__traceback__ is not None
        error.__traceback__ = error.__traceback__.tb_next  # Starts at the script's own first frame.
        sys.excepthook(type(error), error, error.__traceback__)
        sys.exit(1)


if __name__ == "__main__":
    main(sys.argv[1:], in_chosen_python=True)
