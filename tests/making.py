"""Cases and files for tests."""

from dataclasses import replace

from PIL import Image
from pypdf import PdfReader

from leukostation import Details, Label
from leukostation.cases import edits
from leukostation.cases.intake import add_capture
from leukostation.cases.records import Cell, Laboratory, Snapshot, now
from leukostation.sources.practice import drawn_cells, practice_field


def tallied(details=None, laboratory=None, **counts):
    labels = [Label(name) for name, count in counts.items() for _ in range(count)]
    cells = {n: Cell(n, n, label, confirmed=True) for n, label in enumerate(labels, 1)}
    return Snapshot("id", now(), False, details or Details(), {}, cells, laboratory or Laboratory())


def filled_case(store, captures, **details):
    case = store.new_case()
    edits.set_details(case, replace(case.details, **{"specimen": "S-1"} | details))
    for each in captures:
        add_capture(case, each)
    return case


def signed_case(store, captures, **details):
    case = filled_case(store, captures, **details)
    edits.confirm(case, list(case.cells))
    case.sign("A. Signer", store.settings().laboratory)
    return case


def saved(picture, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture).save(path, **options)
    return path


def drawn_crops(each, labels, row=0):
    """Single drawn cells in the middle of their pictures, by label."""
    crops = {label: [] for label in labels}
    for left in range(0, 10**6, 3200):
        for x, y, label, _ in drawn_cells(left, row, (3200, 640)):
            if label in crops and len(crops[label]) < each:
                crops[label].append(practice_field(left + x - 110, row + y - 110, (220, 220)))
        if all(len(found) == each for found in crops.values()):
            return crops


def pdf_pages(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]
