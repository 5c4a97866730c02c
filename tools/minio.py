"""A real S3 server on loopback, for tests."""

import os
import socket
import ssl
import subprocess
import time
import urllib.request
from pathlib import Path
from typing import Self

BUCKET = "lake"
ACCESS_KEY = "test-access-key"
SECRET_KEY = "s3cr3t/of+the-store"
REGION = "us-east-1"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Minio:
    """Serves the one bucket BUCKET, whose objects are folders below `self.bucket_folder`."""

    def __init__(self, folder: Path, *, tls: bool = False) -> None:
        self.bucket_folder = folder / "data" / BUCKET
        self.bucket_folder.mkdir(parents=True)
        self.certificate = folder / "public.crt"
        if tls:
            key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", "private.key"]
            names = ["-subj", "/CN=minio", "-addext", "subjectAltName=IP:127.0.0.1"]
            request = ["openssl", "req", "-x509", *key, *names, "-out", self.certificate.name]
            subprocess.run(request, cwd=folder, check=True, capture_output=True)
        address = f"127.0.0.1:{free_port()}"
        self.endpoint = f"{'https' if tls else 'http'}://{address}"
        self.process = subprocess.Popen(
            ["minio", "server", "--quiet", "--address", address, "--certs-dir", folder, folder / "data"],
            stdout=subprocess.DEVNULL,
            env={
                "PATH": os.environ["PATH"],
                "HOME": str(folder),
                "MINIO_ROOT_USER": ACCESS_KEY,
                "MINIO_ROOT_PASSWORD": SECRET_KEY,
                "MINIO_UPDATE": "off",
                "MINIO_BROWSER": "off",
                "MINIO_CI_CD": "on",  # It then reserves little memory.
            },
        )
        self.wait_until_ready(ssl.create_default_context(cafile=self.certificate) if tls else None)

    def wait_until_ready(self, trusted: ssl.SSLContext | None) -> None:
        client = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trusted)
        )
        deadline = time.monotonic() + 90
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                client.open(f"{self.endpoint}/minio/health/cluster", timeout=5).close()
            except OSError:
                time.sleep(0.05)
            else:
                return
        self.process.kill()
        raise RuntimeError("MinIO did not start")

    def settings(self) -> dict[str, str]:
        return {
            "fs.s3a.endpoint": self.endpoint,
            "fs.s3a.endpoint.region": REGION,
            "fs.s3a.path.style.access": "true",
            "fs.s3a.access.key": ACCESS_KEY,
            "fs.s3a.secret.key": SECRET_KEY,
        }

    def flags(self) -> list[str]:
        """The settings, for the command line."""
        return [f"--conf=spark.hadoop.{key}={value}" for key, value in self.settings().items()]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
