"""How every face writes a figure, a status, a flag and a method, so that they all say the same."""

from decimal import ROUND_HALF_UP, Decimal

from leukostation.cases.records import Range, Snapshot, Unit
from leukostation.cases.standing import Standing
from leukostation.labels import Label, Stage
from leukostation.methods import PUBLISHED
from leukostation.reporting.differential import Differential, Line

NOT_A_DEVICE = "LeukoStation is not a certified medical device. It counts and measures cells, and makes no diagnosis."
FIVE_TYPES_ONLY = "knows only the types that it was trained on (as shipped, five) and cannot see a blast"
USUAL_COUNT = 100

_PLURALS: dict[Label | Stage, str] = {
    Stage.BAND: "Bands",
    Label.REACTIVE_LYMPHOCYTE: "Reactive",
    Label.PLATELET: "Large platelets",
}


def plural(kind: Label | Stage) -> str:
    return _PLURALS.get(kind) or (kind.caption if isinstance(kind, Label) else kind.capitalize()) + "s"


def line_name(line: Line) -> str:
    return f"of which {plural(line.kind).lower()}" if line.part_of else plural(line.kind)


def figure(value: float | None, decimals: int = 1) -> str:
    """Halves round up, as they do on paper."""
    if value is None:
        return ""
    return str(Decimal(f"{value:.9f}").quantize(Decimal(10) ** -decimals, ROUND_HALF_UP))


def concentration(value: float | None, unit: Unit) -> str:
    return "" if value is None else figure(value * unit.factor, 0 if unit.factor > 1 else 2)


def interval(bounds: Range | None) -> str:
    return "–".join(map(figure, bounds or ()))


def reference(bounds: Range | None, unit: Unit) -> str:
    return "–".join(concentration(bound, unit) for bound in bounds or ())


def outside_the_count(result: Differential) -> list[str]:
    return [
        f"{plural(label)}: {figure(per_100)} per 100 white cells ({count} seen)."
        for label, (count, per_100) in result.others.items()
        if per_100 is not None and (count or label is not Label.PLATELET)
    ]


def status(case: Snapshot) -> str:
    if case.signature is None:
        text = "Preliminary (amendment in progress)" if case.amendment else "Preliminary"
    else:
        text = "Final" if case.signature.version == 1 else f"Amended, version {case.signature.version}"
    return f"Practice, not a patient: {text.lower()}" if case.practice else text


def age(case: Snapshot) -> str:
    details = case.details
    return "" if details.age is None else f"{details.age:g} {details.age_unit.removesuffix('s' * (details.age == 1))}"


def flags(case: Snapshot, result: Differential) -> list[str]:
    found = []
    for label in (Label.BLAST, Label.IMMATURE_GRANULOCYTE, Label.PLASMA_CELL):
        if count := result[label].count:
            found.append(f"{plural(label)} seen: {count} of {result.white_cells} white cells.")
    if count := result.others[Label.NRBC][0]:
        found.append(f"Nucleated red cells seen: {count}.")
    wanted = max(case.details.target, USUAL_COUNT)
    if not result.white_cells:
        found.append("No white cells were counted, so there are no percentages.")
    elif result.white_cells < wanted:
        found.append(f"Too few cells: {result.white_cells} of {wanted}.")
    limited = {cell.classifier for cell in case.cells.values() if not cell.confirmed}.intersection(PUBLISHED)
    found += [f"The {name} classifier {FIVE_TYPES_ONLY}." for name in sorted(limited)]
    return found


def method(case: Snapshot, result: Differential) -> str:
    counted = [cell for cell in case.cells.values() if result.standing[cell.id] is Standing.COUNTED]
    segmenters = sorted({field.segmenter for field in case.fields.values() if not field.excluded})
    classifiers = sorted({f"{cell.classifier} (model {cell.model_version})" for cell in counted if cell.classifier})
    tallied = sum(cell.field is None for cell in counted)
    parts = [
        segmenters and f"Segmenter: {', '.join(segmenters)}.",
        classifiers and f"Classifier: {', '.join(classifiers)}.",
        tallied and f"Tallied by eye, with no picture: {tallied}.",
    ]
    return " ".join(str(part) for part in parts if part)


def grown_cells(case: Snapshot, result: Differential) -> str:
    """The 2014 paper's share of unusually large cells: a measure of size and nothing more."""
    if result.grown_percent is None:
        return ""
    threshold = f"over {case.laboratory.grown_above}% of this case's mean size"
    return f"Grown cells ({threshold}): {result.grown} ({figure(result.grown_percent)}%)."
