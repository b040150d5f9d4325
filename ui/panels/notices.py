"""Problems that came up in the background. They stay until they are dismissed, and interrupt nobody."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from ..theme import ALARM, filled
from ..widgets import Dialog, button, having, label, row


class Notices(QWidget):
    def __init__(self) -> None:
        super().__init__()
        having(self, visible=False)
        self.problems: dict[str, None] = {}
        self.text = label(wrap=True)
        self.text.setStyleSheet(filled(ALARM))
        self._all = button("Show all", self._show_all)
        self.setLayout(row(self.text, self._all, button("Dismiss", self.dismiss), grow=self.text))

    def add(self, problem: str) -> None:
        self.problems[problem] = None
        others = len(self.problems) - 1
        self.text.setText(problem[:300] + f"  (and {others} more)" * bool(others))
        self._all.setVisible(bool(others))
        self.show()

    def dismiss(self) -> None:
        self.problems.clear()
        self.hide()

    def _show_all(self) -> None:
        dialog, text = Dialog(self, "Problems"), QPlainTextEdit("\n".join(self.problems), readOnly=True)
        dialog.lay_out(text, grow=text)
        dialog.resize(720, 360)
        dialog.open()
