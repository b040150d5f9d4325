"""All the settings, in one dialog."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QBuffer, QRegularExpression, Qt
from PySide6.QtGui import QImageReader, QPixmap, QRegularExpressionValidator
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QTabWidget,
    QWidget,
)

from leukostation.cases.records import ADULT_RANGES, Unit
from leukostation.cases.settings import DEFAULT_KEYS
from leukostation.errors import StationError
from leukostation.reporting.wording import plural
from leukostation.sources.camera import list_cameras

from ..menus import caption_of
from ..widgets import Dialog, button, having, label, row

if TYPE_CHECKING:
    from ..window import Window


def _choice(options: dict[str, Any], current: object) -> QComboBox:
    box = QComboBox()
    for text, value in options.items():
        box.addItem(text, value)
    box.setCurrentIndex(list(options.values()).index(current))
    return box


class SettingsDialog(Dialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window, "Settings")
        self._window, self._station, self._settings = window, window.station, window.station.settings
        self.tabs = QTabWidget()
        pages = {
            "&Laboratory": self._laboratory,
            "&Ranges": self._ranges,
            "&Station": self._this_station,
            "&Keys": self._keys,
        }
        for title, fill in pages.items():
            page = QWidget()
            fill(QFormLayout(page))
            self.tabs.addTab(page, title)
        self.lay_out(self.tabs, grow=self.tabs, accept="Save")
        self.setMinimumWidth(540)

    def _laboratory(self, form: QFormLayout) -> None:
        laboratory = self._settings.laboratory
        self.name, self.address = (
            QLineEdit(laboratory.name, maxLength=100),
            QLineEdit(laboratory.address, maxLength=200),
        )
        self._logo_view = label()
        self._show_logo(self._station.store.asset(laboratory.logo) or b"")
        self.paper = _choice({"A4": "A4", "Letter": "Letter"}, laboratory.paper)
        self.smudge = having(QCheckBox("Count smudge cells as lymphocytes"), checked=laboratory.smudge_as_lymphocytes)
        self.grown = QSpinBox(
            minimum=101, maximum=300, value=laboratory.grown_above, suffix="% of the case's mean size"
        )
        form.addRow("Name", self.name)
        form.addRow("Address", self.address)
        form.addRow(
            "Logo",
            row(
                self._logo_view,
                button("Choose…", self._choose_logo),
                button("Remove", lambda: self._show_logo(b"")),
                None,
            ),
        )
        form.addRow("Paper", self.paper)
        form.addRow("", self.smudge)
        form.addRow("Grown cells are over", self.grown)

    def _show_logo(self, png: bytes) -> None:
        self._logo, pixmap = png, QPixmap()
        pixmap.loadFromData(png)
        self._logo_view.setPixmap(
            pixmap.scaledToHeight(40, Qt.TransformationMode.SmoothTransformation) if png else pixmap
        )

    def _choose_logo(self) -> None:
        if chosen := QFileDialog.getOpenFileName(self, "Logo", "", "Pictures (*.png *.jpg *.jpeg *.bmp *.svg *.webp)")[
            0
        ]:
            reader, buffer = QImageReader(chosen), QBuffer()
            reader.setAutoTransform(True)
            if (image := reader.read()).isNull():
                raise StationError(f"The logo cannot be read: {reader.errorString()}")
            image = image.scaled(
                800, 220, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            )
            image.save(buffer, "PNG")  # type: ignore[call-overload]
            self._show_logo(bytes(buffer.data().data()))

    def _ranges(self, form: QFormLayout) -> None:
        laboratory = self._settings.laboratory
        self.unit, self._factor = _choice({unit.value: unit.value for unit in Unit}, laboratory.unit), 1
        form.addRow("Unit", self.unit)
        self.ranges = {
            kind: [QDoubleSpinBox(maximum=1e6, decimals=3, value=bound) for bound in laboratory.ranges[kind]]
            for kind in ADULT_RANGES
        }
        for kind, (low, high) in self.ranges.items():
            form.addRow(plural(kind), row(low, label("to"), high, None))
        form.addRow(label("These are for adults. They are never applied to a patient under 18.", muted=True))
        self.unit.currentIndexChanged.connect(self._convert_ranges)
        self._convert_ranges()

    def _convert_ranges(self) -> None:
        factor = Unit(self.unit.currentData()).factor
        for box in (box for pair in self.ranges.values() for box in pair):
            value = box.value() * factor / self._factor
            box.setDecimals(0 if factor > 1 else 2)
            box.setValue(value)
        self._factor = factor

    def _this_station(self, form: QFormLayout) -> None:
        settings = self._settings
        self.operator = QLineEdit(settings.operator, maxLength=120, placeholderText="For the audit trail and signing")
        self.target = QSpinBox(minimum=1, maximum=5000, singleStep=100, value=settings.target)
        cameras = filter(None, [settings.camera, *(device.name for device in list_cameras())])
        self.camera = _choice({"None": ""} | {name: name for name in cameras}, settings.camera)
        self.theme = _choice({"As the system": "system", "Light": "light", "Dark": "dark"}, settings.theme)
        self.sounds = having(QCheckBox("Sound for each new cell and at the target"), checked=settings.sounds)
        form.addRow("Who is at the station", self.operator)
        form.addRow("Cells to count in a new case", self.target)
        form.addRow("Camera", self.camera)
        form.addRow("Theme", self.theme)
        form.addRow("", self.sounds)
        form.addRow("Cases are kept in", label(str(self._station.store.path), muted=True, wrap=True))

    def _keys(self, form: QFormLayout) -> None:
        # Letters only: a digit marks a barcode.
        letter = QRegularExpressionValidator(QRegularExpression(r"\p{L}"), self)
        self.keys = {
            name: having(QLineEdit(self._settings.keys.get(name, "")), maximumWidth=44) for name in DEFAULT_KEYS
        }
        for name, edit in self.keys.items():
            edit.setValidator(letter)
            form.addRow(caption_of(name), edit)
        form.setVerticalSpacing(2)

    def apply(self) -> None:
        keys = {name: edit.text().upper() for name, edit in self.keys.items()}
        if twice := [key for key in keys.values() if key and list(keys.values()).count(key) > 1]:
            raise StationError(f"The key {twice[0]} is given to two labels.")
        ranges = {
            kind: (low.value() / self._factor, high.value() / self._factor) for kind, (low, high) in self.ranges.items()
        }
        if reversed_ := [kind for kind, (low, high) in ranges.items() if low >= high]:
            raise StationError(f"The range for {plural(reversed_[0]).lower()} must end above where it starts.")
        laboratory = replace(
            self._settings.laboratory,
            name=self.name.text().strip(),
            address=self.address.text().strip(),
            logo=self._station.store.add_asset("logo", self._logo) if self._logo else "",
            unit=Unit(self.unit.currentData()),
            paper=self.paper.currentData(),
            ranges=ranges,
            smudge_as_lymphocytes=self.smudge.isChecked(),
            grown_above=self.grown.value(),
        )
        own = {
            "operator": self.operator.text().strip(),
            "target": self.target.value(),
            "sounds": self.sounds.isChecked(),
        }
        self._station.configure(laboratory=laboratory, keys=keys, theme=self.theme.currentData(), **own)
        self.accept()
        if (camera := self.camera.currentData()) != self._settings.camera:
            self._window.sources.use_camera(camera) if camera else self._window.sources.use_none()
