"""Seeds the embedded lake and reads it back, by SQL on its file."""

import json
import os
import sqlite3
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path as File
from typing import Any

from servers.driver import COLUMNS, Driver, Feature, Path

FIELDS = [{"name": n, "type": t} for n, t in zip(COLUMNS, ("long", "string"), strict=True)]
BELOW = (
    "WITH RECURSIVE below (id) AS"
    " (SELECT ? UNION SELECT node.id FROM node, below WHERE parent = below.id) "
)


class LocalDriver(Driver):
    catalog = "default"
    features = frozenset(Feature) - {Feature.ROWS}
    odd_names = ("with space", "lkc-4x9k2", "a.b", "销售订单", "back`tick", "a/b%20c", "select")

    def __init__(self, binary: File, folder: File):
        super().__init__()
        self.file = folder / "data" / "lake.db"
        # Only lakewalk knows how to lay out a new lake.
        env = {**os.environ, "LAKEWALK_HOME": str(folder)}
        subprocess.run([binary, "ls"], env=env, check=True, stdout=subprocess.DEVNULL)

    def settings(self, url: str | None = None) -> dict[str, str]:
        return {"type": "local", "path": str(self.file)}

    @contextmanager
    def _open(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.file, timeout=60)) as db, db:
            db.execute("PRAGMA synchronous = OFF")
            db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            if write:
                db.execute("UPDATE counter SET stamp = random() | 1, next_id = next_id + 1")
            yield db

    @staticmethod
    def _find(db: sqlite3.Connection, path: Path) -> int | None:
        row = db.execute("SELECT min(id) FROM node WHERE parent = 0").fetchone()
        for name in path:
            query = "SELECT id FROM node WHERE parent = ? AND name = ?"
            row = row and db.execute(query, (row[0], name)).fetchone()
        return row[0] if row else None

    def _create(self, kind: str, path: Path, **detail: Any) -> None:
        with self._open(write=True) as db:
            (new,) = db.execute("SELECT next_id - 1 FROM counter").fetchone()
            now = int(time.time() * 1000)
            db.execute(
                "INSERT INTO node (parent, name, id, kind, placeholder, revision, created, updated)"
                " VALUES (?, ?, ?, ?, 0, 1, ?, ?)",
                (self._find(db, path[:-1]), path[-1], new, kind, now, now),
            )
            text = json.dumps({"kind": kind, **detail})
            db.execute("INSERT INTO detail VALUES (?, ?)", (new, text))

    def create_schema(self, path: Path, properties: Mapping[str, str] | None = None) -> None:
        self._create("schema", path, properties=dict(properties or {}))

    def create_table(
        self, path: Path, properties: Mapping[str, str] | None = None, data: bool = False
    ) -> None:
        self._create("table", path, properties=dict(properties or {}), fields=FIELDS)

    def create_view(self, path: Path, sql: str) -> None:
        self._create("view", path, sql=sql, fields=FIELDS)

    def children(self, path: Path) -> dict[str, str] | None:
        with self._open() as db:
            parent = self._find(db, path)
            if parent is None:
                return None
            return dict(db.execute("SELECT name, kind FROM node WHERE parent = ?", (parent,)))

    def identity(self, path: Path) -> str:
        with self._open() as db:
            found = self._find(db, path)
        assert found is not None, f"{path} does not exist"
        return str(found)

    def properties(self, path: Path) -> dict[str, str]:
        node = int(self.identity(path))
        with self._open() as db:
            row = db.execute("SELECT json FROM detail WHERE id = ?", (node,)).fetchone()
        return json.loads(row[0]).get("properties", {}) if row else {}

    def remove_schema(self, path: Path) -> None:
        with self._open(write=True) as db:
            for table in ("detail", "node"):
                query = f"{BELOW} DELETE FROM {table} WHERE id IN (SELECT id FROM below)"
                db.execute(query, (self._find(db, path),))
