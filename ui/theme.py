"""Colours and type. Cell colours are Okabe and Ito's where they reach; a box always carries its name too."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication

from leukostation.labels import Label

CELL_COLOURS = {
    Label.NEUTROPHIL: QColor("#56b4e9"),
    Label.LYMPHOCYTE: QColor("#009e73"),
    Label.MONOCYTE: QColor("#e69f00"),
    Label.EOSINOPHIL: QColor("#f0e442"),
    Label.BASOPHIL: QColor("#0072b2"),
    Label.REACTIVE_LYMPHOCYTE: QColor("#9be3c8"),
    Label.PLASMA_CELL: QColor("#785ef0"),
    Label.IMMATURE_GRANULOCYTE: QColor("#cc79a7"),
    Label.BLAST: QColor("#d55e00"),
    Label.NRBC: QColor("#882255"),
    Label.SMUDGE: QColor("#b5a27f"),
    Label.PLATELET: QColor("#c9c9c9"),
    Label.ARTEFACT: QColor("#777777"),
}
ACCENT, CAUTION, ALARM, GOOD, MUTED = (QColor(c) for c in ("#1a6fd4", "#f2b01e", "#c5342b", "#1c8150", "#7d8794"))
PRACTICE, STAGE = QColor("#6b4fd8"), QColor("#101317")

_ROLES = ("Window", "Base", "AlternateBase", "Button", "WindowText", "PlaceholderText", "Mid")
_PALETTES = {
    "dark": ("#252b33", "#15191e", "#2a323b", "#323b45", "#e8ecf1", "#9aa5b1", "#3c4651"),
    "light": ("#eef1f5", "#ffffff", "#e3e8ee", "#f8fafc", "#171c22", "#58626e", "#c3cad3"),
}


def apply_theme(choice: str) -> None:
    if choice == "system":
        choice = "light" if QApplication.styleHints().colorScheme() is Qt.ColorScheme.Light else "dark"
    colours = dict(zip(_ROLES, map(QColor, _PALETTES[choice]), strict=True))
    text = colours["WindowText"]
    colours |= {"Text": text, "ButtonText": text, "ToolTipText": text, "ToolTipBase": colours["Base"]}
    colours |= {"Highlight": ACCENT, "Accent": ACCENT, "HighlightedText": QColor("white")}
    palette = QPalette(colours["Button"], colours["Window"])
    for role, colour in colours.items():
        palette.setColor(QPalette.ColorRole[role], colour)
    for role in ("Text", "ButtonText", "WindowText"):
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], MUTED)
    QApplication.setPalette(palette)


def font(pixels: int, *, bold: bool = False) -> QFont:
    result = QApplication.font()
    result.setPixelSize(pixels)
    result.setBold(bold)
    return result


def ink_on(background: QColor) -> QColor:
    red, green, blue = background.redF(), background.greenF(), background.blueF()
    return QColor("black" if 0.3 * red + 0.59 * green + 0.11 * blue > 0.5 else "white")


def filled(colour: QColor) -> str:
    """The style of a chip or a banner."""
    return f"background: {colour.name()}; color: {ink_on(colour).name()}; border-radius: 4px; padding: 4px 9px;"
