"""CSV files that open properly in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from leukostation.cases.records import Snapshot
from leukostation.reporting import wording
from leukostation.reporting.differential import differential
from leukostation.reporting.wording import concentration, figure
from leukostation.saving import replacing

type Row = dict[str, object]

_CASE = ("specimen", "patient_name", "patient_id", "created", "status", "version", "signed_by", "case_id")
DIFFERENTIAL_COLUMNS = (
    *("label", "part_of", "count", "percent", "interval_low", "interval_high", "per_100_white_cells"),
    *("absolute", "unit", "range_low", "range_high", "mark", "white_cells", "total_wbc", *_CASE, "flags", "method"),
)
CELL_COLUMNS = (
    *("cell", "label", "stage", "count", "standing", "confirmed", "machine_label", "confidence", "needs_review"),
    *("source", "field", "x", "y", "width", "height", "major_axis", "minor_axis", "size_percent", "diameter_um"),
    *("classifier", "model_version", *_CASE),
)


def as_text(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula, or from making 007 or 1E5 a number."""
    return (
        f"'{text}"
        if re.match(r"\s*[=+\-@＝＋－＠]|[\t\r\n]|0\d+$|\d{12,}$|\d+[eE][+-]?\d+$|\d\d?[-/]\d\d?([-/]\d+)?$", text)
        else text
    )


def _case_columns(case: Snapshot) -> Row:
    details, signature = case.details, case.signature
    values = (
        *map(as_text, (details.specimen, details.patient_name, details.patient_id)),
        f"{case.created:%Y-%m-%d %H:%M}",
        wording.status(case).lower(),
        signature and signature.version,
        signature and as_text(signature.name),
        case.id,
    )
    return dict(zip(_CASE, values, strict=True))


def differential_rows(case: Snapshot) -> Iterator[Row]:
    result, unit = differential(case), case.laboratory.unit
    shared = _case_columns(case) | {
        "white_cells": result.white_cells,
        "total_wbc": concentration(result.total_wbc, unit),
        "unit": "" if result.total_wbc is None else unit,
        "flags": " ".join(wording.flags(case, result)),
        "method": wording.method(case, result),
    }
    for line in result.lines:
        low, high = line.interval or (None, None)
        least, most = (line.absolute is not None and line.reference) or (None, None)
        yield shared | {
            "label": line.kind,
            "part_of": line.part_of,
            "count": line.count,
            "percent": figure(line.percent),
            "interval_low": figure(low),
            "interval_high": figure(high),
            "absolute": concentration(line.absolute, unit),
            "range_low": concentration(least, unit),
            "range_high": concentration(most, unit),
            "mark": line.mark,
        }
    for label, (count, per_100) in result.others.items():
        yield shared | {"label": label, "count": count, "per_100_white_cells": figure(per_100)}


def cell_rows(case: Snapshot) -> Iterator[Row]:
    result, shared = differential(case), _case_columns(case)
    for cell in case.cells.values():
        row = shared | {"cell": cell.id, "label": cell.label, "stage": cell.stage, "count": cell.count}
        row |= {"standing": result.standing[cell.id], "confirmed": cell.confirmed}
        if cell.machine:
            row |= {"machine_label": cell.machine.label, "confidence": figure(cell.machine.confidence, 3)}
            row |= {"needs_review": cell.machine.needs_review}
            row |= {"classifier": cell.classifier, "model_version": as_text(cell.model_version)}
        if (shape := cell.shape) and cell.field:
            field = case.fields[cell.field]
            row |= {"source": as_text(field.source), "field": field.id}
            row |= dict(zip(("x", "y", "width", "height"), shape.box, strict=True))
            row |= {"major_axis": figure(shape.major_axis), "minor_axis": figure(shape.minor_axis)}
            row |= {"size_percent": figure(result.size_percent[cell.id])}
            row |= {"diameter_um": figure(field.micrometres_a_pixel and field.micrometres_a_pixel * shape.mean_axis)}
        yield row


def write_csv(cases: Snapshot | Iterable[Snapshot], path: Path | str, *, cells: bool = False) -> None:
    """The differential of each case, one row a line; with `cells`, one row for each cell instead."""
    columns, rows = (CELL_COLUMNS, cell_rows) if cells else (DIFFERENTIAL_COLUMNS, differential_rows)
    # Without the byte-order mark Excel reads the file in the computer's own code page.
    with replacing(Path(path)) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.DictWriter(file, columns)
        table.writeheader()
        for case in [cases] if isinstance(cases, Snapshot) else cases:
            table.writerows(rows(case))
