"""The rows that tools/check_exchange.py passes between the engines: each type, with its awkward values, as SQL."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    values: list[str]  # Each is cast to the type.


def quoted(*texts: str) -> list[str]:
    return [f"'{text}'" for text in texts]


FLOATS = quoted("NaN", "Infinity", "-Infinity", "-0.0", "0.1", "1.0E10", "1.4E-45")
ZONED_TIMES = quoted(
    "2024-03-31 03:00:00.123456", "1969-12-31 23:59:58.5", "2262-04-12 00:00:00", "9999-12-31 12:00:00"
)
OLD_TIMES = quoted("0001-01-03 00:00:00", "1000-03-01 01:02:03.004", "1582-10-15 12:00:00", "1883-11-10 12:00:00.25")
TEXTS = quoted("", " a ", "é漢😀", 'say "hi", \\\\ ; \\\'', "a\\nb\\tc", "<&>]]>", "null", "#1", "x" * 300)

SCALARS = [
    Column("flag", "BOOLEAN", ["true", "false"]),
    Column("tiny", "TINYINT", ["-128", "127"]),
    Column("small", "SMALLINT", ["-32768", "32767"]),
    Column("whole", "INT", ["-2147483647", "2147483647", "0"]),
    Column("big", "BIGINT", ["-9223372036854775807", "9223372036854775807", "0"]),
    Column("single", "FLOAT", [*FLOATS, "3.4028235E38"]),
    Column("double", "DOUBLE", [*FLOATS, "1.7976931348623157E308", "4.9E-324"]),
    Column("money", "DECIMAL(7, 2)", ["-99999.99", "0.01", "0", "1.28"]),
    Column("long_money", "DECIMAL(18, 0)", ["999999999999999999", "-1"]),
    Column("huge", "DECIMAL(38, 10)", [f"-{'9' * 28}.{'9' * 10}", "0.0000000001", "0", "12.8"]),
    Column("text", "STRING", TEXTS),
    Column("day", "DATE", quoted("2024-02-29", "1969-12-31", "9999-12-31")),
    Column("old_day", "DATE", quoted("0001-01-01", "1000-03-01", "1582-10-04", "1582-10-15")),
    Column("instant", "TIMESTAMP", ZONED_TIMES),
    Column("old_instant", "TIMESTAMP", OLD_TIMES),
    Column("wall_clock", "TIMESTAMP_NTZ", [*ZONED_TIMES, *OLD_TIMES, "'2024-03-31 02:30:00'"]),
]
# Spark cannot read these from XML.
LEAST = [Column("least_whole", "INT", ["-2147483648"]), Column("least_big", "BIGINT", ["-9223372036854775808"])]
INTERVALS = [
    Column("months", "INTERVAL YEAR TO MONTH", quoted("-1-2", "178956970-7")),
    Column("years", "INTERVAL YEAR", quoted("3")),
    Column("span", "INTERVAL DAY TO SECOND", quoted("-1 02:03:04.000005", "0 00:00:00")),
    Column("minutes", "INTERVAL HOUR TO MINUTE", quoted("100:59")),
]
BINARY = [Column("bytes", "BINARY", ["X'00FF0A22'", "X''", "X'C3'"])]
NESTED = [
    Column("list", "ARRAY<INT>", ["array(1, NULL, 3)", "array()", "array(NULL)"]),
    Column("lookup", "MAP<STRING, DOUBLE>", ["map('a', 1.5, 'b', NULL)", "map()"]),
    Column("pair", "STRUCT<a: INT, b: STRUCT<c: DATE>>", ["struct(1, struct('1000-03-01'))", "struct(NULL, NULL)"]),
    Column("pairs", "ARRAY<STRUCT<a: DECIMAL(20, 1), b: ARRAY<STRING>>>", ["array(struct(0.5, array('x', '')), NULL)"]),
]
DEEP = [Column("deep", "ARRAY<ARRAY<MAP<STRING, TIMESTAMP>>>", ["array(array(map('k', '1500-01-01')), array(), NULL)"])]
ANY_KEYS = [Column("by_pair", "MAP<STRUCT<a: INT>, MAP<DATE, INT>>", ["map(struct(1), map('2020-01-01', 2))"])]
DOCUMENTS = quoted('{"a": [1, 2.5, null], "b": {"c": "é"}}', "null", '"x"', "12345678901234567890.5")
VARIANTS = [
    Column("document", "VARIANT", [f"parse_json({text})" for text in DOCUMENTS]),
    Column("documents", "ARRAY<VARIANT>", ["array(parse_json('[1]'), NULL)"]),
]
COLLATED = [Column("caseless", "STRING COLLATE UTF8_LCASE", quoted("Ab"))]
FOREIGN_NAMES = [Column("größe_漢", "INT", ["1"])]
ODD_NAMES = [Column(name, "INT", ["1"]) for name in ("a b", "a.b", "1st", 'q"uo,te', "x=y;(z)")]

# Folder names hold these.
KEYS = [
    Column("key_text", "STRING", quoted("a/b=c:d", "100% é", "x y", "#?*[\\\\]{^}")),
    Column("key_day", "DATE", quoted("2024-02-29", "1000-03-01")),
    Column("key_instant", "TIMESTAMP", quoted("2024-03-31 03:00:00.5")),
    Column("key_number", "DECIMAL(5, 2)", ["-1.50"]),
]


def quote_name(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def query(columns: list[Column], rows: int) -> str:
    """Each column goes round its values and a NULL."""
    selected = []
    for column in columns:
        values = [f"CAST({value} AS {column.type})" for value in [*column.values, "NULL"]]
        selected.append(f"array({', '.join(values)})[id % {len(values)}] AS {quote_name(column.name)}")
    return f"SELECT id, {', '.join(selected)} FROM (SELECT int(id) AS id FROM range(0, {rows}, 1, 1))"
