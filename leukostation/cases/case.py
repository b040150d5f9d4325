"""One slide's count: its records, undo, and sign-off. Every edit is saved before it is shown."""

import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

from leukostation.cases.capture import Scales
from leukostation.cases.records import (
    AuditEntry,
    Cell,
    Change,
    Details,
    Field,
    Laboratory,
    Signature,
    Snapshot,
    now,
)
from leukostation.cases.standing import Standing, doubtful, standings
from leukostation.errors import StationError
from leukostation.scanning.repeats import Memory

# What was done, and the change that reverses it.
type Step = tuple[str, Change]


@dataclass(frozen=True, slots=True)
class Commit:
    """One step of a case, saved whole or not at all."""

    entry: AuditEntry
    change: Change
    pictures: Mapping[str, bytes]
    amendment: str
    signed: Snapshot | None = None


class Journal(Protocol):
    def commit(self, case: Case, commit: Commit) -> None: ...

    def picture(self, case: str, key: str) -> bytes | None: ...


class Case:
    def __init__(self, journal: Journal, details: Details | None = None, *, practice: bool = False) -> None:
        self.id, self.created, self.practice = uuid.uuid7().hex, now(), practice
        self.details = details or Details()
        self.fields: dict[int, Field] = {}
        self.cells: dict[int, Cell] = {}
        self.signatures: list[Signature] = []
        self.amendment = ""
        self.revision = 0
        self.last_id = 0
        self.journal = journal
        # Whoever is at the station, for the audit trail.
        self.user: Callable[[], str] = lambda: self.details.operator
        self.scales = Scales()
        self.memory: Memory | None = None
        self.first_field_with: dict[str, int] = {}
        self._undo: list[Step] = []
        self._redo: list[Step] = []

    def new_id(self) -> int:
        """Ids are never used twice: an earlier signed version may still point at a removed cell's picture."""
        self.last_id += 1
        return self.last_id

    def picture(self, key: str) -> bytes | None:
        return self.journal.picture(self.id, key)

    @property
    def locked(self) -> bool:
        return bool(self.signatures) and not self.amendment

    @cached_property
    def standing(self) -> dict[int, Standing]:
        return standings(self.fields, self.cells)

    @cached_property
    def doubtful(self) -> set[int]:
        return doubtful(self.cells, self.standing)

    @property
    def counted(self) -> list[Cell]:
        return [cell for cell in self.cells.values() if self.standing[cell.id] is Standing.COUNTED]

    @property
    def unconfirmed(self) -> list[Cell]:
        return [cell for cell in self.counted if not cell.confirmed]

    def snapshot(self, laboratory: Laboratory) -> Snapshot:
        """The case as it stands, unsigned. A signed version is read from the store."""
        fields, cells = dict(self.fields), dict(self.cells)
        return Snapshot(
            self.id, self.created, self.practice, self.details, fields, cells, laboratory, None, self.amendment
        )

    def edit(
        self, what: str, change: Change, pictures: Mapping[str, bytes] | None = None, *, undoable: bool = True
    ) -> None:
        inverse = self._apply(what, change, pictures or {})
        # A picture that arrives by itself does not cost a person their redo, unless that would bring back a picture.
        if None not in inverse.fields.values() or any(again.fields for _, again in self._redo):
            self._redo.clear()
        if undoable:
            self._undo.append((what, inverse))

    def undo(self, *, past_arrivals: bool = False) -> str | None:
        """Returns what was undone. While pictures arrive by themselves, a person means their own last edit."""
        steps = [
            index for index, (_, back) in enumerate(self._undo) if not (past_arrivals and None in back.fields.values())
        ]
        return self._step(self._undo, steps[-1], self._redo, "Undid") if steps else None

    def redo(self) -> str | None:
        return self._step(self._redo, -1, self._undo, "Redid") if self._redo else None

    def _step(self, source: list[Step], index: int, target: list[Step], verb: str) -> str:
        what, change = source[index]
        change = replace(change, cells={**self._later_sightings(change), **change.cells})
        target.append((what, self._apply(f"{verb}: {what}", change, {})))
        return source.pop(index)[0]

    def _later_sightings(self, change: Change) -> dict[int, Cell]:
        """Views that arrived after an edit took over its label, and must follow when it is undone or redone."""
        relabelled = {
            new.identity: new
            for id_, new in change.cells.items()
            if new and (old := self.cells.get(id_)) and old.identity == new.identity
            if (old.label, old.stage, old.confirmed) != (new.label, new.stage, new.confirmed)
        }
        followers = {}
        for cell in self.cells.values():
            if (lead := relabelled.get(cell.identity)) and cell.machine and cell.id not in change.cells:
                source = lead if lead.confirmed else cell.machine
                followers[cell.id] = replace(cell, label=source.label, stage=source.stage, confirmed=lead.confirmed)
        return followers

    def _apply(self, what: str, change: Change, pictures: Mapping[str, bytes]) -> Change:
        if self.locked:
            raise StationError("This case is signed and locked. Amend it to make a change.")
        inverse = Change(
            {id_: self.fields.get(id_) for id_ in change.fields},
            {id_: self.cells.get(id_) for id_ in change.cells},
            change.details and self.details,
        )
        self._commit(Commit(AuditEntry(now(), self.user(), what), change, pictures, self.amendment))
        self.fields, self.cells = _updated(self.fields, change.fields), _updated(self.cells, change.cells)
        self.details = change.details or self.details
        for derived in ("standing", "doubtful"):
            vars(self).pop(derived, None)
        return inverse

    def _commit(self, commit: Commit) -> None:
        self.journal.commit(self, commit)
        self.revision += 1

    def why_not_signable(self) -> str | None:
        if self.locked:
            return "This case is already signed."
        if not self.details.specimen and not self.practice:
            return "Type the specimen number before signing."
        if not any(cell.label.is_white_cell for cell in self.counted):
            return "There are no white cells to sign for."
        if waiting := len(self.unconfirmed):
            return f"Confirm or correct every cell before signing: {waiting} to go."
        return None

    def sign(self, name: str, laboratory: Laboratory) -> Snapshot:
        if reason := self.why_not_signable() or (None if name.strip() else "Signing needs a name."):
            raise StationError(reason)
        signature = Signature(len(self.signatures) + 1, name.strip(), now(), self.amendment)
        signed = replace(self.snapshot(laboratory), signature=signature, amendment="")
        entry = AuditEntry(signature.time, signature.name, f"Signed version {signature.version}")
        self._commit(Commit(entry, Change(), {}, "", signed))
        self.signatures.append(signature)
        self.amendment, self._undo, self._redo = "", [], []
        return signed

    def amend(self, reason: str) -> None:
        """Unlock a signed case. Its signed versions stay as they are."""
        if not self.locked:
            raise StationError("Only a signed case can be amended.")
        if not (reason := reason.strip()):
            raise StationError("Amending a signed case needs a reason.")
        self._commit(Commit(AuditEntry(now(), self.user(), f"Opened for amendment: {reason}"), Change(), {}, reason))
        self.amendment = reason


def _updated[Record](records: dict[int, Record], changes: Mapping[int, Record | None]) -> dict[int, Record]:
    """Records stay in the order of their ids, which is the order of capture."""
    in_order = True
    for id_, record in changes.items():
        if record is None:
            records.pop(id_, None)
        else:
            in_order &= id_ in records or id_ > next(reversed(records), 0)
            records[id_] = record
    return records if in_order else dict(sorted(records.items()))
