import sys
import threading

import pytest
from PySide6.QtWidgets import QFileDialog, QLabel

from leukostation import Label, StationError
from leukostation.cases import edits
from leukostation.cases.records import Unit
from leukostation_ui.app import Faults, open_store
from tests.making import filled_case, pdf_pages, signed_case
from tests.ui.driving import dialog, fill, press


def test_details_stay_text_and_a_doubtful_total_is_asked_about(window, asked):
    details = dialog(window, "details")
    details.name.setText("<b>Zoë</b>")
    details.total.setText("7,500")
    details.apply()
    assert "two ways" in asked[0]
    assert window.station.case.details.total_wbc is None
    asked.answers.append("7.5 ")
    details.apply()
    assert window.station.case.details.total_wbc == 7.5
    assert "<b>Zoë</b>" in window.case_bar.patient.text()
    assert window.case_bar.patient.textFormat().name == "PlainText"


def test_an_unreviewed_case_cannot_be_signed(window, captures, asked):
    fill(window, captures[:1])
    window.case_bar.take_number("S-1")
    press(window, "Ctrl+S")
    assert "Confirm or correct every cell" in asked[0]


def test_an_amended_case_still_prints_its_first_version(window, store, captures, exports):
    station = window.station
    station.open_case(signed_case(store, captures[:1]).id)
    amend = dialog(window, "amend")
    amend.reason.setText("Wrong <i>label</i>")
    amend.apply()
    station.edit(edits.relabel, [station.case.counted[0].id], Label.BLAST)
    sign = dialog(window, "sign")
    sign.name.setText("B. Second")
    sign.apply()
    report = dialog(window, "report")
    for index in (0, 1):
        report.version.setCurrentIndex(index)
        next(each for each in report.findChildren(type(window.capture_bar.scan)) if "DF" in each.text()).click()
    first, second = (pdf_pages(next(exports.glob(f"*_v{version}.pdf")))[0] for version in (1, 2))
    assert "FINAL" in first and "A. Signer" in first and "Wrong" not in first
    assert "AMENDED, VERSION 2" in second and "Reason: Wrong <i>label</i>" in second


def test_the_case_list_searches_opens_and_deletes(window, store, captures, asked):
    wanted = filled_case(store, captures[:1], specimen="B-2", patient_name="Ångström")
    filled_case(store, [], specimen="B-3")
    cases = dialog(window, "cases")
    cases.text.setText("angstrom")
    cases.apply()
    assert window.station.case.id == wanted.id
    cases = dialog(window, "cases")
    cases.text.setText("b-2")
    asked.answers.append("Delete")
    cases.delete()
    assert [listing.details.specimen for listing in store.search()] == ["B-3"]
    assert not window.station.case.cells


def test_settings_are_kept_and_ranges_follow_the_unit(window, store):
    settings = dialog(window, "settings")
    settings.unit.setCurrentText(Unit.PER_MICROLITRE)
    assert settings.ranges[Label.EOSINOPHIL][0].value() == 20
    settings.ranges[Label.NEUTROPHIL][1].setValue(7500)
    settings.keys["blast"].setText("n")
    with pytest.raises(StationError, match="two labels"):
        settings.apply()
    settings.keys["blast"].setText("q")
    settings.apply()
    assert store.settings().laboratory.ranges[Label.NEUTROPHIL] == (2, 7.5)
    window.activateWindow()
    press(window, "Shift+Q")
    assert window.station.result["blast"].count == 1


def test_a_published_method_is_announced_and_a_new_case_starts_with_the_network(window, captures):
    fill(window, captures[:1])
    window.menus.named["classifier pca-mlp"].trigger()
    assert window.differential.caution.isVisible()
    assert len(window.scatter.ids) == len(window.station.case.counted)
    steps = dialog(window, "steps")
    assert steps.table.rowCount() > 0
    assert "threshold" in steps.summary.text()
    assert "all 242" in dialog(window, "variance").summary.text()
    window.station.new_case()
    assert not window.differential.caution.isVisible()


def test_an_adapted_model_is_used_only_when_accepted_and_can_be_left(window, store, captures, asked):
    cases = [signed_case(store, captures[start : start + 2], specimen=str(start)) for start in (0, 2)]
    signed = store.snapshot(cases[0])
    learning = dialog(window, "learning")
    learning.adapt()
    assert "whole case held back" in asked[0]
    assert "shipped" in learning.in_use.text()
    asked.answers.append("Use")
    learning.adapt()
    assert "+" in window.station.pipeline_loader()().classifier.version
    assert store.snapshot(store.open_case(cases[0].id)) == signed
    learning.back.click()
    assert "+" not in window.station.pipeline_loader()().classifier.version


def test_backup_and_restore_through_the_menu(window, store, captures, exports, monkeypatch):
    case = filled_case(store, captures[:1])
    window.menus.named["backup"].trigger()
    store.delete(case.id)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(next(exports.iterdir())), ""))
    window.menus.named["restore"].trigger()
    assert store.open_case(case.id).cells == case.cells


def test_help(window):
    assert {"Space", "Ctrl+S", "Blast"} <= {label.text() for label in dialog(window, "keys").findChildren(QLabel)}
    assert "CC BY" in dialog(window, "about").text.toPlainText()


def test_the_window_fits_a_small_screen(window, captures):
    fill(window, captures)
    assert window.minimumSizeHint().width() <= 1366
    assert window.minimumSizeHint().height() <= 690


def test_a_second_copy_is_refused(qapp):
    store, lock = open_store()
    with store, pytest.raises(StationError, match="running already"):
        open_store()
    lock.unlock()


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_error_is_shown_plainly_and_logged_without_names(qtbot, store, asked, monkeypatch):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", None)
    faults = Faults()
    faults.install()
    threading.Thread(target=lambda: {}["Jane Roe"]).start()
    qtbot.waitUntil(lambda: bool(asked))
    log = (store.path.parent / "errors.log").read_text()
    assert "KeyError" in log
    assert "Roe" not in log + asked[0]
