"""Using the window as a person does."""

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from leukostation.cases.intake import add_capture

LEFT = Qt.MouseButton.LeftButton


def settle(qtbot, window):
    qtbot.waitUntil(lambda: not window.analyser.pending, timeout=60_000)


def press(window, *keys):
    for key in keys:
        combination = QKeySequence(key)[0]
        QTest.keyClick(QApplication.focusWidget() or window, combination.key(), combination.keyboardModifiers())
        window.keyboard.flush()
        QApplication.processEvents()


def tile_point(window, cell):
    gallery = window.gallery
    rect = gallery.plan.rect_of(cell)
    gallery.verticalScrollBar().setValue(rect.top())
    return rect.translated(0, -gallery.verticalScrollBar().value()).center()


def click_cell(window, cell, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.mouseClick(window.gallery.viewport(), LEFT, modifier, tile_point(window, cell))


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier))


def fill(window, captures):
    for each in captures:
        window.station.edit(add_capture, each)
    return window.station.case


def dialog(window, name=None):
    if name:
        window.menus.named[name].trigger()
        QApplication.processEvents()
    return next(each for each in reversed(window.findChildren(QDialog)) if each.isVisible())
