"""The 2014 paper's figures: its steps and table for the current field, and the variance of its components."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem
from skimage import color, util

from leukostation.cases.pictures import field_key
from leukostation.classification.model_file import read_model
from leukostation.errors import StationError
from leukostation.imaging import Array, Picture, decoded, resized, scaled
from leukostation.networks import resource
from leukostation.reporting.wording import figure
from leukostation.segmentation.otsu import otsu_steps
from leukostation.segmentation.shape import cut_out, usual_axis

from ..images import as_image
from ..theme import ACCENT
from ..widgets import Dialog, having, label, table

if TYPE_CHECKING:
    from ..window import Window

SHOWN_CELLS = 60


def _current_picture(window: Window) -> Picture:
    if (field := window.field.field) and (data := window.station.case.picture(field_key(field.id))):
        return resized(decoded(data), field.width, field.height)
    if frame := window.live.frame:
        return frame.picture
    raise StationError("Open or capture a field first.")


def _viewable(step: Array) -> Picture:
    is_numbered = step.ndim == 2 and step.dtype.kind == "i"
    picture = util.img_as_ubyte(color.label2rgb(step) if is_numbered else step)
    return np.asarray(picture if picture.ndim == 3 else color.gray2rgb(picture))


class StepsDialog(Dialog):
    def __init__(self, window: Window) -> None:
        picture = _current_picture(window)
        super().__init__(window, "Steps of the 2014 method")
        steps = otsu_steps(picture)
        shapes = steps.segmentation.shapes
        self.pictures = having(
            QListWidget(), viewMode=QListWidget.ViewMode.IconMode, iconSize=QSize(200, 140), spacing=6
        )
        self.pictures.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.pictures.setMovement(QListWidget.Movement.Static)
        shown = {name: scaled(_viewable(step), min(1, 400 / step.shape[1])) for name, step in steps.pictures.items()}
        side = 1.2 * max((shape.major_axis for shape in shapes), default=1)
        shown |= {
            f"15 Cell {n}": cut_out(picture, s.outline, s.centre, side) for n, s in enumerate(shapes[:SHOWN_CELLS], 1)
        }
        for name, step in shown.items():
            self.pictures.addItem(QListWidgetItem(QIcon(QPixmap.fromImage(as_image(step))), name))
        usual = usual_axis(shapes) if shapes else 1
        self.table = table(
            ("Cell", "Area (px)", "Major axis", "Minor axis", "Mean axis", "Size (%)", "Counts as"),
            [
                (
                    n,
                    round(s.area),
                    *(figure(v, 2) for v in (s.major_axis, s.minor_axis, s.mean_axis, 100 * s.mean_axis / usual)),
                    s.count,
                )
                for n, s in enumerate(shapes, 1)
            ],
        )
        self.table.setMaximumHeight(150)
        thresholds = f"Otsu's threshold {steps.threshold:.4f}, second threshold {steps.stain_threshold:.4f}"
        self.summary = label(
            f"{thresholds}. Blobs: {len(shapes)}. Cells: {sum(shape.count for shape in shapes)}.", bold=True
        )
        self.lay_out(self.pictures, self.summary, self.table, grow=self.pictures)
        self.resize(1160, 690)


class VarianceDialog(Dialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window, "Variance that pca-mlp's components explain")
        explained = 100 * np.cumsum(read_model(resource("pca-mlp.npz")).arrays["explained"])
        ink = self.palette().text().color()
        plot: Any = pyqtgraph.PlotWidget(background=self.palette().base().color())
        plot.plot(np.arange(1, len(explained) + 1), explained, pen=pyqtgraph.mkPen(ACCENT, width=2), antialias=True)
        plot.showGrid(x=True, y=True, alpha=0.25)
        plot.setYRange(0, 100)
        for side, text in (("bottom", "Principal components"), ("left", "Variance explained (%)")):
            plot.getAxis(side).setTextPen(ink)
            plot.setLabel(side, text)
        self.summary = label(
            f"The first 3 explain {explained[2]:.1f}%, and all {len(explained)} explain {explained[-1]:.1f}%."
        )
        self.lay_out(plot, self.summary, grow=plot)
        self.resize(680, 460)
