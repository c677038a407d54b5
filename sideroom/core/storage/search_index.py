"""The part of the index that search uses."""

from collections.abc import Sequence
from sqlite3 import Connection

TABLES = ""


def add(db: Connection, rows: Sequence[tuple[int, str]]) -> None:
    """Take in new rows, as (key, content), in rising order of key."""


def remove(db: Connection, low: int, high: int) -> None:
    """Forget the rows with these keys, both ends included, while they are still in `rows`."""


def scrub(db: Connection) -> None:
    """Leave no trace of the rows that were removed."""
