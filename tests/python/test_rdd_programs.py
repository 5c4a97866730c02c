"""Whole RDD programs under `firesteel submit`."""

import re
import subprocess
from pathlib import Path

from tools.project import ROOT

EXAMPLES = ROOT / "examples/rdd"


def submit(*arguments: str | Path) -> str:
    return subprocess.run(["firesteel", "submit", *arguments], stdout=subprocess.PIPE, text=True, check=True).stdout


def test_the_examples(tmp_path: Path) -> None:
    (tmp_path / "words").write_text("ash anvil Bellows coal anvil bar\n" * 1000)
    lines = submit(EXAMPLES / "first_letters.py", tmp_path / "words")
    grouped, reduced = map(int, re.findall(r"\[\('a', 3000\), \('b', 2000\), \('c', 1000\)\], (\d+) bytes", lines))
    assert grouped > 20 * reduced
    assert submit(EXAMPLES / "mean_by_accumulator.py") == "The mean of 1000 numbers is 500.5\n"
    assert submit(EXAMPLES / "column_by_broadcast.py", "amps") == "The sum of amps is 18\n"
    assert submit(EXAMPLES / "page_rank.py").split()[::2][:2] == ["home", "about"]


def test_an_rdd_program_imports_no_pandas(tmp_path: Path) -> None:
    (tmp_path / "job.py").write_text("""import sys
from pyspark.core.context import SparkContext
from pyspark.rdd import RDD
rdd = SparkContext().range(1, numSlices=1).map(lambda _: "pandas" in sys.modules)
print(isinstance(rdd, RDD), rdd.collect(), "pandas" in sys.modules)
""")
    assert submit(tmp_path / "job.py") == "True [False] False\n"


def test_grouping_five_times_the_budget_takes_bounded_memory(tmp_path: Path) -> None:
    """Half of the values have one key, and the rest have many."""
    (tmp_path / "job.py").write_text("""from pathlib import Path
from pyspark import SparkContext
def peak_megabytes(_):
    return [int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) // 1024]
sc = SparkContext()
before = max(sc.range(2).mapPartitions(peak_megabytes).collect())
groups = sc.range(330_000, numSlices=2).map(lambda n: (n % 2 and n % 50_000, f"{n:1000}")).groupByKey()
print(groups.values().map(lambda group: sum(map(len, group))).sum())
print(max(sc.range(2).mapPartitions(peak_megabytes).collect()) - before)
""")
    total, growth = map(int, submit("--master", "local[2]", "--memory", "64m", tmp_path / "job.py").split())
    assert total == 330_000_000
    assert growth < 64
