"""What the report says, as the subset of HTML that Qt lays out."""

import html
from collections.abc import Iterable
from itertools import batched
from string.templatelib import Interpolation, Template

from leukostation import __version__
from leukostation.cases.pictures import patch_key
from leukostation.cases.records import Cell, Snapshot, Unit
from leukostation.cases.standing import Standing
from leukostation.labels import ABNORMAL
from leukostation.reporting import wording
from leukostation.reporting.differential import Differential, Line
from leukostation.reporting.wording import concentration, figure

PICTURED, PICTURES_A_ROW = 21, 7


class Markup(str):
    """Text that is HTML already."""

    __slots__ = ()


def markup(template: Template) -> Markup:
    """Everything put into a template is text, unless it is Markup: a name such as <b> stays a name."""

    def part(item: str | Interpolation[object]) -> str:
        if isinstance(item, str):
            return item
        if isinstance(item.value, Markup):
            return item.value
        return html.escape(format(item.value, item.format_spec)).replace("\n", "<br>")

    return Markup("".join(map(part, template)))


def _joined(parts: Iterable[Template]) -> Markup:
    return Markup("".join(map(markup, parts)))


def pictured_cells(case: Snapshot, result: Differential, most: int = PICTURED) -> list[Cell]:
    """Abnormal cells, most serious first; each kind gets its turn before the room runs out."""
    counted = [cell for cell in case.cells.values() if cell.shape and result.standing[cell.id] is Standing.COUNTED]
    ranked = [(turn, cell) for label in ABNORMAL for turn, cell in enumerate(c for c in counted if c.label is label)]
    chosen = [cell for _, cell in sorted(ranked, key=lambda pair: pair[0])[:most]]
    return sorted(chosen, key=lambda cell: ABNORMAL.index(cell.label))


def page_footer(case: Snapshot, page: int, pages: int) -> Markup:
    details = case.details
    who = " · ".join(filter(None, (f"Specimen {details.specimen or 'not given'}", details.patient_name[:60])))
    return markup(
        t"""<table width="100%"><tr><td class="small"><b>{who}</b> · {wording.status(case)}</td>
        <td class="small" align="right">Page {page} of {pages}</td></tr>
        <tr><td class="small" colspan="2">{wording.NOT_A_DEVICE}</td></tr></table>"""
    )


def report_html(case: Snapshot, result: Differential, pictured: list[Cell], *, on_new_page: bool = False) -> Markup:
    """The flags, the figures and the signature come before anything of unlimited length."""
    flags = _joined(t'<p class="flag">▲ {flag}</p>' for flag in wording.flags(case, result))
    comment = case.details.comment
    return _joined(
        [
            _heading(case),
            _identity(case),
            t"{flags}",
            _table(case, result),
            _signature(case, result),
            t'<p class="section">Comment</p><p class="typed">{comment}</p>' if comment else t"",
            _method(case, result),
            _pictures(pictured, on_new_page),
        ]
    )


def _heading(case: Snapshot) -> Template:
    laboratory = case.laboratory
    logo = markup(t'<td width="1"><img src="{laboratory.logo}" height="44"></td>') if laboratory.logo else ""
    style = "final" if case.signature and not case.practice else "preliminary"
    return t"""<table width="100%" cellpadding="3"><tr>{logo}
        <td><span class="laboratory">{laboratory.name}</span><br><span class="small">{laboratory.address}</span></td>
        <td align="right"><span class="title">White cell differential count</span><br>
        <span class="{style}">{wording.status(case).upper()}</span></td></tr></table><hr>"""


def _identity(case: Snapshot) -> Template:
    details = case.details
    facts = {
        "Specimen": details.specimen or "not given",
        "Patient": details.patient_name,
        "Patient ID": details.patient_id,
        "Age": wording.age(case),
        "Count started": f"{case.created:%Y-%m-%d %H:%M}",
        "Operator": details.operator,
    }
    cells = [
        t'<td width="14%" class="caption">{name}</td><td width="36%" class="typed" align="left"><b>{value}</b></td>'
        for name, value in facts.items()
        if value
    ]
    rows = _joined(t"<tr>{_joined(pair)}</tr>" for pair in batched(cells, 2, strict=False))
    return t'<table width="100%" cellpadding="2" style="margin-bottom: 6px">{rows}</table>'


