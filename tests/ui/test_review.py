from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from leukostation import Label
from leukostation.cases.records import Change
from leukostation.labels import LABELS
from leukostation.sources.practice import practice_field
from leukostation_ui.panels.field import Tool
from tests.cameras import Webcam
from tests.making import signed_case
from tests.ui.driving import LEFT, click_cell, dialog, fill, press, settle, tile_point


def test_a_hundred_cells_with_five_wrong_labels_are_signed_in_twenty_strokes(window, captures):
    station, case = window.station, fill(window, captures[:1])
    station.configure(operator="A. Signer")
    window.case_bar.take_number("S-1")
    sample = case.counted[0]
    shares = {Label.NEUTROPHIL: 58, Label.LYMPHOCYTE: 30, Label.MONOCYTE: 7, Label.EOSINOPHIL: 4, Label.BASOPHIL: 1}
    truth = {case.new_id(): label for label, count in shares.items() for _ in range(count)}
    ids = list(truth)
    # The machine doubts three of its five mistakes, and three right cells too.
    wrong, doubted = ids[3:90:20], ids[3:50:20] + ids[70:73]
    cells = dict.fromkeys(case.cells)
    for id_, label in truth.items():
        said = Label.MONOCYTE if id_ in wrong else label
        cells[id_] = replace(
            sample,
            id=id_,
            identity=id_,
            label=said,
            machine=replace(sample.machine, label=said, needs_review=id_ in doubted),
        )
    station.edit(type(case).edit, "The last capture", Change(cells=cells))
    strokes = []

    def stroke(key):
        strokes.append(key)
        press(window, key)

    QTest.qWait(10)
    while station.cell.id in case.doubtful:
        right = truth[station.cell.id]
        stroke("Return" if station.cell.label is right else station.settings.keys[right])
    for id_ in (id_ for id_ in wrong if id_ not in doubted):
        strokes.append("click")
        click_cell(window, id_)
        stroke(station.settings.keys[truth[id_]])
    while case.unconfirmed:
        stroke("Shift+Return")
    stroke("Ctrl+S")
    strokes.append("Return")
    QTest.keyClick(dialog(window).name, Qt.Key.Key_Return)
    assert case.locked
    assert {cell.id: cell.label for cell in case.counted} == truth
    assert len(strokes) <= 20


def test_a_selection_shows_in_the_field_the_gallery_and_the_plot(window, captures):
    station, case = window.station, fill(window, captures)
    cell, view = case.counted[0], window.field.view
    click_cell(window, cell.id)
    assert [box.id for box in view.boxes if box.selected] == station.selection == [cell.id]
    other = next(box for box in view.boxes if not box.selected)
    QTest.mouseClick(view, LEFT, pos=view.to_screen().mapRect(QRectF(other.rect)).center().toPoint())
    assert station.selection == [other.id]
    spots = window.scatter.on_screen()
    QTest.mouseClick(window.scatter, LEFT, pos=QPointF(*spots[-1]).toPoint())
    assert np.hypot(*(spots[window.scatter.ids == station.cell.id][0] - spots[-1])) < 2
    assert window.field.field_id == station.cell.field


def test_the_plot_turns_and_its_points_do_not_jump(window, captures):
    fill(window, captures[:1])
    before = window.scatter.on_screen()
    fill(window, captures[1:])
    assert np.allclose(window.scatter.on_screen()[: len(before)], before, atol=30)
    window.scatter.turn(QPointF(60, 0))
    assert not np.allclose(window.scatter.on_screen()[: len(before)], before, atol=5)


def test_the_plot_never_mixes_two_networks_axes(window, captures):
    case, scatter = window.station.case, window.scatter
    fill(window, captures[:1])
    earlier = {cell.id: replace(cell, model_version="v0000000+adapted") for cell in case.counted}
    window.station.edit(lambda case: case.edit("As a former release left it", Change(cells=earlier)))
    assert (set(scatter.ids), scatter.caption) == (set(earlier), "Typed by an earlier model")
    fill(window, captures[1:])
    assert set(scatter.ids) == {cell.id for cell in case.counted} - set(earlier)
    assert scatter.caption == f"Faint: training cells\nNot shown: {len(earlier)} of another model"


def test_several_cells_are_dragged_to_a_label_and_it_is_undone(window, captures):
    case = fill(window, captures)
    first, second = (case.cells[id_] for id_ in window.gallery.plan.order[:2])
    click_cell(window, second.id)
    click_cell(window, first.id, Qt.KeyboardModifier.ControlModifier)
    viewport = window.gallery.viewport()
    target = QPoint(viewport.width() - 20, 30 * LABELS.index(Label.SMUDGE) + 10)
    QTest.mousePress(viewport, LEFT, pos=tile_point(window, first.id))
    QTest.mouseMove(viewport, target)
    viewport.repaint()
    QTest.mouseRelease(viewport, LEFT, pos=target)
    assert {case.cells[cell.id].label for cell in (first, second)} == {Label.SMUDGE}
    press(window, "Ctrl+Z")
    assert [case.cells[cell.id] for cell in (first, second)] == [first, second]


