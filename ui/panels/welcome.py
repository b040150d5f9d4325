"""What the empty window says to do next."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ..widgets import button, column, label, row


class Welcome(QWidget):
    def __init__(self, choices: dict[str, Callable[[], None]]) -> None:
        super().__init__()
        title = label("Where do the pictures come from?", pixels=17, bold=True)
        hint = label("You can also drop pictures, a folder or a video on this window.", muted=True, wrap=True)
        self.buttons = [button(text, act) for text, act in choices.items()]
        for text in (title, hint):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for each in self.buttons:
            each.setMinimumSize(250, 38)
        self.setLayout(column(None, title, *(row(None, each, None) for each in self.buttons), hint, None))
