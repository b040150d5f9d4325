"""The confusion matrix as a picture."""

from itertools import product
from pathlib import Path

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from leukostation.evaluation.confusion import Confusion
from leukostation.saving import replacing

from .pdf import ensure_application
from .theme import font, ink_on

CELL, MARGIN = 52, 170


def draw_confusion(confusion: Confusion, path: Path) -> None:
    ensure_application()
    rows, columns = confusion.rows, confusion.columns
    image = QImage(MARGIN + CELL * len(columns) + 90, MARGIN + CELL * len(rows) + 40, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    middle = Qt.AlignmentFlag.AlignVCenter
    with QPainter(image) as painter:
        painter.setFont(font(13))
        painter.drawText(
            10, image.height() - 14, f"Accuracy {confusion.accuracy:.1%}, mean recall {confusion.mean_recall:.1%}"
        )
        painter.drawText(10, MARGIN - 10, "True ↓   Said →")
        for row, name in enumerate(rows):
            top = MARGIN + row * CELL
            painter.drawText(QRect(0, top, MARGIN - 8, CELL), middle | Qt.AlignmentFlag.AlignRight, name)
            painter.drawText(QRect(image.width() - 80, top, 80, CELL), middle, f"{confusion.recall(name):.1%}")
        painter.rotate(-90)
        for column, name in enumerate(columns):
            painter.drawText(QRect(8 - MARGIN, MARGIN + column * CELL, MARGIN, CELL), middle, name)
        painter.resetTransform()
        for (row, truth), (column, said) in product(enumerate(rows), enumerate(columns)):
            count = confusion.counts[truth, said]
            shade = QColor.fromHslF(0.59, 0.7, 0.97 - 0.65 * (count / confusion.cells(truth)) ** 0.5)
            square = QRect(MARGIN + column * CELL, MARGIN + row * CELL, CELL - 1, CELL - 1)
            painter.fillRect(square, shade)
            painter.setPen(ink_on(shade))
            painter.drawText(square, Qt.AlignmentFlag.AlignCenter, str(count or ""))
    with replacing(path) as draft:
        if not image.save(str(draft), "PNG"):  # type: ignore[call-overload]
            raise OSError("the disk may be full")
