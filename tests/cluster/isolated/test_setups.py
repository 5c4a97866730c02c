"""The ways in which a cluster comes to be, and what keeps each one closed."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import grpc
import psutil
import pytest

from tests.cluster.isolated.watching import (
    SUM_BY_SHUFFLE,
    assert_sums,
    executors,
    processes,
    run_sql,
    session,
    signal_all,
    tree,
    wait_until,
)
from tools.standalone import Standalone

NETWORK = "10.77.0"
ALL_SHUFFLED = "SELECT count(*) FROM (SELECT /*+ REPARTITION(6) */ id FROM range(0, 100000, 1, 6) DISTRIBUTE BY id)"


def needs(program: str) -> pytest.MarkDecorator:
    return pytest.mark.skipif(shutil.which(program) is None, reason=f"{program} is not installed")


def nothing_runs() -> bool:
    return not any(map(processes, ("ray::", "raylet", "gcs_server", "firesteel-server", "firesteel.cluster")))


@pytest.fixture(autouse=True)
def ends_clean() -> Iterator[None]:
    yield
    wait_until(nothing_runs, seconds=20)


@needs("strace")
def test_a_local_cluster_looks_at_no_other_address(tmp_path: Path) -> None:
    """The product gets neither ./dev's variables, nor those by which tools.isolated keeps Ray from doing so."""
    bare = {
        name: text
        for name, text in os.environ.items()
        if not name.startswith(("RAY_", "FIRESTEEL_ENGINE", "PYTHONPATH"))
    }
    (tmp_path / "tmp").mkdir()
    trace = ["strace", "-f", "--seccomp-bpf", "-qq", "-o", "trace", "-e", "trace=connect,sendto,sendmsg,sendmmsg"]
    command = [*trace, "firesteel", "sql", "--master", "local-cluster[2,1,512]", "--format", "csv", "-e", ALL_SHUFFLED]
    environment = bare | {"HOME": str(tmp_path), "TMPDIR": str(tmp_path / "tmp")}
    assert_sums(subprocess.run(command, env=environment, capture_output=True, text=True))
    calls = (tmp_path / "trace").read_text(errors="replace")
    addresses = set(re.findall(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"', calls))
    assert addresses
    assert addresses <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
    assert "htons(53)" not in calls
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["tmp", "trace"]


def test_a_local_cluster_ends_with_its_killed_driver(tmp_path: Path) -> None:
    (tmp_path / "job.py").write_text(
        "from pyspark import SparkContext\n"
        "kept = SparkContext().range(1000, numSlices=4).keyBy(str).partitionBy(4).cache()\n"
        "print(kept.count(), flush=True)\ninput()\n"
    )
    (tmp_path / "tmp").mkdir()
    command = ["firesteel", "submit", "--master", "local-cluster[3,1,2048]", "job.py"]
    environment = os.environ | {"TMPDIR": str(tmp_path / "tmp")}
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as driver:
        assert driver.stdout.readline() == b"1000\n"
        assert len({executor.cwd().rpartition("/")[0] for executor in executors()}) == 3
        driver.kill()
    wait_until(lambda: nothing_runs() and not any((tmp_path / "tmp").iterdir()), seconds=20)


def test_ray_that_someone_else_started(tmp_path: Path) -> None:
    """`firesteel cluster stop` leaves it alone, too."""
    environment = os.environ | {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": "t" * 32}
    start = ["ray", "start", "--head", "--block", "--num-cpus=2", "--include-dashboard=false", "--port=6379"]
    start += [f"--object-store-memory={100 << 20}"]
    with subprocess.Popen(start, env=environment, stdout=subprocess.PIPE, text=True) as head:
        try:
            assert any("Ray runtime started" in line for line in head.stdout)
            subprocess.run(["firesteel", "cluster", "stop"], check=True)
            command = ["firesteel", "sql", "--master", "ray", "--format", "csv", "-e", ALL_SHUFFLED]
            assert_sums(subprocess.run(command, env=environment, capture_output=True, text=True))
            wait_until(lambda: not any(Path(os.environ["TMPDIR"]).glob("firesteel-executor-*")), seconds=15)
        finally:
            signal_all(tree(head.pid), 9)


def test_tokens_and_secrets(tmp_path: Path) -> None:
    secret = "not-for-any-log"
    with Standalone(tmp_path / "nodes", workers=1) as cluster:
        (tmp_path / "other").write_text("another token, which is wrong")
        for flags in (["--token-file", "other"], ["--token-file", "none"]):
            start = ["firesteel", "cluster", "start", "--master", cluster.url, *flags]
            refused = subprocess.run(start, capture_output=True, text=True)
            assert (refused.returncode, "token" in refused.stderr) == (1, True)

        join = [sys.executable, "-c", f"import ray; ray.init({cluster.url.removeprefix('spark://')!r})"]
        refused = subprocess.run(join, env=os.environ | {"RAY_AUTH_MODE": "disabled"}, capture_output=True, text=True)
        assert (refused.returncode, "token" in refused.stderr) == (1, True)

        assert "without TLS" in run_sql(cluster.url, "--conf", "spark.network.crypto.enabled=true").stderr

        with session(cluster.url, executorEnv_KEY=secret, hadoop_fs_s3a_secret_key=secret) as spark:
            shown = spark.sparkContext.range(1).map(lambda _: print(os.environ["KEY"]) or os.environ["KEY"])
            assert shown.collect() == [secret]
            with pytest.raises(Exception, match=secret):
                spark.sql(f"SELECT raise_error('{secret}' || id) FROM range(4)").collect()
            token = Path.home().joinpath(".firesteel/cluster/token")
            assert token.stat().st_mode & 0o077 == 0
            logs = b"".join(path.read_bytes() for path in cluster.folder.glob("*/session_*/**/*") if path.is_file())
            assert b"Executor" in logs
            for hidden in (secret, token.read_text()):
                assert hidden.encode() not in logs
                assert not processes(hidden)
    assert not any(cluster.folder.iterdir())


def make_certificates(folder: Path) -> list[str]:
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"]
    signed = ["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost"]
    for name, more in (("ca", []), ("node", signed)):
        files = ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.crt"]
        subprocess.run(["openssl", "req", "-x509", *key, *files, *more], cwd=folder, check=True, capture_output=True)
    return ["--tls-cert", "node.crt", "--tls-key", "node.key", "--tls-ca", "ca.crt"]


def test_tls(tmp_path: Path) -> None:
    authority, key, certificate = (tmp_path / name for name in ("ca.crt", "node.key", "node.crt"))
    with (
        Standalone(tmp_path / "nodes", workers=2, flags=make_certificates(tmp_path)) as cluster,
        session(cluster.url, network_crypto_enabled="true") as spark,
    ):
        assert spark.sql(ALL_SHUFFLED).first()[0] == 100_000
        (port,) = [each.laddr.port for each in executors()[0].net_connections() if each.status == psutil.CONN_LISTEN]
        address = f"127.0.0.1:{port}"
        stranger = grpc.ssl_channel_credentials(authority.read_bytes())
        member = grpc.ssl_channel_credentials(authority.read_bytes(), key.read_bytes(), certificate.read_bytes())
        for channel, outcome in (
            (grpc.insecure_channel(address), grpc.StatusCode.UNAVAILABLE),
            (grpc.secure_channel(address, stranger), grpc.StatusCode.UNAVAILABLE),
            (grpc.secure_channel(address, member), grpc.StatusCode.UNAUTHENTICATED),
        ):
            with channel, pytest.raises(grpc.RpcError) as refusal:
                channel.unary_unary("/firesteel.Shuffle/Fetch")(b"", timeout=10)
            assert refusal.value.code() == outcome


def ip(words: str, prefix: tuple[str, ...] = ()) -> None:
    subprocess.run([*prefix, "ip", *words.split()], check=True)


@pytest.fixture
def machines(tmp_path: Path) -> Iterator[list[tuple[str, ...]]]:
    """What to put before a command to run it on each of three machines, on one switch and each with its own disk."""
    ip("link add switch type bridge")
    ip(f"address add {NETWORK}.1/24 dev switch")
    ip("link set switch up")
    (tmp_path / "nodes").mkdir()
    (tmp_path / "driver").mkdir()
    hold = "mount -t tmpfs none nodes && mount -t tmpfs none driver && echo up && read never"
    holders, prefixes = [], []
    for number in (2, 3, 4):
        command = ["unshare", "--net", "--mount", "sh", "-c", hold]
        holders.append(holder := subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        assert holder.stdout.readline()
        prefixes.append(inside := ("nsenter", f"--target={holder.pid}", "--net", "--mount"))
        ip(f"link add wire{number} master switch up type veth peer name eth0 netns {holder.pid}")
        for words in (f"address add {NETWORK}.{number}/24 dev eth0", "link set eth0 up", "link set lo up"):
            ip(words, inside)
    yield prefixes
    for holder in holders:
        holder.communicate()
    ip("link delete switch")


@needs("ip")
def test_workers_in_separate_network_namespaces(machines: list[tuple[str, ...]], tmp_path: Path) -> None:
    (tmp_path / "driver/shipped.py").write_text("FACTOR = 3\n")
    (tmp_path / "driver/job.py").write_text(f"""import os, shipped, time
from pyspark.sql import SparkSession, functions as F
spark = SparkSession.builder.getOrCreate()
offset = spark.sparkContext.broadcast(1)
def place(_):
    time.sleep(0.5)
    return os.readlink("/proc/self/ns/net"), shipped.FACTOR + offset.value
places = spark.sparkContext.range(9, numSlices=9).map(place).reduceByKey(int.__add__).collectAsMap()
print(len(places), sum(places.values()), os.readlink("/proc/self/ns/net") in places)
print(spark.range(10).select(F.sum(F.udf(lambda n: n * shipped.FACTOR, "long")("id"))).first()[0])
print(spark.sql({SUM_BY_SHUFFLE!r}).first()[0], spark.sql({ALL_SHUFFLED!r}).first()[0])
""")
    with Standalone(tmp_path / "nodes", workers=0, host=f"{NETWORK}.1") as cluster:
        for machine in machines:
            cluster.add_worker(prefix=machine)
        status = subprocess.check_output(["firesteel", "cluster", "status"], text=True)
        assert re.findall(rf"{NETWORK}\.(\d): 1 of 1 cores", status) == ["2", "3", "4"]
        command = ["firesteel", "submit", "--master", cluster.url, "--py-files", "driver/shipped.py", "driver/job.py"]
        printed = subprocess.check_output(command, text=True, env=os.environ | {"TMPDIR": str(tmp_path / "driver")})
        assert printed.splitlines() == ["3 36 False", "135", "100000 100000"]
