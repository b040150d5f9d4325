"""The cells that this laboratory's people have signed: the machine's record on them, and lessons for it."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from leukostation.cases.case import Case
from leukostation.cases.pictures import in_patch, patch_key
from leukostation.cases.records import Cell
from leukostation.cases.store import State, Store
from leukostation.classification.adapting import Example
from leukostation.classification.view import network_view
from leukostation.errors import StationError
from leukostation.imaging import decoded
from leukostation.labels import Label
from leukostation.progress import Progress, quietly

LATEST_CASES = 200
MOST_OF_A_LABEL = 300


@dataclass(frozen=True, slots=True)
class Agreement:
    label: Label
    cells: int
    agreed: int
    usual_mistake: Label | None


def _signed(store: Store, progress: Progress, cases: int | None = LATEST_CASES) -> Iterator[tuple[Case, Cell]]:
    """Newest case first. Practice cells teach nothing, and a clump is no example of one cell."""
    listings = [listing for listing in store.search(state=State.SIGNED) if not listing.practice][:cases]
    for listing in progress(listings, "Reading signed cases"):
        case = store.open_case(listing.id)
        yield from ((case, cell) for cell in case.counted if cell.shape and cell.count == 1)


def agreement(store: Store) -> list[Agreement]:
    said: dict[Label, Counter[Label]] = defaultdict(Counter)
    for _, cell in _signed(store, quietly):
        if cell.machine and cell.classifier == "network":
            said[cell.label][cell.machine.label] += 1
    return [
        Agreement(
            label,
            said[label].total(),
            said[label][label],
            next((m for m, _ in said[label].most_common() if m is not label), None),
        )
        for label in Label
        if label in said
    ]


def examples(store: Store, progress: Progress = quietly) -> list[Example]:
    """Up to a few hundred of each label, with a share from each case so that no one patient fills it."""
    by_label: dict[Label, list[tuple[int, Case, Cell]]] = defaultdict(list)
    turns: Counter[tuple[str, Label]] = Counter()
    for case, cell in _signed(store, progress):
        turns[case.id, cell.label] += 1
        by_label[cell.label].append((turns[case.id, cell.label], case, cell))
    chosen = [entry for entries in by_label.values() for entry in sorted(entries, key=lambda e: e[0])[:MOST_OF_A_LABEL]]
    found = []
    for _, case, cell in progress(chosen, "Cutting out cells"):
        if cell.shape and cell.field and (data := case.picture(patch_key(cell.id))):
            patch, field = decoded(data), case.fields[cell.field]
            shape, zoom = in_patch(patch, cell.shape, field)
            found.append(
                Example(*network_view(patch, shape, field.red_cell and field.red_cell * zoom), cell.label, case.id)
            )
    return found


def export_labelled(store: Store, folder: Path, progress: Progress = quietly) -> int:
    """One subfolder a label. A picture is named by its contents, so nothing leads back to a patient."""
    written = 0
    try:
        # Cells that were relabelled since an earlier export would otherwise be there under both labels.
        if folder.exists() and any(not entry.name.startswith(".") for entry in folder.iterdir()):
            raise StationError(f"{folder} is not empty. Choose a new or empty folder.")
        for case, cell in _signed(store, progress, None):
            if data := case.picture(patch_key(cell.id)):
                (folder / cell.label).mkdir(parents=True, exist_ok=True)
                (folder / cell.label / f"{hashlib.sha256(data).hexdigest()[:16]}.jpg").write_bytes(data)
                written += 1
    except OSError as error:
        raise StationError(f"{folder} cannot be written: {error.strerror}") from error
    return written
