"""The keys, and the About box."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFormLayout, QPlainTextEdit

from leukostation.about import about

from ..menus import caption_of
from ..widgets import Dialog, label, row

if TYPE_CHECKING:
    from ..window import Window

_REVIEW_KEYS = {
    "Shift+letter": "Tally a cell seen by eye",
    "Enter": "Confirm the selected cells",
    "Shift+Enter": "Confirm their whole group",
    "Arrows": "Move in the gallery",
    "Shift+arrows": "Select several",
    "Tab": "Next panel (arrows pan or turn it)",
}


class KeysDialog(Dialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window, "Keys")
        labels = {key: caption_of(name) for name, key in window.station.settings.keys.items() if key}
        commands = [
            (
                action.shortcut().toString(QKeySequence.SequenceFormat.NativeText),
                action.iconText().partition("\t")[0].rstrip("…"),
            )
            for action in window.menus.named.values()
            if not action.shortcut().isEmpty()
        ]
        half, forms = (len(commands) + 1) // 2, []
        for keys in ([*labels.items(), *_REVIEW_KEYS.items()], commands[:half], commands[half:]):
            forms.append(form := QFormLayout(verticalSpacing=3, horizontalSpacing=12))
            form.setContentsMargins(0, 0, 24, 0)
            for key, meaning in keys:
                form.addRow(label(key, bold=True), label(meaning))
        self.lay_out(row(*forms))


class AboutDialog(Dialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window, "About LeukoStation")
        self.text = QPlainTextEdit(about(), readOnly=True)
        self.lay_out(self.text, grow=self.text)
        self.resize(820, 600)
