import pytest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from leukostation_ui.station import Station
from leukostation_ui.window import Window


@pytest.fixture
def asked(monkeypatch):
    """The texts of the message boxes shown. Put a button's text in `answers` to have the next box click it."""

    class Asked(list):
        answers = []  # noqa: RUF012

    texts = Asked()

    def answer(box):
        texts.append(box.text())
        wanted = texts.answers.pop(0) if texts.answers else None
        next((each for each in box.buttons() if wanted and wanted in each.text()), box.defaultButton()).click()

    monkeypatch.setattr(QMessageBox, "exec", answer)
    return texts


@pytest.fixture
def exports(monkeypatch, tmp_path):
    """The folder in which every save dialog is accepted."""
    folder = tmp_path / "exports"
    folder.mkdir()
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda _, __, name, kind: (str(folder / name.split("/")[-1]), kind)
    )
    return folder


@pytest.fixture
def window(qtbot, store, asked):
    shown = Window(Station(store))
    qtbot.addWidget(shown)
    shown.show()
    shown.activateWindow()
    qtbot.waitActive(shown)
    with qtbot.waitSignal(shown.analyser.ready, timeout=30_000):
        shown.start()
    shown.gallery.setFocus()
    yield shown
    shown.analyser.stop()
    shown.close()
