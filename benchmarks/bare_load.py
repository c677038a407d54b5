"""The floor for an import: parse a JSONL file's rows and put them in one SQLite table."""

import sqlite3
import sys
from pathlib import Path

import orjson


def load(source, target):
    db = sqlite3.connect(target)
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("CREATE TABLE rows (id TEXT PRIMARY KEY, parent_id, role, content, created_at)")
    with db, Path(source).open("rb") as lines:
        db.executemany(
            "INSERT INTO rows VALUES (:id, :parent_id, :role, :content, :created_at)",
            map(orjson.loads, lines),
        )
    db.close()


if __name__ == "__main__":
    load(*sys.argv[1:])
