"""`firesteel submit` and `firesteel pyspark`."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from firesteel.options import read_properties
from tools.check_clients import ALL_ROWS, EXAMPLE, check_report, generate_ratings
from tools.project import BUILD

SESSION = "from pyspark.sql import SparkSession, functions as F\nspark = SparkSession.builder.getOrCreate()\n"


@pytest.fixture(autouse=True)
def scratch(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """TMPDIR, too deep to hold a socket by its own path. The test works in the folder above."""
    folder = tmp_path / ("deep" * 30)
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.chdir(tmp_path)
    return folder


def firesteel(*arguments: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(["firesteel", *arguments], input=stdin, capture_output=True, text=True, timeout=120)


def write_job(text: str) -> str:
    Path("job.py").write_text(text)
    return "job.py"


def is_running(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_flags_reach_the_job_and_only_its_output_is_printed(scratch: Path) -> None:
    Path("lib").mkdir()
    Path("lib/helper.py").write_text("def double(n):\n    return 2 * n\n")
    Path("words.txt").write_text("from a file")
    Path("spark.conf").write_text("spark.a  file\nspark.b=file\nspark.app.name file\n")
    job = write_job(f"""import sys, helper
from pyspark import SparkFiles
{SESSION}
print(__name__, sys.argv[1:], spark.sparkContext.appName, spark.sparkContext.defaultParallelism)
print([spark.conf.get(key) for key in ("spark.a", "spark.b", "spark.driver.extraJavaOptions")])
print(spark.range(21, 22).select(F.udf(helper.double, "long")("id")).first()[0])
print(open(SparkFiles.get("words.txt")).read())
sys.exit(3)
""")
    flags = "--master local[3] --name flag --conf spark.b=x=y --properties-file spark.conf --driver-memory=2g "
    flags += "--executor-memory 1g --driver-java-options -Xss4m --py-files lib/helper.py --files words.txt"
    result = firesteel("submit", *flags.split(), job, "--name", "own", "--", "")
    assert (result.returncode, result.stderr) == (3, "")
    assert result.stdout.splitlines() == [
        "__main__ ['--name', 'own', '--', ''] flag 3",
        "['file', 'x=y', '-Xss4m']",
        "42",
        "from a file",
    ]
    assert list(scratch.iterdir()) == []


def test_a_traceback_starts_in_the_job() -> None:
    result = firesteel("submit", write_job(SESSION + "spark.range(1).select('none')"))
    assert result.returncode == 1
    assert result.stderr.split("Traceback (most recent call last):\n")[1].split(",")[0].endswith('job.py"')
    assert "UNRESOLVED_COLUMN" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--class", "Main", "app.jar"], "Spark Connect"),
        (["none.py"], "There is no file none.py"),
        (["--conf", "novalue", "job.py"], "KEY=VALUE"),
        (["--nonsense", "1", "job.py"], "--nonsense"),
        (["--properties-file", "none.conf", "job.py"], "cannot read none.conf"),
        (["--memory", "plenty", "job.py"], "plenty"),
        ([], "name the application"),
    ],
)
def test_a_bad_command_line_is_explained(arguments: list[str], message: str) -> None:
    write_job(SESSION)
    result = firesteel("submit", *arguments)
    assert result.returncode != 0
    assert message in result.stderr


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_the_engine_ends_with_the_job_in_mid_query(ending: signal.Signals) -> None:
    job = write_job(f"""import os, sys
{SESSION}
if os.fork() == 0:  # A child that lingers must not keep the engine alive.
    sys.stdin.read()
    os._exit(0)
print(spark.sparkContext._connection.engine._process.pid, flush=True)
spark.range(10**15).agg(F.max(F.col("id") % 7)).collect()
""")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["firesteel", "submit", job], **pipes) as process:
        engine = int(process.stdout.readline())
        time.sleep(0.2)
        os.kill(process.pid, ending)
        assert process.wait(60) == -ending
        deadline = time.monotonic() + 60
        while is_running(engine) and time.monotonic() < deadline:
            time.sleep(0.01)
        assert not is_running(engine)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_job_leaves_no_folder_behind(scratch: Path, ending: signal.Signals) -> None:
    kept = scratch / "firesteel-other"
    kept.mkdir()
    (kept / "data").touch()
    job = write_job(f"""import os
from pyspark import SparkFiles
{SESSION}
spark.sparkContext.broadcast("value")
os.symlink({str(kept)!r}, SparkFiles.get("link"))
os.kill(os.getpid(), {ending.value})
""")
    assert firesteel("submit", job).returncode == -ending  # The engine shares the job's stderr, so it has ended too.
    assert list(scratch.iterdir()) == [kept]
    assert (kept / "data").exists()


def test_the_engine_removes_no_folder_but_a_private_one(scratch: Path) -> None:
    result = firesteel("server", "--socket", scratch / "socket", "--exit-with-stdin", "--remove-socket-folder")
    assert result.returncode != 0
    assert "firesteel-*" in result.stderr
    assert scratch.is_dir()


def test_files_may_be_globs_and_have_aliases() -> None:
    Path("conf").mkdir()
    for name in ("conf/a.txt", "conf/b.txt", "conf/c.ini", "d.txt", "e[1]#.txt"):
        Path(name).write_text(name)
    job = write_job(f"""import os
from pyspark import SparkFiles
{SESSION}
print(*sorted(os.listdir(SparkFiles.getRootDirectory())), open(SparkFiles.get("alias")).read())
""")
    result = firesteel("submit", "--files", "conf/*.txt,none/*,d.txt#alias,e[1]#.txt", job)
    assert (result.stdout, result.stderr) == ("a.txt alias b.txt d.txt e[1]#.txt d.txt\n", "")
    assert "cannot all be named one" in firesteel("submit", "--files", "conf/*.txt#one", job).stderr


def test_a_job_never_starts_the_threads_on_which_closing_a_session_can_deadlock() -> None:
    job = write_job(f"""from pyspark.sql.connect.client.reattach import ExecutePlanResponseReattachableIterator
{SESSION}
spark.sql("SELECT 1").collect()
next(spark.range(9).toLocalIterator())
print(ExecutePlanResponseReattachableIterator._release_thread_pool_instance)
""")
    assert firesteel("submit", job).stdout == "None\n"


def test_the_shell_has_a_session() -> None:
    result = firesteel("pyspark", "--name", "typed", stdin="print(sc.appName, spark.range(7).count())\n")
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "typed 7")


def test_the_python_example_gives_the_right_answers(tmp_path: Path) -> None:
    generate_ratings(tmp_path)
    result = firesteel("submit", EXAMPLE / "report.py", tmp_path, *ALL_ROWS)
    assert check_report("submit", result.stdout, tmp_path), result.stderr


def test_a_native_application_gets_the_settings(tmp_path: Path) -> None:
    generate_ratings(tmp_path)
    application = (BUILD / "bin/movielens", "metrics=2", tmp_path)
    assert "times_rated" in firesteel("submit", "--name", "native", *application).stdout
    assert "maybe" in firesteel("submit", "--conf", "spark.sql.ansi.enabled=maybe", *application).stderr


def test_properties_are_read_as_java_reads_them() -> None:
    text = "# a comment \\\n! another\na=1\n  b : two words \nc\td\\\n   e\nf\\:g=\\u00e9\\t\\\\\nempty\n"
    assert read_properties(text) == {"a": "1", "b": "two words", "c": "de", "f:g": "é\t\\", "empty": ""}
