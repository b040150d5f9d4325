"""The tables of the public smear collection: `cells.csv`, `fields.csv` and `boxes.csv`."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from leukostation.errors import StationError
from leukostation.labels import Label, Stage

# The usual red cell's diameter in pixels, for each laboratory that keeps to one magnification.
RED_CELL_PX = {"pbc": 53.0, "jhu": 53.0, "raabin": 58.0, "lmu": 105.0, "bccd": 105.0, "chula": 36.0, "pig": 10.0}


@dataclass(frozen=True, slots=True)
class Smear:
    """One picture: a camera field with a box for each white cell, or one cell in its middle."""

    path: Path
    lab: str
    label: Label | None
    stage: Stage | None = None
    group: str = ""
    mask: Path | None = None
    boxes: tuple[tuple[int, ...], ...] | None = None

    @property
    def is_field(self) -> bool:
        return self.boxes is not None


def read_smears(root: Path, split: str) -> list[Smear]:
    def rows(name: str) -> list[dict[str, str]]:
        if not (root / name).is_file():
            raise StationError(f"{root} is not the smear collection: it has no {name}")
        with (root / name).open(encoding="utf-8-sig", newline="") as table:
            return [row for row in csv.DictReader(table) if row.get("split", split) == split]

    boxes = defaultdict(list)
    for row in rows("boxes.csv"):
        boxes[row["file"]].append(tuple(int(row[key]) for key in ("x", "y", "width", "height")))
    cells = [
        Smear(
            root / row["file"],
            row["lab"],
            Label(row["label"]),
            Stage(row["stage"]) if row["stage"] in Stage else None,
            row["group"],
        )
        for row in rows("cells.csv")
    ]
    fields = [
        Smear(
            root / row["file"],
            row["lab"],
            Label(row["label"]) if row["label"] else None,
            mask=root / row["mask"] if row["mask"] else None,
            boxes=tuple(boxes[row["file"]]),
        )
        for row in rows("fields.csv")
    ]
    return cells + fields
