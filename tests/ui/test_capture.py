import csv
from dataclasses import replace

import pytest
from PySide6.QtTest import QTest

from leukostation import Label
from leukostation.cases import edits
from leukostation.sources.practice import practice_field
from leukostation.sources.watched import WatchedFolder
from tests.cameras import Webcam
from tests.making import pdf_pages, saved
from tests.ui.driving import LEFT, click_cell, drop, fill, press, settle


def test_from_source_to_click_to_relabel_to_export(qtbot, window, exports):
    station = window.station
    QTest.mouseClick(window.welcome.buttons[-1], LEFT)
    QTest.mouseClick(window.capture_bar.capture, LEFT)
    press(window, "PgDown", "Space")
    settle(qtbot, window)
    total, basophils = station.result.white_cells, station.result["basophil"].count
    assert total >= 4
    click_cell(window, next(cell.id for cell in station.case.counted if cell.label is Label.NEUTROPHIL))
    press(window, "B", "Ctrl+E", "Ctrl+Shift+E")
    count, percent = (label.text() for label in window.differential.lines[Label.BASOPHIL][3:5])
    assert (int(count), float(percent)) == (basophils + 1, pytest.approx(100 * (basophils + 1) / total, abs=0.06))
    (page,) = pdf_pages(next(exports.glob("practice*preliminary.pdf")))
    assert f"Basophils {count} {percent}" in page
    assert "PRACTICE, NOT A PATIENT: PRELIMINARY" in page
    with next(exports.glob("*.csv")).open(encoding="utf-8-sig") as file:
        row = next(row for row in csv.DictReader(file) if row["label"] == "basophil")
    assert (row["count"], row["percent"], row["status"]) == (count, percent, "practice, not a patient: preliminary")


def test_a_bad_file_is_named_and_the_others_go_on(qtbot, window, tmp_path):
    saved(practice_field(), tmp_path / "slide" / "2.jpg")
    (tmp_path / "slide" / "1.jpg").touch()
    window.sources.use_practice()
    drop(window, tmp_path / "slide", tmp_path / "slide" / "2.jpg")
    settle(qtbot, window)
    assert window.notices.text.text() == "1.jpg: the file is empty"
    assert "in the case already" in window.statusBar().currentMessage()
    assert window.station.result.white_cells > 0
    assert not window.station.case.practice


def test_a_result_goes_to_the_case_it_was_captured_in(qtbot, window, tmp_path):
    first = window.station.case.id
    drop(window, saved(practice_field(), tmp_path / "1.jpg"))
    window.station.new_case()
    settle(qtbot, window)
    assert not window.station.case.cells
    assert window.station.store.open_case(first).cells


def test_a_folder_can_be_cancelled(qtbot, window, tmp_path):
    for number in range(30):
        saved(practice_field(0, 0, (400, 300)), tmp_path / "slide" / f"{number}.jpg")
    with qtbot.waitSignal(window.analyser.added, timeout=30_000):
        drop(window, tmp_path / "slide")
    QTest.mouseClick(window.capture_bar.cancel, LEFT)
    kept = len(window.station.case.fields)
    qtbot.wait(300)
    assert 0 < kept == len(window.station.case.fields) < 30


def test_with_no_source_or_no_camera_the_window_says_so(window, asked):
    press(window, "Space")
    QTest.mouseClick(window.welcome.buttons[0], LEFT)
    assert ["nothing to capture" in asked[0], "No camera" in asked[1]] == [True, True]


def test_an_unplugged_camera_counts_no_stale_frame_and_resumes(qtbot, window, asked):
    webcam = Webcam(practice_field(0, 0, (1280, 720)), frame_seconds=0.03)
    window.live.use(webcam.camera(patience=1.5))
    qtbot.waitUntil(lambda: window.live.frame is not None, timeout=10_000)
    webcam.plugged = False
    qtbot.waitUntil(lambda: "unplugged" in window.field.view.notice, timeout=10_000)
    press(window, "Space")
    assert "unplugged" in asked[0]
    assert not window.analyser.pending
    webcam.plugged = True
    qtbot.waitUntil(lambda: bool(window.live.frame and window.live.frame.glimpse.still), timeout=10_000)
    press(window, "Space")
    settle(qtbot, window)
    assert [(field.width, field.height) for field in window.station.case.fields.values()] == [(1280, 720)]
    qtbot.waitUntil(lambda: len(window.field.view.boxes) == len(window.station.case.counted) > 0)


def test_scan_mode_stops_at_the_target(qtbot, window):
    window.sources.use_practice()
    station = window.station
    station.edit(edits.set_details, replace(station.case.details, target=12))
    press(window, "F5")
    assert window.live.scanning
    qtbot.waitUntil(lambda: not window.live.scanning, timeout=60_000)
    assert 12 <= station.result.white_cells < 22


def test_a_new_case_stops_the_scan(window):
    window.sources.use_practice()
    press(window, "F5", "Ctrl+N")
    assert not window.live.scanning


def test_a_watched_picture_goes_to_the_case_that_was_open_when_it_appeared(qtbot, window, tmp_path, captures):
    first = fill(window, captures[1:2])
    (tmp_path / "camera").mkdir()
    window.live.use(WatchedFolder(tmp_path / "camera"))
    saved(practice_field(), tmp_path / "camera" / "shot.jpg")
    press(window, "Ctrl+N")
    qtbot.waitUntil(lambda: len(first.fields) == 2, timeout=20_000)
    assert not window.station.case.fields
