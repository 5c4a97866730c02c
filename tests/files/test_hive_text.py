"""Hive's text tables. The bytes and values that are expected are those of Spark with Hive support."""

import gzip
from collections.abc import Iterator
from pathlib import Path

import pytest
from pyspark.errors import PySparkException
from pyspark.sql.connect.session import SparkSession

COLUMNS = """i INT, d DOUBLE, b BOOLEAN, s STRING, day DATE, at TIMESTAMP, n DECIMAL(6,2), bytes BINARY, a ARRAY<INT>,
    m MAP<STRING, ARRAY<INT>>, r STRUCT<x: INT, y: STRING>"""
ROWS = r"""VALUES (1, 1e10, true, 'a,b\\c"q', DATE'2020-01-02', TIMESTAMP'2020-01-02 03:04:05.12', 1.5, X'00FF41',
    array(1, NULL), map('k', array(1, 2), 'l', NULL), named_struct('x', 1, 'y', NULL)),
    (NULL, double('NaN'), NULL, '', NULL, TIMESTAMP'2020-01-02 03:04:05', NULL, NULL, array(), map(), NULL)"""
COMMAS = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"
INNER = "COLLECTION ITEMS TERMINATED BY '|' MAP KEYS TERMINATED BY ':'"
OPEN_CSV = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'"
JSON = "ROW FORMAT SERDE 'org.apache.hive.hcatalog.data.JsonSerDe'"


class Table:
    def __init__(self, spark: SparkSession, folder: Path) -> None:
        self.spark, self.folder = spark, folder

    def create(self, columns: str, clauses: str, data: bytes | None = None) -> None:
        self.spark.sql("DROP TABLE IF EXISTS hive_text")
        if data is not None:
            self.folder.mkdir(exist_ok=True)
            (self.folder / "000000_0").write_bytes(data)
        self.spark.sql(f"CREATE EXTERNAL TABLE hive_text ({columns}) {clauses} LOCATION '{self.folder}'")

    def write(self, query: str) -> bytes:
        self.spark.sql(f"INSERT OVERWRITE hive_text SELECT /*+ COALESCE(1) */ * FROM ({query})")
        [file] = self.folder.glob("part-*")
        return file.read_bytes()

    def rows(self) -> list[tuple[str | None, ...]]:
        table = self.spark.table("hive_text")
        texts = [f"hex({name})" if kind == "binary" else f"string({name})" for name, kind in table.dtypes]
        return [tuple(row) for row in table.selectExpr(*texts).collect()]


@pytest.fixture
def table(spark: SparkSession, tmp_path: Path) -> Iterator[Table]:
    yield Table(spark, tmp_path / "t")
    spark.sql("DROP TABLE IF EXISTS hive_text")


def test_every_type_is_written_as_hive_does_and_reads_back(table: Table) -> None:
    table.create(COLUMNS, "STORED AS TEXTFILE")
    assert table.write(ROWS).replace(b"\1", b"~") == (
        b'1~1.0E10~true~a,b\\c"q~2020-01-02~2020-01-02 03:04:05.12~1.50~AP9B~1\2\\N~k\0031\0042\2l\3\\N~1\2\\N\n'
        b"\\N~NaN~\\N~~\\N~2020-01-02 03:04:05~\\N~\\N~~~\\N\n"
    )
    expected = table.rows()
    assert expected[0][7:] == ("00FF41", "[1, null]", "{k -> [1, 2], l -> null}", "{1, null}")
    for clauses in (rf"{COMMAS} ESCAPED BY '\\' {INNER} NULL DEFINED AS 'nil'", JSON):
        table.create(COLUMNS, f"{clauses} TBLPROPERTIES ('skip.header.line.count' = '2')")
        assert table.write(ROWS).startswith(b"i")
        assert table.rows() == expected


def test_values_that_do_not_fit_stop_the_query_unless_it_is_permissive(table: Table) -> None:
    lines = [
        b"1,1.5,TRUE,x,2020-01-02,2020-01-02 03:04:05.123456789,1.005,AP9B,1|2,k:1\0042|k:3|j,1|y,",
        b" 2, 2.5,t,\\N,2020-1-2,2020-01-02T03:04:05,99999,!,,,",
        b"+3.9,1d,False,,2020-01-02 01:00:00,2020-01-02, 1 ,,\\N|,\\N:1|:,5",
    ]
    table.create(COLUMNS, f"{COMMAS} {INNER}", b"\r\n".join(lines))
    with pytest.raises(PySparkException, match="000000_0, line 2: the value of `i` is no INT"):
        table.rows()
    table.spark.sql("ALTER TABLE hive_text SET TBLPROPERTIES (mode = 'PERMISSIVE')")
    assert [" ".join(value or "-" for value in row) for row in table.rows()] == [
        "1 1.5 true x 2020-01-02 2020-01-02 03:04:05.123456 1.01 00FF41 [1, 2] {k -> [1, 2], j -> null} {1, y}",
        "- 2.5 - - 2020-01-02 - - 21 [] {} {null, null}",
        "3 1.0 false - - - - - [null, null] { -> []} {5, null}",
    ]
    table.spark.sql("ALTER TABLE hive_text SET TBLPROPERTIES (mode = 'DROPMALFORMED')")
    assert len(table.rows()) == 1