def test_shift_and_a_key_tallies(window):
    press(window, "Shift+M", "Shift+M", "Shift+D")
    assert [window.station.result[kind].count for kind in ("monocyte", "neutrophil", "band")] == [2, 1, 1]


def scan_barcode(window, text):
    QTest.keyClicks(window.gallery, text)
    QTest.keyClick(window.gallery, Qt.Key.Key_Return)


def test_a_barcode_names_the_case_and_relabels_nothing(window, captures):
    case = fill(window, captures[:1])
    click_cell(window, case.counted[0].id)
    cells = dict(case.cells)
    scan_barcode(window, "LAB-0042M")
    assert (case.details.specimen, window.case_bar.specimen.text(), case.cells) == ("LAB-0042M", "LAB-0042M", cells)


def test_another_barcode_does_not_rename_a_case_unasked(window, captures, asked):
    case = fill(window, captures[:1])
    scan_barcode(window, "A001")
    scan_barcode(window, "A002")
    assert window.station.case is case
    asked.answers.append("Another slide")
    scan_barcode(window, "A002")
    assert (case.details.specimen, window.station.case.details.specimen, window.station.case.cells) == (
        "A001",
        "A002",
        {},
    )


def test_a_number_in_use_offers_its_case(window, store, captures, asked):
    earlier = signed_case(store, captures[:1], specimen="s-77")
    asked.answers.append("Reopen")
    press(window, "F2")
    QTest.keyClicks(window.case_bar.specimen, "S-77")
    press(window, "Return")
    assert window.station.case.id == earlier.id
    click_cell(window, earlier.counted[0].id)
    press(window, "T")
    assert "signed and locked" in asked[-1]


def test_micrometres_show_only_after_calibration(qtbot, window, monkeypatch):
    window.live.use(Webcam(practice_field(0, 0, (1280, 720)), frame_seconds=0.03).camera(patience=5))
    qtbot.waitUntil(lambda: window.field.view.extent.width() == 1280, timeout=10_000)
    monkeypatch.setattr(QInputDialog, "getDouble", lambda *_: (100.0, True))
    press(window, "Space")
    window.field.use_tool(Tool.CALIBRATE)
    window.field.view.line_drawn.emit(700)
    press(window, "Space")
    settle(qtbot, window)
    first, *_, last = window.station.case.cells.values()
    assert " px " in window.cell_view.facts(first)[1]
    assert window.cell_view.facts(last)[1].startswith(f"{last.shape.major_axis / 7:.1f} × ")


def test_a_number_still_being_typed_is_settled_before_a_capture(qtbot, window, asked):
    window.live.use(Webcam(practice_field(0, 0, (1280, 720)), frame_seconds=0.03).camera(patience=5))
    qtbot.waitUntil(lambda: window.live.frame is not None, timeout=10_000)
    window.case_bar.take_number("A100")
    first = window.station.case
    for answer in ("Cancel", "Another slide"):
        asked.answers.append(answer)
        press(window, "F2")
        QTest.keyClicks(window.case_bar.specimen, "B200")
        QTest.mouseClick(window.capture_bar.capture, LEFT)
        settle(qtbot, window)
    assert (first.details.specimen, first.fields) == ("A100", {})
    assert (window.station.case.details.specimen, len(window.station.case.fields)) == ("B200", 1)


def test_after_a_new_case_letters_are_its_number_and_space_still_captures(window, asked):
    press(window, "Ctrl+N", "Space")
    assert "nothing to capture" in asked[0]
    press(window, "Ctrl+N", "Shift+B", "Shift+M", "1", "Return")
    assert (window.station.case.details.specimen.upper(), window.station.case.cells) == ("BM1", {})


def test_a_barcode_survives_a_space_and_an_arriving_cell(window, captures):
    fill(window, captures[:1])
    QTest.keyClicks(window.gallery, "H27 00")
    window.station.select_first_to_review()
    scan_barcode(window, "123")
    assert window.station.case.details.specimen == "H27 00123"


def test_a_number_typed_slowly_outside_its_field_is_not_taken_in_part(window):
    press(window, "Shift+B")
    scan_barcode(window, "1234")
    assert window.station.case.details.specimen == ""
    assert "Ctrl+Z" in window.notices.text.text()


def test_the_neutrophil_key_takes_back_a_band(window, captures):
    cell = fill(window, captures[:1]).counted[0].id
    for key in "DN":
        click_cell(window, cell)
        press(window, key)
    assert window.station.case.cells[cell].stage == "segmented"
