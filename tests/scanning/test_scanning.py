import cv2
import numpy as np
import pytest

from leukostation import Count, Label
from leukostation.scanning.quality import sharpness
from leukostation.scanning.repeats import Memory, surroundings
from leukostation.scanning.scanner import Scanner
from leukostation.scanning.tracking import Tracker
from leukostation.sources.practice import drawn_cells, practice_field
from tests.benchmarks import scanning
from tests.filming import film, write_video
from tests.making import saved
from tests.smears import needs_smears

SIZE = (800, 560)


def view(x, y=0):
    return practice_field(x, y, SIZE)


def test_the_tracker_follows_the_slide_past_fixed_dust():
    dust = np.ones((*SIZE[::-1], 1))
    for spot in np.random.default_rng(0).integers(0, 560, (25, 2)):
        cv2.circle(dust, spot.tolist(), 9, 0.2, -1)
    tracker = Tracker()
    places = [tracker.locate((view(37 * step, -11 * step) * dust).astype(np.uint8)) for step in range(40)]
    assert {place.track for place in places} == {places[0].track}
    assert (places[-1].x, places[-1].y) == pytest.approx((37 * 39, -11 * 39), abs=12)
    assert tracker.locate(view(90_000)).track != places[0].track


def test_the_scanner_captures_new_or_sharper_ground_once():
    scanner = Scanner()
    scanner.learn(52, ())

    def captures(*frames):
        return sum(scanner.look(frame).worth_capturing for frame in frames)

    assert captures(*[cv2.GaussianBlur(view(0), (0, 0), 7)] * 4) == 0
    assert captures(*[cv2.GaussianBlur(view(0), (0, 0), 2.5)] * 4) == 1
    assert captures(*[view(0)] * 4) == 1
    assert captures(view(100), view(200)) == 0
    assert captures(*[view(300)] * 4) == 1
    assert captures(view(150), *[view(0)] * 4) == 0
    assert captures(*[view(5000) // 6] * 4) == 0


def test_the_focus_meter_falls_with_blur_in_any_direction():
    readings = [sharpness(cv2.GaussianBlur(view(0), (0, 0), sigma), 52) for sigma in (0.5, 2, 4, 8)]
    assert readings == sorted(readings, reverse=True)
    assert sharpness(cv2.blur(view(0), (25, 1)), 52) < 1 < readings[1]


def test_one_cell_set_among_other_red_cells_is_another_cell():
    x, y, *_ = drawn_cells(300, 300, (600, 400))[0]
    first, second = practice_field(x, y, (600, 600)), practice_field(9000, 9000, (600, 600))
    disc = cv2.circle(np.zeros((600, 600), np.uint8), (300, 300), 60, 1, -1) > 0
    second[disc] = first[disc]
    memory = Memory()
    memory.add(1, surroundings(first, (300, 300), 100, 52, None))
    assert memory.matches(surroundings(second, (300, 300), 100, 52, None)) == []
    assert memory.matches(
        surroundings(cv2.GaussianBlur(first, (0, 0), 4)[:, 200:] // 2, (103, 298), 100, 52, None)
    ) == [1]


def test_two_cells_on_bare_glass_are_two_cells():
    def alone(seed):
        glass = np.random.default_rng(seed).normal(230, 1.5, (600, 600, 3)).astype(np.uint8)
        return surroundings(cv2.circle(glass, (300, 300), 50, (90, 40, 140), -1), (300, 300), 100, 52, None)

    memory = Memory()
    memory.add(1, alone(1))
    assert memory.matches(alone(2)) == []


def test_a_change_of_objective_does_not_stop_the_scan():
    scanner = Scanner()
    scanner.learn(15, ())
    assert sum(scanner.look(cv2.GaussianBlur(view(0), (0, 0), 2)).worth_capturing for _ in range(40)) == 1


def counted(count):
    return sum(cell.label is not Label.PLATELET for cell in count.case.counted)


def test_overlapping_files_count_each_cell_once(pipeline, tmp_path):
    for left in range(0, 1300, 250):
        saved(view(left, 640), tmp_path / "parts" / f"{left}.jpg")
    whole, parts = Count(pipeline), Count(pipeline)
    whole.add(saved(practice_field(0, 640, (1250 + SIZE[0], SIZE[1])), tmp_path / "whole.jpg"))
    cells = [
        cell for result in parts.add(tmp_path / "parts") for cell in result.cells if cell.label is not Label.PLATELET
    ]
    assert counted(parts) == counted(whole) == sum(not (cell.repeat or cell.at_edge) for cell in cells)
    assert any(cell.repeat for cell in cells)


def test_a_video_counts_each_cell_once(pipeline, tmp_path):
    # No drawn cell lies on the border of the slide's 320-pixel patches.
    slide = practice_field(0, 1280, (1600, 960))
    count = Count(pipeline)
    results = count.add(write_video(tmp_path / "scan.avi", film(slide, SIZE, 1), SIZE))
    assert counted(count) == len(drawn_cells(0, 1280, (1600, 960)))
    assert [result.frame for result in results] == sorted({result.frame for result in results})


@needs_smears
def test_a_video_of_real_fields_counts_each_cell_once(pipeline, tmp_path):
    assert scanning.run(1, pipeline, tmp_path)
