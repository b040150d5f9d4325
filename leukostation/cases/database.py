"""The SQLite file: its schema, its format version, and its errors in plain words."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from leukostation.errors import StationError

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"LeuK")
# In the order in which a case's rows can be inserted.
CASE_TABLES = ("records", "pictures", "audit", "versions")

_OWNER = "case_id TEXT NOT NULL REFERENCES cases ON DELETE CASCADE"
_SCHEMA = f"""
CREATE TABLE cases (
    id TEXT PRIMARY KEY, created TEXT NOT NULL, updated TEXT NOT NULL, practice INTEGER NOT NULL,
    state TEXT NOT NULL, amendment TEXT NOT NULL, revision INTEGER NOT NULL, last_id INTEGER NOT NULL,
    specimen_key TEXT NOT NULL, search_text TEXT NOT NULL, details BLOB NOT NULL
) STRICT;
CREATE INDEX cases_by_specimen ON cases (specimen_key);
CREATE TABLE records (
    {_OWNER}, kind TEXT NOT NULL, id INTEGER NOT NULL, body BLOB NOT NULL, PRIMARY KEY (case_id, kind, id)
) STRICT;
CREATE TABLE pictures ({_OWNER}, key TEXT NOT NULL, data BLOB NOT NULL, PRIMARY KEY (case_id, key)) STRICT;
CREATE TABLE audit (
    {_OWNER}, revision INTEGER NOT NULL, time TEXT NOT NULL, who TEXT NOT NULL, what TEXT NOT NULL,
    PRIMARY KEY (case_id, revision)
) STRICT;
CREATE TABLE versions (
    {_OWNER}, number INTEGER NOT NULL, signature BLOB NOT NULL, body BLOB NOT NULL, PRIMARY KEY (case_id, number)
) STRICT;
CREATE TABLE settings (key TEXT PRIMARY KEY, value BLOB NOT NULL) STRICT;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
"""


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_FULL:
                cause = "the disk is full. Free some space and try again"
            case sqlite3.SQLITE_IOERR:
                cause = "the disk is full or failing. Free some space and try again"
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                cause = "another program is using it"
            case sqlite3.SQLITE_NOTADB | sqlite3.SQLITE_CORRUPT:
                cause = "it is damaged, or is not a LeukoStation file"
            case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY | sqlite3.SQLITE_PERM:
                cause = "it is missing, or its folder does not allow it"
            case _:
                raise
        raise StationError(f"{path} cannot be used: {cause}. Nothing was changed.") from error
    except OSError as error:
        raise StationError(f"{path} cannot be used: {error.strerror}") from error


def connect(path: Path, *, create: bool) -> sqlite3.Connection:
    """With `create` false the file must be a store already, and is only read."""
    with explained(path):
        if create:
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            if not path.exists():
                path.touch(0o600)
        database = sqlite3.connect(
            f"{path.resolve().as_uri()}?mode={'rw' if create else 'ro'}", uri=True, autocommit=True
        )
        try:
            _check_or_create(database, path, create=create)
        except BaseException:
            database.close()
            raise
        return database


def _check_or_create(database: sqlite3.Connection, path: Path, *, create: bool) -> None:
    application, version = (
        database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
    )
    is_empty = not database.execute("SELECT 1 FROM sqlite_schema").fetchone()
    if application != APPLICATION_ID and not (create and is_empty):
        raise StationError(f"{path} is not a LeukoStation file.")
    if version > FORMAT:
        raise StationError(f"{path} was written by a newer LeukoStation. Upgrade to open it; it has not been changed.")
    # Deleted pictures are overwritten, and a commit is on the disk before the window shows it.
    database.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = FULL;")
    if is_empty:
        database.executescript(f"PRAGMA auto_vacuum = INCREMENTAL; BEGIN; {_SCHEMA} COMMIT;")


@contextmanager
def transaction(database: sqlite3.Connection, path: Path) -> Iterator[sqlite3.Connection]:
    with explained(path):
        database.execute("BEGIN IMMEDIATE")
        try:
            yield database
            database.execute("COMMIT")
        finally:
            # SQLite rolls back by itself after some errors, a full disk among them.
            if database.in_transaction:
                database.execute("ROLLBACK")
