"""The station's cases and settings, in one SQLite file in the user's data folder."""

import hashlib
import os
import unicodedata
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from pathlib import Path
from sqlite3 import Connection
from typing import Any, Self

import platformdirs
from msgspec import DecodeError, json

from leukostation.cases.case import Case, Commit
from leukostation.cases.database import connect, explained, transaction
from leukostation.cases.records import AuditEntry, Cell, Details, Field, Signature, Snapshot
from leukostation.cases.settings import Settings
from leukostation.errors import StationError


class State(StrEnum):
    OPEN = "open"
    SIGNED = "signed"
    AMENDING = "amending"


@dataclass(frozen=True, slots=True)
class Listing:
    id: str
    created: datetime
    state: State
    practice: bool
    details: Details


def data_folder() -> Path:
    return Path(os.environ.get("LEUKOSTATION_DATA") or platformdirs.user_data_path("LeukoStation", appauthor=False))


def _folded(text: str) -> str:
    """Case and accents do not matter in a search."""
    return "".join(c for c in unicodedata.normalize("NFKD", text).casefold() if not unicodedata.combining(c))


def drop_unused_pictures(database: Connection, case: Case, versions: list[Snapshot]) -> None:
    """A capture that was undone may be another patient's: its pictures are neither signed nor exported."""
    in_use = {*case.fields, *case.cells}.union(*({*version.fields, *version.cells} for version in versions))
    keys = database.execute("SELECT key FROM pictures WHERE case_id = ?", (case.id,)).fetchall()
    unused = [(case.id, key) for (key,) in keys if int(key.partition("/")[2]) not in in_use]
    database.executemany("DELETE FROM pictures WHERE case_id = ? AND key = ?", unused)


