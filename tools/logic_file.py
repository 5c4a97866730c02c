"""Reads and writes SQL logic test files. docs/testing.md describes the format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

HEADER = re.compile(r"statement|query( ordered| unordered)?|safer .+|file \S+( escaped)?")
COMMAND = re.compile(r"\s*(ALTER|CACHE|CREATE|DECLARE|DROP|INSERT|RESET|SET|TRUNCATE|UNCACHE|USE)\b", re.IGNORECASE)
SQL_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|--[^\n]*|/\*.*?\*/|[()]|\w+""", re.DOTALL)
ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}


@dataclass
class Record:
    comments: list[str] = field(default_factory=list)
    header: str = ""  # Empty for comments that stand alone.
    body: list[str] = field(default_factory=list)
    result: list[str] = field(default_factory=list)  # From the ---- line on.

    @property
    def kind(self) -> str:
        return self.header.partition(" ")[0]

    @property
    def sql(self) -> str:
        return "\n".join(self.body)


def parse(text: str) -> list[Record]:
    blocks = [block.split("\n") for block in re.split(r"\n{2,}", text.strip("\n"))]
    return [record for lines in blocks for record in _parse_block(lines)]


def render(records: list[Record]) -> str:
    blocks = ([*record.comments, record.header, *record.body, *record.result] for record in records)
    return "\n\n".join("\n".join(filter(None, lines)) for lines in blocks) + "\n"


def _parse_block(lines: list[str]) -> Iterator[Record]:
    """Gives one record if the block has a header, and else one for each statement that ends a line with `;`."""
    while lines:
        record = Record()
        while lines and lines[0].startswith("#"):
            record.comments.append(lines.pop(0))
        if lines and HEADER.fullmatch(lines[0]):
            record.header = lines.pop(0)
        while lines and not lines[0].startswith("----"):
            record.body.append(lines.pop(0))
            if record.kind != "file" and record.body[-1].endswith(";"):
                record.body[-1] = record.body[-1].removesuffix(";")
                break
        if lines and lines[0].startswith("----"):
            record.result, lines = lines, []
        if record.body and not record.header:
            record.header = "statement" if COMMAND.match(record.sql) else "query"
        yield record


def is_ordered(query: Record) -> bool:
    if query.header != "query":
        return query.header == "query ordered"
    depth = 0
    outer_words = []
    for token in SQL_TOKEN.findall(query.sql):
        depth += (token == "(") - (token == ")")
        if depth == 0 and token.isalnum():
            outer_words.append(token.upper())
    return " ORDER BY " in " ".join([*outer_words, ""])


def file_content(record: Record) -> bytes:
    if not all(line.startswith("|") for line in record.body):
        raise ValueError(f"Each line of '{record.header}' must start with |")
    content = "".join(line[1:] + "\n" for line in record.body).encode()
    return content.decode("unicode_escape").encode("latin-1") if record.header.endswith(" escaped") else content


def format_cell(value: bytes | None) -> str:
    """Quotes the values that could be mistaken for others, or that an editor could damage."""
    if value is None:
        return "NULL"
    text = value.decode(errors="surrogateescape")
    if not re.search(r'\A(NULL)?\Z|\A[ "]| \Z| \| |[\x00-\x1f\x7f\udc80-\udcff]', text):
        return text
    escaped = re.sub(r'["\\\x00-\x1f\x7f\udc80-\udcff]', lambda match: _escape(match[0]), text)
    return f'"{escaped}"'


def _escape(character: str) -> str:
    return ESCAPES.get(character, f"\\x{ord(character) & 0xFF:02X}")
