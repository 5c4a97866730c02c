"""RDD.pipe, in a worker."""

import contextlib
import shlex
import subprocess
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any


def pipe(command: str, environment: dict[str, str], check: bool, elements: Iterable[Any]) -> Iterator[str]:
    process = subprocess.Popen(shlex.split(command), env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert process.stdin is not None and process.stdout is not None
    with ThreadPoolExecutor(1) as feeder, process.stdout:
        feeding = feeder.submit(_feed, elements, process.stdin)
        try:
            for line in process.stdout:
                yield line.removesuffix(b"\n").decode()
            feeding.result()
            process.wait()
        finally:
            process.kill()
            process.wait()
    if check and process.returncode:
        raise RuntimeError(f"[PIPE_FUNCTION_EXITED] The command `{command}` ended with status {process.returncode}.")


def _feed(elements: Iterable[Any], sink: IO[bytes]) -> None:
    """A command such as `head` need not read all of it."""
    with contextlib.suppress(BrokenPipeError), sink:
        sink.writelines(str(element).rstrip("\n").encode() + b"\n" for element in elements)
