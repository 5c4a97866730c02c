"""What a process needs in its environment to be let into a cluster, and to keep Ray from looking outside it."""

import os
from typing import NamedTuple

_TLS_VARIABLES = ("RAY_TLS_SERVER_CERT", "RAY_TLS_SERVER_KEY", "RAY_TLS_CA_CERT")
_S3_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
_S3_PLACE = ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_REGION", "AWS_DEFAULT_REGION")


class TlsFiles(NamedTuple):
    certificate: str
    key: str
    authority: str


def keep_ray_inside() -> None:
    """Ray reads these when it is imported."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # Else Ray finds its address from the route to 8.8.8.8.


def variables_for(token_file: str, tls: TlsFiles | None) -> dict[str, str]:
    """They name files, and hold no secret."""
    variables = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": "", "RAY_AUTH_TOKEN_PATH": token_file}
    return variables | {"RAY_USE_TLS": "1" if tls else "0"} | dict(zip(_TLS_VARIABLES, tls or (), strict=False))


def tls_of_this_node() -> dict[str, str] | None:
    """The shuffle port uses TLS wherever Ray does, with the same files."""
    if os.environ.get("RAY_USE_TLS", "0").lower() not in ("1", "true"):
        return None
    return TlsFiles(*(os.environ[name] for name in _TLS_VARIABLES))._asdict()


def store_variables() -> dict[str, str]:
    """Tasks must reach the S3 that the driver does. Its keys replace all three of a node's, which would not mix."""
    keys = {name: os.environ.get(name, "") for name in _S3_KEYS} if os.environ.get(_S3_KEYS[0]) else {}
    return keys | {name: os.environ[name] for name in _S3_PLACE if name in os.environ}
