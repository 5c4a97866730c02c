"""The PYTHONSTARTUP file of `firesteel pyspark`."""

import firesteel.shell

firesteel.shell.start(globals())
