"""Backups and single-case files. Both are stores, so one way of reading serves both."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection

from leukostation.cases.database import CASE_TABLES, connect, explained, transaction
from leukostation.cases.store import Store, drop_unused_pictures
from leukostation.errors import StationError
from leukostation.saving import check_writable, replacing

_TRAIL = "SELECT time, who, what FROM audit WHERE case_id = ? ORDER BY revision"


@dataclass(frozen=True, slots=True)
class Restored:
    added: list[str]
    unchanged: list[str]
    # Edited both here and in the file. The one here is kept.
    conflicting: list[str]

    def __str__(self) -> str:
        text = f"Cases added or brought up to date: {len(self.added)}. Here already: {len(self.unchanged)}."
        return text + (
            f" Changed in both places, and kept as they are here: {len(self.conflicting)}." if self.conflicting else ""
        )


def back_up(store: Store, path: Path) -> None:
    """Every case, the settings and the adapted models."""
    _refuse_own_file(store, path)
    with replacing(path) as draft, explained(path):
        draft.touch(0o600)
        store.database.execute("VACUUM INTO ?", (str(draft),))


def export_case(store: Store, case: str, path: Path) -> None:
    _refuse_own_file(store, path)
    opened = store.open_case(case)
    versions = store.signed_versions(opened)
    check_writable(path)
    with replacing(path) as draft, closing(connect(draft, create=True)) as file, transaction(file, path):
        _copy_case(store.database, file, case)
        drop_unused_pictures(file, opened, versions)
        logos = {version.laboratory.logo for version in versions}
        file.executemany(
            "INSERT INTO settings VALUES (?, ?)", [(key, data) for key in logos if (data := store.asset(key))]
        )


def restore(store: Store, path: Path) -> Restored:
    """Add a backup's or a case file's cases. Work done here since is never overwritten."""
    _refuse_own_file(store, path)
    result = Restored([], [], [])
    with closing(connect(path, create=False)) as file, explained(path):
        if file.execute("PRAGMA quick_check").fetchone()[0] != "ok":
            raise StationError(f"{path} is damaged. Nothing was changed.")
        is_new_station = (
            not store.rows("SELECT 1 FROM cases WHERE NOT practice LIMIT 1") and not store.settings().laboratory.name
        )
        with store.writing() as database:
            for (case,) in file.execute("SELECT id FROM cases").fetchall():
                here, there = (side.execute(_TRAIL, (case,)).fetchall() for side in (database, file))
                if here[: len(there)] == there:
                    result.unchanged.append(case)
                elif there[: len(here)] == here:
                    database.execute("DELETE FROM cases WHERE id = ?", (case,))
                    _copy_case(file, database, case)
                    store.open_case(case)  # a damaged record stops the whole restore
                    result.added.append(case)
                else:
                    result.conflicting.append(case)
            verb = "REPLACE" if is_new_station else "INSERT OR IGNORE"
            database.executemany(f"{verb} INTO settings VALUES (?, ?)", file.execute("SELECT key, value FROM settings"))
            store.settings()
    return result


def _copy_case(source: Connection, target: Connection, case: str) -> None:
    for table, key in (("cases", "id"), *((table, "case_id") for table in CASE_TABLES)):
        rows = source.execute(f"SELECT * FROM {table} WHERE {key} = ?", (case,))
        target.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows.description))})", rows)


def _refuse_own_file(store: Store, path: Path) -> None:
    if path.exists() and path.samefile(store.path):
        raise StationError(f"{path} is the station's own store. Choose another file.")