def test_a_delimiter_in_a_value_needs_an_escape(table: Table) -> None:
    table.create("a STRING, b STRING", COMMAS, b"x,y,z\n")
    with pytest.raises(PySparkException, match="more fields"):
        table.rows()
    with pytest.raises(PySparkException, match="ESCAPED BY"):
        table.write("VALUES ('x,y', 'z')")
    table.create("a STRING, b STRING", rf"{COMMAS} ESCAPED BY '\\'")
    assert table.write(r"VALUES ('x,y\n', '\\N')") == b"x\\,y\\n,\\\\N\n"
    assert table.rows() == [("x,y\n", "\\N")]


def test_open_csv_has_only_strings_and_its_own_dialect(table: Table) -> None:
    table.create("a INT, b STRING, c DATE", OPEN_CSV, b'a,"b,c","d""e"\n"f\\"g",h\\\\i, "j" \n1\nx\\y,,ab"c,d"e\n')
    assert table.rows() == [("a", "b,c", 'd"e'), ('f"g', "h\\i", 'j" '), ("1", None, None), ("xy", "", 'ab"c,d"e')]
    table.create("a STRING, b STRING", f"{OPEN_CSV} WITH SERDEPROPERTIES ('separatorChar' = ';')")
    assert table.write(r"""VALUES ('"', 'a;\\b')""") == b'"""";"a;\\\\b"\n'
    assert table.rows() == [('"', "a;\\b")]


def test_json_fields_match_without_case_but_map_keys_keep_theirs(table: Table) -> None:
    line = b'{"ID": 1, "s": "Id", "Tags": {"Id": [{"Id": 2}, {"x": ["id"], "iD": 3}]}}\n\n'
    table.create("id INT, s STRING, tags MAP<STRING, ARRAY<STRUCT<id: INT>>>", JSON, line)
    assert table.rows() == [("1", "Id", "{Id -> [{2}, {3}]}")]


def test_what_needs_java_is_refused(table: Table) -> None:
    for clauses, message in [
        ("ROW FORMAT SERDE 'com.example.Mine'", "com.example.Mine"),
        ("STORED AS SEQUENCEFILE", "sequencefile"),
        ("TBLPROPERTIES ('skip.footer.line.count' = '1') STORED AS TEXTFILE", "footer"),
        (f"{COMMAS} STORED AS ORC", "takes no ROW FORMAT"),
    ]:
        with pytest.raises(PySparkException, match=message):
            table.create("a INT", clauses)


def test_load_data_copies_or_moves_files(spark: SparkSession, tmp_path: Path) -> None:
    def rows() -> list[tuple[int, ...]]:
        return sorted(tuple(row) for row in spark.table("loaded").collect())

    first, second = tmp_path / "_in/a.txt", tmp_path / "b.gz"
    first.parent.mkdir()
    first.write_text("a,b\n1,2\n")
    second.write_bytes(gzip.compress(b"a,b\n3,4\n"))
    header = "TBLPROPERTIES ('skip.header.line.count' = 1)"
    spark.sql(f"CREATE TABLE loaded (a INT, b INT) PARTITIONED BY (p INT) {COMMAS} {header}")
    for partition in (1, 1, 2):
        spark.sql(f"LOAD DATA LOCAL INPATH '{first.parent}' INTO TABLE loaded PARTITION (p = {partition})")
    assert rows() == [(1, 2, 1), (1, 2, 1), (1, 2, 2)]
    move = f"LOAD DATA INPATH '{second}' OVERWRITE INTO TABLE loaded PARTITION (p = 1)"
    spark.sql(move)
    assert (first.exists(), second.exists()) == (True, False)
    for wrong, message in [(move, "LOAD_DATA_PATH_NOT_EXISTS"), (move.partition(" PARTITION")[0], "each partition")]:
        with pytest.raises(PySparkException, match=message):
            spark.sql(wrong)
    assert rows() == [(1, 2, 2), (3, 4, 1)]
    spark.sql(f"INSERT OVERWRITE LOCAL DIRECTORY '{tmp_path}/out' {COMMAS} SELECT a, NULL FROM loaded WHERE p = 1")
    assert [file.read_text() for file in (tmp_path / "out").glob("part-*")] == ["3,\\N\n"]
    spark.sql("DROP TABLE loaded")
