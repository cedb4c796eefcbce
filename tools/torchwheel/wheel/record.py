"""Reads and writes RECORD."""

import base64
import csv
import io
from collections.abc import Iterable
from typing import NamedTuple


class Row(NamedTuple):
    path: str
    hash: str = ""
    size: str = ""


def hash_text(digest: bytes, algorithm: str = "sha256") -> str:
    return f"{algorithm}={base64.urlsafe_b64encode(digest).decode().rstrip('=')}"


def digest_of(text: str) -> bytes:
    return base64.urlsafe_b64decode(text.partition("=")[2] + "==")


def record_text(rows: Iterable[Row]) -> bytes:
    # A StringIO would take four bytes for each character.
    with io.TextIOWrapper(content := io.BytesIO(), "utf-8", newline="") as text:
        csv.writer(text, lineterminator="\n").writerows(rows)
        text.flush()
        return content.getvalue()


def parse_record(content: bytes) -> list[Row]:
    """Raises ValueError unless it is CSV with three columns."""
    try:
        rows = list(filter(None, csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))))
    except csv.Error as error:
        raise ValueError(error) from None
    for row in rows:
        if len(row) != len(Row._fields):
            raise ValueError(f"the row of {row[0]!r} has {len(row)} columns")
    return [Row(*row) for row in rows]
