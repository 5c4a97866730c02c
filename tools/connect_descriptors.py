"""Writes the Spark Connect protocol, as the installed PySpark client knows it, for `protoc --descriptor_set_in`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2
from pyspark.sql.connect.proto import base_pb2

# The server has no use for these, and they are slow to compile. Fields of their types become bytes, which are the same
# on the wire.
LEFT_OUT = ("spark/connect/ml.proto", "spark/connect/pipelines.proto")


def imported_files(file: Any) -> dict[str, Any]:
    """`file` and all that it imports, each after its own imports."""
    files: dict[str, Any] = {}
    for dependency in file.dependencies:
        files |= imported_files(dependency)
    return files | {file.name: file}


def make_left_out_fields_opaque(messages: Iterable[Any]) -> None:
    pool = base_pb2.DESCRIPTOR.pool
    for message in messages:
        make_left_out_fields_opaque(message.nested_type)
        for field in message.field:
            if field.type == field.TYPE_MESSAGE and pool.FindFileContainingSymbol(field.type_name[1:]).name in LEFT_OUT:
                field.type = field.TYPE_BYTES
                field.ClearField("type_name")


def main() -> None:
    result = descriptor_pb2.FileDescriptorSet()
    for name, source in imported_files(base_pb2.DESCRIPTOR).items():
        if name in LEFT_OUT:
            continue
        file = result.file.add()
        source.CopyToProto(file)
        if name.startswith("spark/"):
            file.options.optimize_for = file.options.CODE_SIZE
            file.dependency[:] = [dependency for dependency in file.dependency if dependency not in LEFT_OUT]
            make_left_out_fields_opaque(file.message_type)
    Path(sys.argv[1]).write_bytes(result.SerializeToString())


if __name__ == "__main__":
    main()