class Store:
    """Use it from the thread that opened it."""

    def __init__(self, path: Path | str | None = None) -> None:
        self.path = Path(path or data_folder() / "cases.sqlite")
        self.database = connect(self.path, create=True)
        self.rows("PRAGMA journal_mode = WAL")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def writing(self) -> AbstractContextManager[Connection]:
        return transaction(self.database, self.path)

    def rows(self, query: str, *values: object) -> list[Any]:
        with explained(self.path):
            return self.database.execute(query, values).fetchall()

    def _decoded[Record](self, body: bytes, kind: type[Record]) -> Record:
        try:
            return json.decode(body, type=kind)
        except DecodeError as error:
            raise StationError(f"A record in {self.path} is damaged ({error}). Restore it from a backup.") from error

    def new_case(self, details: Details | None = None, *, practice: bool = False) -> Case:
        """It is stored with its first edit."""
        return Case(self, details, practice=practice)

    def open_case(self, id_: str) -> Case:
        found = self.rows(
            "SELECT created, practice, amendment, revision, last_id, details FROM cases WHERE id = ?", id_
        )
        if not found:
            raise StationError(f"There is no case {id_}.")
        created, practice, amendment, revision, last_id, details = found[0]
        case = Case(self, self._decoded(details, Details), practice=bool(practice))
        case.id, case.created = id_, datetime.fromisoformat(created)
        case.amendment, case.revision, case.last_id = amendment, revision, last_id
        records = "SELECT id, body FROM records WHERE case_id = ? AND kind = ? ORDER BY id"
        case.fields = {key: self._decoded(body, Field) for key, body in self.rows(records, id_, "field")}
        case.cells = {key: self._decoded(body, Cell) for key, body in self.rows(records, id_, "cell")}
        signatures = self.rows("SELECT signature FROM versions WHERE case_id = ? ORDER BY number", id_)
        case.signatures = [self._decoded(body, Signature) for (body,) in signatures]
        with_cells = {cell.field for cell in case.cells.values()}
        for field in case.fields.values():
            case.first_field_with.setdefault(field.digest, field.id)
            if field.id in with_cells:
                case.scales.snap(field.width, field.height, field.scale, tolerance=1.01)
        return case

    def snapshot(self, case: Case, version: int | None = None) -> Snapshot:
        """What a report shows: a signed version, by default the latest while the case is locked."""
        if version is None and not case.locked:
            return case.snapshot(self.settings().laboratory)
        number = len(case.signatures) if version is None else version
        if not (found := self.rows("SELECT body FROM versions WHERE case_id = ? AND number = ?", case.id, number)):
            raise StationError(f"This case has no signed version {number}.")
        return self._decoded(found[0][0], Snapshot)

    def signed_versions(self, case: Case) -> list[Snapshot]:
        return [self.snapshot(case, signature.version) for signature in case.signatures]

    def commit(self, case: Case, commit: Commit) -> None:
        entry, details = commit.entry, commit.change.details or case.details
        state = State.SIGNED if commit.signed else State.AMENDING if commit.amendment else State.OPEN
        words = _folded("\n".join((details.specimen, details.patient_name, details.patient_id)))
        with self.writing() as database:
            if (self.rows("SELECT revision FROM cases WHERE id = ?", case.id) or [(0,)])[0][0] != case.revision:
                raise StationError(
                    "Another program has changed or deleted this case. Open it again from the case list."
                )
            database.execute(
                """INSERT INTO cases VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) ON CONFLICT DO UPDATE
                SET (updated, state, amendment, revision, last_id, specimen_key, search_text, details)
                = (?3, ?5, ?6, ?7, ?8, ?9, ?10, ?11)""",
                (
                    *(
                        case.id,
                        case.created.isoformat(),
                        entry.time.isoformat(),
                        case.practice,
                        state,
                        commit.amendment,
                    ),
                    *(case.revision + 1, case.last_id, _folded(details.specimen.strip()), words, json.encode(details)),
                ),
            )
            for kind, records in (("field", commit.change.fields), ("cell", commit.change.cells)):
                kept = [(case.id, kind, id_, json.encode(record)) for id_, record in records.items() if record]
                gone = [(case.id, kind, id_) for id_, record in records.items() if record is None]
                database.executemany("REPLACE INTO records VALUES (?, ?, ?, ?)", kept)
                database.executemany("DELETE FROM records WHERE case_id = ? AND kind = ? AND id = ?", gone)
            database.executemany(
                "REPLACE INTO pictures VALUES (?, ?, ?)", [(case.id, *p) for p in commit.pictures.items()]
            )
            trail = (case.id, case.revision + 1, entry.time.isoformat(), entry.who, entry.what)
            database.execute("INSERT INTO audit VALUES (?, ?, ?, ?, ?)", trail)
            if commit.signed:
                self._keep_version(case, commit.signed)

    def _keep_version(self, case: Case, signed: Snapshot) -> None:
        number = len(case.signatures) + 1
        drop_unused_pictures(self.database, case, self.signed_versions(case))
        version = (case.id, number, json.encode(signed.signature), json.encode(signed))
        self.database.execute("INSERT INTO versions VALUES (?, ?, ?, ?)", version)

    def picture(self, case: str, key: str) -> bytes | None:
        found = self.rows("SELECT data FROM pictures WHERE case_id = ? AND key = ?", case, key)
        return found[0][0] if found else self.asset(key)

    def audit(self, case: str) -> list[AuditEntry]:
        trail = self.rows("SELECT time, who, what FROM audit WHERE case_id = ? ORDER BY revision", case)
        return [AuditEntry(datetime.fromisoformat(time), who, what) for time, who, what in trail]

    def search(
        self, text: str = "", *, state: State | None = None, since: date | None = None, until: date | None = None
    ) -> list[Listing]:
        """Newest first. Each word must be part of the specimen number, the patient's name or the patient's ID."""
        conditions = [("instr(search_text, ?)", word) for word in _folded(text).split()[:50]]
        limits = (("state = ?", state), ("substr(created, 1, 10) >= ?", since), ("substr(created, 1, 10) <= ?", until))
        conditions += [(condition, str(value)) for condition, value in limits if value]
        return self._listings(" AND ".join(["1", *(c for c, _ in conditions)]), *(value for _, value in conditions))

    def with_specimen(self, specimen: str, *, practice: bool = False) -> list[Listing]:
        return self._listings("specimen_key = ? AND practice = ?", _folded(specimen.strip()), practice)

    def _listings(self, condition: str, *values: object) -> list[Listing]:
        query = f"SELECT id, created, state, practice, details FROM cases WHERE {condition} ORDER BY id DESC"
        return [
            Listing(id_, datetime.fromisoformat(created), State(state), bool(practice), self._decoded(details, Details))
            for id_, created, state, practice, details in self.rows(query, *values)
        ]

    def delete(self, case: str) -> None:
        with self.writing() as database:
            database.execute("DELETE FROM cases WHERE id = ?", (case,))
        # The write-ahead log still holds the old pages until it is emptied.
        with explained(self.path):
            self.database.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);")

    def settings(self) -> Settings:
        return self._decoded(self.asset("settings") or b"{}", Settings)

    def save_settings(self, settings: Settings) -> None:
        self._put("settings", json.encode(settings))

    def asset(self, key: str) -> bytes | None:
        found = self.rows("SELECT value FROM settings WHERE key = ?", key)
        return found[0][0] if found else None

    def add_asset(self, kind: str, data: bytes) -> str:
        """Keep a logo or an adapted model. The key names the contents, so a signed report keeps its own logo."""
        key = f"{kind}/{hashlib.sha256(data).hexdigest()[:16]}"
        self._put(key, data)
        return key

    def _put(self, key: str, value: bytes) -> None:
        with self.writing() as database:
            database.execute("REPLACE INTO settings VALUES (?, ?)", (key, value))
