import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta

import pytest

from leukostation import Label, StationError, Store
from leukostation.cases import edits, signed_cells, transfer
from leukostation.cases.intake import add_capture
from leukostation.cases.pictures import field_key, patch_key
from leukostation.cases.records import Laboratory
from leukostation.cases.store import State
from leukostation.sources.labelled import labelled_files
from tests.making import filled_case, signed_case


@pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps the user's data folder private by its own means")
def test_only_the_user_can_read_the_store(store, captures):
    filled_case(store, captures[:1])
    assert {path.stat().st_mode & 0o077 for path in (store.path.parent, *store.path.parent.iterdir())} == {0}


EDITING_WINDOW = """
from PySide6.QtWidgets import QApplication
from leukostation import Store
from leukostation_ui.station import Station
from leukostation_ui.window import Window

application = QApplication([])
station = Station(Store())
window = Window(station)
window.show()
while True:
    window.keyboard.label("monocyte", tally=True)
    application.processEvents()
    print(window.differential.total.text(), flush=True)
"""


def test_no_edit_that_the_window_showed_is_lost_when_it_is_killed():
    rng, stored = random.Random(0), 0
    for _ in range(5):
        with subprocess.Popen([sys.executable, "-c", EDITING_WINDOW], stdout=subprocess.PIPE, text=True) as process:
            first = process.stdout.readline()
            time.sleep(rng.uniform(0, 0.25))
            process.kill()
            shown = int([first, *process.stdout][-1])
        assert int(first) == stored + 1
        with Store() as store:
            stored = len(store.open_case(store.settings().open_case).cells)
            assert store.rows("PRAGMA integrity_check") == [("ok",)]
        assert stored in (shown, shown + 1)


def test_a_full_disk_is_named_and_changes_nothing(store, captures):
    case = filled_case(store, captures[:1])
    cells = dict(case.cells)
    store.rows("PRAGMA max_page_count = 1")
    with pytest.raises(StationError, match="disk is full"):
        add_capture(case, captures[1])
    assert case.cells == store.open_case(case.id).cells == cells
    store.rows("PRAGMA max_page_count = 100000")
    assert add_capture(case, captures[1]).new_cells


def test_a_second_writer_cannot_overwrite_the_first(store, captures):
    case = filled_case(store, captures[:1])
    with Store() as other:
        edits.tally(other.open_case(case.id), Label.BLAST)
    with pytest.raises(StationError, match="Another program"):
        edits.tally(case, Label.MONOCYTE)


def test_a_newer_or_foreign_store_is_refused_untouched(tmp_path):
    Store(tmp_path / "newer").close()
    with closing(sqlite3.connect(tmp_path / "newer")) as database:
        database.execute("PRAGMA user_version = 2")
    (tmp_path / "text").write_text("These are notes, not a database. " * 9)
    for name, cause in (("newer", "newer LeukoStation"), ("text", "not a LeukoStation file")):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(StationError, match=cause):
            Store(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_search_takes_text_as_text(store, captures):
    for specimen, name in (("A_1", "José O'Neil"), ("AB1", "王芳"), ("50%", '"; DROP TABLE cases; --')):
        filled_case(store, [], specimen=specimen, patient_name=name)
    signed_case(store, captures[:1], specimen="Z9")

    def found(*text, **limits):
        return [listing.details.specimen for listing in store.search(*text, **limits)]

    assert found() == ["Z9", "50%", "AB1", "A_1"]
    assert found("a_") == found("o'neil JOSE") == ["A_1"]
    assert found("%") == found('"; drop') == ["50%"]
    assert found("芳") == ["AB1"]
    assert found(state=State.SIGNED, since=date.today(), until=date.today()) == ["Z9"]
    assert found(until=date.today() - timedelta(1)) == []


def test_deleting_leaves_no_trace(store, captures):
    case = signed_case(store, captures[:1], patient_name="Unmistakable")
    kept = filled_case(store, captures[1:2])
    picture = case.picture(field_key(min(case.fields)))
    store.delete(case.id)
    on_disk = b"".join(path.read_bytes() for path in store.path.parent.iterdir())
    assert b"nmistakable" not in on_disk
    assert picture[9000:9040] not in on_disk
    assert [listing.id for listing in store.search()] == [kept.id]


def test_an_undone_capture_leaves_no_picture_in_a_signed_case(store, captures):
    case = filled_case(store, captures[:1])
    wrong_slide = add_capture(case, captures[1])
    case.undo()
    edits.confirm(case, list(case.cells))
    case.sign("A", Laboratory())
    assert case.picture(field_key(wrong_slide.field.id)) is None


def test_a_case_moves_whole_and_alone(store, captures, tmp_path):
    store.save_settings(replace(store.settings(), laboratory=Laboratory(logo=store.add_asset("logo", b"png"))))
    case = signed_case(store, captures[:2])
    filled_case(store, [], patient_name="Somebody Else")
    transfer.export_case(store, case.id, tmp_path / "case.leuko")
    assert b"Somebody" not in (tmp_path / "case.leuko").read_bytes()
    with Store(tmp_path / "other") as other:
        assert transfer.restore(other, tmp_path / "case.leuko").added == [case.id]
        moved = other.open_case(case.id)
        assert other.snapshot(moved) == store.snapshot(case)
        assert other.audit(case.id) == store.audit(case.id)
        assert all(moved.picture(patch_key(id_)) == case.picture(patch_key(id_)) for id_ in case.cells)
        assert moved.picture(other.snapshot(moved).laboratory.logo) == b"png"


def test_a_backup_restores_and_never_overwrites_later_work(store, captures, tmp_path):
    store.save_settings(replace(store.settings(), laboratory=Laboratory(name="North")))
    deleted, edited = filled_case(store, captures[:1]), filled_case(store, captures[1:2])
    transfer.back_up(store, tmp_path / "backup")
    store.delete(deleted.id)
    edits.tally(edited, Label.BLAST)
    result = transfer.restore(store, tmp_path / "backup")
    assert (result.added, result.unchanged) == ([deleted.id], [edited.id])
    assert store.open_case(edited.id).cells == edited.cells
    with Store(tmp_path / "new station") as new:
        transfer.restore(new, tmp_path / "backup")
        assert new.settings().laboratory.name == "North"
        edits.tally(new.open_case(edited.id), Label.BASOPHIL)
        transfer.back_up(new, tmp_path / "backup")
    assert transfer.restore(store, tmp_path / "backup").conflicting == [edited.id]


def test_a_cut_short_backup_is_refused(store, captures, tmp_path):
    filled_case(store, captures)
    transfer.back_up(store, backup := tmp_path / "backup")
    backup.write_bytes(backup.read_bytes()[:100_000])
    with pytest.raises(StationError, match="damaged"):
        transfer.restore(store, backup)


def test_signed_cells_are_compared_and_exported_without_names(store, captures, tmp_path):
    case = filled_case(store, captures, patient_name="Unmistakable")
    corrected = case.counted[0]
    edits.relabel(case, [corrected.id], Label.PLASMA_CELL)
    edits.confirm(case, list(case.cells))
    assert signed_cells.agreement(store) == []
    case.sign("A", Laboratory())
    assert signed_cells.Agreement(Label.PLASMA_CELL, 1, 0, corrected.label) in signed_cells.agreement(store)
    assert signed_cells.export_labelled(store, tmp_path / "cells") == len(case.counted)
    files = labelled_files(tmp_path / "cells")
    assert sorted(label for _, label in files) == sorted(cell.label for cell in case.counted)
    assert not any(b"nmistakable" in path.read_bytes() or "S-1" in path.name for path, _ in files)
