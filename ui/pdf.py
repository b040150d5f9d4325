"""Laying the report out on pages, for a PDF file or a printer."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QFont,
    QImage,
    QPagedPaintDevice,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextDocument,
)
from PySide6.QtWidgets import QApplication

from leukostation import __version__
from leukostation.cases.pictures import patch_key
from leukostation.cases.records import Snapshot
from leukostation.networks import resource
from leukostation.reporting.differential import differential
from leukostation.reporting.document import PICTURED, PICTURES_A_ROW, page_footer, pictured_cells, report_html
from leukostation.saving import replacing

from .images import tile

type Pictures = Callable[[str], bytes | None]

# The style sheet's pixels across the page, whatever the paper or the printer.
PAGE_WIDTH = 680
FOOTER_HEIGHT = 40


def ensure_application() -> None:
    """Qt needs one for its fonts; the command and the API have no display."""
    if QApplication.instance() is None:
        QApplication(["leukostation", "-platform", "offscreen"])


def page_layout(case: Snapshot) -> QPageLayout:
    paper = QPageSize(QPageSize.PageSizeId[case.laboratory.paper])
    return QPageLayout(paper, QPageLayout.Orientation.Portrait, QMarginsF(16, 14, 16, 10), QPageLayout.Unit.Millimeter)


def _document(html: str, images: dict[str, QImage], height: float) -> QTextDocument:
    document = QTextDocument()
    font = QFont(["Noto Sans", "Segoe UI", "Helvetica Neue", "DejaVu Sans"])
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    # A ligature would hide a name such as Duffy from a search of the PDF.
    font.setFeature(QFont.Tag("liga"), 0)
    document.setDefaultFont(font)
    document.setUseDesignMetrics(True)
    document.setDocumentMargin(0)
    document.setDefaultStyleSheet(resource("report.css").read_text(encoding="utf-8"))
    for key, image in images.items():
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(key), image)
    document.setHtml(f"<body>{html}</body>")
    document.setPageSize(QSizeF(PAGE_WIDTH, height))
    return document


def paint_report(case: Snapshot, device: QPagedPaintDevice, pictures: Pictures) -> None:
    result = differential(case)
    images = {}
    for cell in pictured_cells(case, result):
        if cell.shape and cell.field and (patch := pictures(patch_key(cell.id))):
            images[patch_key(cell.id)] = tile(patch, cell.shape, case.fields[cell.field], on_black=False, size=240)
    if case.laboratory.logo:
        images[case.laboratory.logo] = QImage.fromData(pictures(case.laboratory.logo) or b"")
    scale = device.width() / PAGE_WIDTH
    height = device.height() / scale - FOOTER_HEIGHT
    # As many rows of pictures as fit on the one page; if not even one does, all of them on a page of their own.
    for most in range(PICTURED, 0, -PICTURES_A_ROW):
        body = _document(report_html(case, result, pictured_cells(case, result, most)), images, height)
        if body.pageCount() == 1:
            break
    else:
        body = _document(report_html(case, result, pictured_cells(case, result), on_new_page=True), images, height)
    with QPainter(device) as painter:
        for page in range(body.pageCount()):
            if page:
                device.newPage()
            footer = _document(page_footer(case, page + 1, body.pageCount()), {}, height)
            for document, shift, top in ((body, -page * height, page * height), (footer, height + 6, 0)):
                painter.resetTransform()
                painter.scale(scale, scale)
                painter.translate(0, shift)
                context = QAbstractTextDocumentLayout.PaintContext()
                # Black on paper, though the window's theme be dark.
                context.palette = QPalette(Qt.GlobalColor.white)
                context.clip = QRectF(0, top, PAGE_WIDTH, height)
                painter.setClipRect(context.clip)
                document.documentLayout().draw(painter, context)


def write_pdf(case: Snapshot, path: Path | str, pictures: Pictures = lambda _: None) -> None:
    """`pictures` is the case's `picture` method, for the abnormal cells and the logo."""
    ensure_application()
    # In memory first: Qt does not report a failed write to a file.
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageLayout(page_layout(case))
    writer.setTitle(f"Differential count {case.details.specimen}".strip())
    writer.setCreator(f"LeukoStation {__version__}")
    paint_report(case, writer, pictures)
    with replacing(Path(path)) as draft:
        draft.write_bytes(buffer.data().data())