def _unit(unit: Unit) -> str:
    return "×10⁹/L" if unit is Unit.PER_LITRE else unit


def _table(case: Snapshot, result: Differential) -> Template:
    unit, is_child = case.laboratory.unit, case.details.is_child
    columns = 4 if result.total_wbc is None else 5 if is_child else 7

    def row(style: str, name: str, *values: object) -> Template:
        cells = _joined(
            t'<td class="{style}" align="right">{value}</td>' for value in (*values, *[""] * 6)[: columns - 1]
        )
        return t'<tr><td class="{style}" width="32%">{name}</td>{cells}</tr>'

    def line_row(line: Line) -> Template:
        style = "part" if line.part_of else "marked" if line.mark or (line.count and line.kind in ABNORMAL) else "line"
        figures = (
            line.count,
            figure(line.percent),
            wording.interval(line.interval),
            concentration(line.absolute, unit),
        )
        name = "\N{NO-BREAK SPACE}" * 4 * bool(line.part_of) + wording.line_name(line)
        return row(style, name, *figures, line.mark, wording.reference(line.reference, unit))

    rows = _joined(
        [
            row("head", "Cell type", "Count", "%", "95% interval", _unit(unit), "", "Adult range"),
            *(line_row(line) for line in result.lines if line.count or not line.part_of),
            row("total", "White cells counted", result.white_cells, "", "", concentration(result.total_wbc, unit)),
        ]
    )
    notes = _joined(t'<p class="note">{note}</p>' for note in _notes(case, result))
    return t'<table width="100%" cellspacing="0" cellpadding="2" class="figures">{rows}</table>{notes}'


def _notes(case: Snapshot, result: Differential) -> list[str]:
    details, unit = case.details, case.laboratory.unit
    notes = wording.outside_the_count(result)
    if case.laboratory.smudge_as_lymphocytes:
        notes.append("This laboratory counts smudge cells as lymphocytes.")
    if details.total_wbc is not None:
        entered = f"Total WBC as entered: {concentration(details.total_wbc, unit)} {_unit(unit)}"
        corrected = f"; corrected for nucleated red cells: {concentration(result.total_wbc, unit)}"
        notes.append(entered + corrected * details.wbc_includes_nrbc + ".")
        if details.is_child:
            notes.append("No ranges are shown: the laboratory's are for adults, and the patient is under 18.")
    return notes


def _signature(case: Snapshot, result: Differential) -> Template:
    if (signature := case.signature) is None:
        waiting = f" Cells not yet reviewed by a person: {result.unconfirmed}." if result.unconfirmed else ""
        return t'<p class="signature"><span class="preliminary">Preliminary: not signed.</span>{waiting}</p>'
    signed = t"Signed by <b>{signature.name}</b> on {signature.time:%Y-%m-%d %H:%M %z}. Version {signature.version}."
    amended = t"<br><b>Amended report.</b> It replaces version {signature.version - 1}. Reason: {signature.reason}"
    return t'<p class="signature">' + signed + (amended if signature.version > 1 else t"") + t"</p>"


def _pictures(pictured: list[Cell], on_new_page: bool) -> Template:
    cells = [
        t"""<td class="small" align="center" width="92"><img src="{patch_key(cell.id)}" width="86" height="86"><br>
        {cell.stage.capitalize() if cell.stage else cell.label.caption}</td>"""
        for cell in pictured
    ]
    rows = _joined(t"<tr>{_joined(row)}</tr>" for row in batched(cells, PICTURES_A_ROW, strict=False))
    style = "page-break-before: always" * on_new_page
    heading = t'<p class="section" style="{style}">Abnormal cells (examples, at one scale)</p>'
    return heading + t"<table>{rows}</table>" if cells else t""


def _method(case: Snapshot, result: Differential) -> Template:
    return t"""<p class="section">Method</p>
        <p class="small">Stained blood smear, light microscopy; exact binomial intervals.
        {wording.method(case, result)} {wording.grown_cells(case, result)} LeukoStation {__version__}.</p>"""
