"""The `firesteel` command that pip installs. The native one hands its Python subcommands over to this too."""

import os
import sys

from firesteel.locations import program


def main() -> None:
    command, arguments = sys.argv[1:2], sys.argv[2:]
    if command == ["submit"]:
        from firesteel import submit

        submit.main(arguments)
    elif command == ["pyspark"]:
        from firesteel import shell

        shell.main(arguments)
    elif command == ["cluster"]:
        from firesteel.cluster import command as cluster

        cluster.main(arguments)
    else:
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        native = program("firesteel")
        os.execv(native, [native, *sys.argv[1:]])
