"""The process in which the engine runs Python functions. `src/python` is the other end."""
