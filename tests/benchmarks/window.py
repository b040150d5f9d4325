"""The window's speed and memory: `xvfb-run -s '-screen 0 1366x768x24' python -m tests.benchmarks.window`."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QEventLoop, QPointF, QTimer
from PySide6.QtWidgets import QApplication

from leukostation import Label, Pipeline, Store
from leukostation.cases import edits
from leukostation.cases.capture import Scales, capture
from leukostation.cases.intake import add_capture
from leukostation.imaging import resized
from leukostation.sources.practice import practice_field
from leukostation.sources.shots import Shot
from leukostation_ui.dialogs.case_list import CaseList
from leukostation_ui.pdf import write_pdf
from leukostation_ui.station import Station
from leukostation_ui.window import Window
from tests.cameras import Webcam

BARE = """
import pyqtgraph
from PySide6.QtWidgets import QApplication, QMainWindow
application, window = QApplication([]), QMainWindow()
window.setCentralWidget(pyqtgraph.PlotWidget())
window.resize(1366, 720)
window.show()
application.processEvents()
print(flush=True)
"""
OURS = """
from PySide6.QtCore import QTimer
from leukostation_ui import cli, window
start = window.Window.start
window.Window.start = lambda *arguments: (start(*arguments), arguments[0].repaint(), print(flush=True))
cli.main([])
"""


def seconds_to_window(code):
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        elapsed = time.perf_counter() - started
        process.kill()
    return elapsed


def megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def field_1080p(number):
    return resized(practice_field(1000 * number, 0, (960, 540)), 1920, 1080)


def case_of(store, captures, cells):
    """One cell a field, as at x1000."""
    case = store.new_case()
    while len(case.counted) < cells:
        each = captures[len(case.fields) % len(captures)]
        case.memory = None
        case.cells, kept = {}, case.cells
        add_capture(
            case, replace(each, field=replace(each.field, digest=str(case.last_id)), sightings=each.sightings[:1])
        )
        case.cells = kept | case.cells
    return case.id


def timed(name, work, times=20):
    def once(turn):
        started = time.perf_counter()
        work(turn)
        QApplication.processEvents()
        return 1000 * (time.perf_counter() - started)

    results = [once(turn) for turn in range(times)]
    print(f"{name}: {statistics.median(results):.0f} ms (worst {max(results):.0f})", flush=True)


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(int(1000 * seconds), loop.quit)
    loop.exec()


def prepare(store):
    pipeline, scales = Pipeline(), Scales()
    captures = [capture(Shot(field_1080p(n), "camera"), pipeline, scales) for n in range(30)]
    captures = [each for each in captures if each.sightings and not each.sightings[0].cell.shape.at_edge]
    store.rows("PRAGMA synchronous = OFF")
    print(case_of(store, captures, 200), case_of(store, captures, 1000))
    for number in range(10_000):
        case = store.new_case()
        edits.set_details(case, replace(case.details, specimen=f"S{number}", patient_name=f"Patient {number}"))


def main(folder):
    bare, ours = (statistics.median(seconds_to_window(code) for _ in range(7)) for code in (BARE, OURS))
    print(f"to a usable window: {ours:.2f} s, {ours / bare:.2f} times a bare one ({bare:.2f} s)")
    small, large = subprocess.check_output([sys.executable, "-m", __spec__.name, "prepare"], text=True).split()
    QApplication([]).setStyle("Fusion")
    station = Station(Store())
    window = Window(station)
    window.show()
    window.start()
    wait(2)
    timed("open a 200-cell case", lambda _: (station.new_case(), station.open_case(small)), 5)
    timed("export its PDF", lambda _: write_pdf(station.snapshot, folder / "report.pdf", station.case.picture), 5)
    window.live.use(Webcam(field_1080p(50), (1920, 1080), 1 / 30).camera())
    wait(2)
    window.capture()
    wait(2)
    print(f"memory, with that case and a 1080p camera: {megabytes():.0f} MB")
    window.live.use(None)
    station.open_case(large)
    ids = list(station.case.cells)
    timed("1,000 cells: select", lambda turn: station.select([ids[47 * turn]]))
    timed("1,000 cells: relabel", lambda _: station.label_selected(Label.MONOCYTE))
    timed("1,000 cells: undo", lambda _: station.undo())
    timed("1,000 cells: turn the plot", lambda _: window.scatter.turn(QPointF(5, 3)))
    timed("1,000 cells: scroll", lambda turn: window.gallery.verticalScrollBar().setValue(9000 + 120 * turn))
    cases = CaseList(window)
    cases.show()
    timed("search 10,000 cases, all of which match", lambda turn: cases.text.setText("patient"[: 1 + turn]), 7)
    window.close()


if __name__ == "__main__":
    if sys.argv[1:]:
        prepare(Store())
    else:
        with tempfile.TemporaryDirectory() as os.environ["LEUKOSTATION_DATA"]:
            main(Path(os.environ["LEUKOSTATION_DATA"]))
