"""Queries derived from TPC-H and TPC-DS, over Parquet files that other tools write."""

import argparse
import subprocess
import venv
from pathlib import Path

from bench import queries
from bench.file_data import cached
from tools.project import cache_folder

GENERATORS = ["tpchgen-cli", "duckdb-extensions", "duckdb-extension-tpch", "duckdb-extension-tpcds"]

# Other values that TPC-H allows for each query's parameters. They are replaced in this order.
OTHER_PARAMETERS: dict[str, dict[str, str]] = {
    "1": {"1998-09-02": "1998-08-17"},
    "2": {"= 15": "= 33", "BRASS": "COPPER", "EUROPE": "AFRICA"},
    "3": {"BUILDING": "MACHINERY", "1995-03-15": "1995-03-07"},
    "4": {"1993-07-01": "1996-02-01", "1993-10-01": "1996-05-01"},
    "5": {"ASIA": "MIDDLE EAST", "1995-": "1997-", "1994-": "1996-"},
    "6": {"1995-": "1997-", "1994-": "1996-", "0.05": "0.02", "0.07": "0.04", "< 24": "< 25"},
    "7": {"FRANCE": "KENYA", "GERMANY": "PERU"},
    "8": {"BRAZIL": "JAPAN", "AMERICA": "ASIA", "ECONOMY ANODIZED STEEL": "LARGE PLATED TIN"},
    "9": {"green": "orchid"},
    "10": {"1994-01-01": "1994-09-01", "1993-10-01": "1994-06-01"},
    "11": {"GERMANY": "VIETNAM"},
    "12": {"MAIL": "RAIL", "'SHIP'": "'FOB'", "1995-": "1998-", "1994-": "1997-"},
    "13": {"special": "pending", "requests": "accounts"},
    "14": {"1995-09-01": "1993-04-01", "1995-10-01": "1993-05-01"},
    "15": {"1996-01-01": "1994-08-01", "1996-04-01": "1994-11-01"},
    "16": {"#45": "#12", "MEDIUM POLISHED": "SMALL BRUSHED", "49, 14, 23, 45": "7, 28, 41, 16"},
    "17": {"#23": "#51", "MED BOX": "JUMBO CAN"},
    "18": {"> 300": "> 313"},
    "19": {"#12": "#41", "#23": "#15", "#34": "#53"},
    "20": {"forest": "lemon", "CANADA": "EGYPT", "1995-": "1996-", "1994-": "1995-"},
    "21": {"SAUDI ARABIA": "ROMANIA"},
    "22": {"'13', '31', '23'": "'11', '24', '33'"},
}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("suite_name", choices=["h", "ds"])
    parser.add_argument("--scale", default="1", help="the scale factor")
    parser.add_argument("--writer", choices=["tpchgen", "duckdb"], default="tpchgen", help="of TPC-H's files")
    parser.add_argument("--other-parameters", action="store_true", help="for TPC-H")
    queries.add_options(parser, default_engines=["firesteel", "duckdb"])


def _generated(suite: str, scale: str, writer: str) -> Path:
    def write(folder: Path) -> None:
        environment = cache_folder() / "generators"
        venv.create(environment, symlinks=True, with_pip=True)
        python = environment / "bin/python"
        subprocess.run([python, "-m", "pip", "install", "--quiet", *GENERATORS], check=True)
        generator = Path(__file__).with_name("tpc_generator.py")
        subprocess.run([python, "-I", generator, suite, scale, writer, folder], check=True)

    return cached(f"{suite}-{scale}-{writer}", write)


def load(suite: str, scale: str, writer: str) -> tuple[Path, dict[str, str]]:
    """The folder of the tables, and the queries by their numbers."""
    folder = _generated(f"tpc{suite}", scale, writer if suite == "h" else "duckdb")
    texts = {str(int(path.stem)): path.read_text().rstrip("; \n") for path in sorted(folder.glob("*.sql"))}
    if suite == "h":
        texts["11"] = texts["11"].replace("0.0001000000", f"{0.0001 / float(scale):.10f}")
    return folder, texts


def run(options: argparse.Namespace) -> None:
    folder, texts = load(options.suite_name, options.scale, options.writer)
    if options.suite_name == "h" and options.other_parameters:
        for name, replacements in OTHER_PARAMETERS.items():
            for old, new in replacements.items():
                texts[name] = texts[name].replace(old, new)
    queries.compare(folder, texts, options)
