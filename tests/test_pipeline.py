import math
import os
import subprocess
import sys

import cv2
import numpy as np
import pytest
import skimage.data
from hypothesis import given, settings
from hypothesis import strategies as st

from leukostation import Label, StationError, segmentation
from leukostation.evaluation.smears import read_smears
from leukostation.imaging import scaled
from leukostation.methods import SEGMENTERS
from leukostation.scanning.quality import Hint
from leukostation.sources.practice import drawn_cells, practice_field
from tests.benchmarks.recognition import is_right, outcome_of
from tests.smears import ROOT, needs_smears

SIZE = (900, 600)


def whole_cells(analysis):
    return [
        found
        for found in analysis.findings
        if found.shape.frame_contact == 0 and found.verdict.label is not Label.PLATELET
    ]


def labels(analysis):
    return sorted(found.verdict.label for found in whole_cells(analysis))


def test_the_practice_slide_is_found_and_typed_by_the_real_networks(pipeline):
    checked = 0
    for left in range(0, 6000, 1500):
        findings = pipeline.analyze(practice_field(left, 900)).findings
        for x, y, label, _ in drawn_cells(left, 900):
            if 70 < x < 1210 and 70 < y < 730:
                assert [found.verdict.label for found in findings if found.shape.contains((x, y))] == [label]
                checked += 1
    assert checked > 8


@settings(max_examples=6)
@given(st.integers(0, 30), st.integers(0, 3), st.booleans())
def test_a_turned_or_mirrored_field_gives_the_same_cells(pipeline, place, turns, mirrored):
    field = practice_field(place * 1000, 3000, SIZE)
    other = np.ascontiguousarray(np.rot90(field[:, ::-1] if mirrored else field, turns))
    first, second = (pipeline.analyze(picture) for picture in (field, other))
    assert labels(first) == labels(second)
    sizes = [sorted(found.shape.mean_axis for found in whole_cells(analysis)) for analysis in (first, second)]
    assert sizes[0] == pytest.approx(sizes[1], rel=0.06)


@pytest.mark.parametrize("scale", [0.5, 2.5])
def test_magnification_needs_no_setting(pipeline, scale):
    field = practice_field(0, 0, SIZE)
    analysis = pipeline.analyze(scaled(field, scale))
    assert labels(analysis) == labels(pipeline.analyze(field)) != []
    assert analysis.red_cell == pytest.approx(52 * scale, rel=0.15)


@pytest.mark.parametrize(("shown", "at_edge"), [(1.0, False), (0.4, True)])
def test_a_cell_that_touches_the_frame_counts_and_one_cut_by_it_does_not(pipeline, shown, at_edge):
    cell = next(f.shape for f in whole_cells(pipeline.analyze(practice_field())) if f.verdict.label is Label.NEUTROPHIL)
    x, y, width, _ = cell.box
    left = round(x + (1 - shown) * width)
    findings = pipeline.analyze(practice_field(left, y - 200, SIZE)).findings
    nearest = min(findings, key=lambda found: math.dist(found.shape.centre, (0, 250)))
    assert nearest.shape.box[0] < 4
    assert nearest.shape.at_edge is at_edge


def document():
    page = np.full((600, 800, 3), (250, 248, 240), np.uint8)
    for line in range(14):
        cv2.putText(page, "Specimen 0482 received 09:30", (30, 40 + 40 * line), 0, 1.1, (60, 30, 130), 2)
    return page


NO_SMEARS = {
    "lens cap": lambda: np.random.default_rng(0).integers(0, 9, (480, 640, 3), np.uint8),
    "blank": lambda: np.full((480, 640, 3), (235, 228, 230), np.uint8),
    "room": skimage.data.rocket,
    "document": document,
}


@pytest.mark.parametrize("name", NO_SMEARS)
def test_what_is_no_smear_gives_no_cells(pipeline, name):
    assert pipeline.analyze(NO_SMEARS[name]()).findings == ()


def test_an_eyepiece_surround_is_ignored(pipeline):
    field = practice_field(0, 0, (1000, 1000))
    circle = cv2.circle(np.zeros_like(field), (500, 500), 480, (1, 1, 1), -1)
    inside = [cell for cell in drawn_cells(0, 0, (1000, 1000)) if math.dist(cell[:2], (500, 500)) < 480]
    assert len([f for f in pipeline.analyze(field * circle).findings if f.verdict.label is not Label.PLATELET]) == len(
        inside
    )


@pytest.mark.parametrize(
    ("spoil", "hint"),
    [
        (lambda field: cv2.GaussianBlur(field, (0, 0), 6), Hint.OUT_OF_FOCUS),
        (lambda field: field // 5, Hint.TOO_DARK),
        (lambda field: cv2.convertScaleAbs(field, alpha=1.9), Hint.TOO_BRIGHT),
        (lambda field: scaled(practice_field(0, 0, (2400, 1600)), 0.2), Hint.LOW_MAGNIFICATION),
    ],
)
def test_a_poor_picture_gets_a_hint_and_its_cells_are_marked(pipeline, spoil, hint):
    assert pipeline.analyze(practice_field()).hints == ()
    analysis = pipeline.analyze(spoil(practice_field()))
    assert hint in analysis.hints
    assert all(found.verdict.needs_review for found in analysis.findings)


@needs_smears
def test_real_cells_are_found_and_typed(pipeline):
    smears = [smear for smear in read_smears(ROOT, "val") if smear.lab in ("pbc", "raabin", "krd")][::25]
    assert np.mean([is_right(outcome_of(smear, pipeline)) for smear in smears]) > 0.9


@pytest.mark.parametrize("segmenter", SEGMENTERS)
def test_a_field_past_the_limit_of_cells_is_refused(segmenter, monkeypatch):
    monkeypatch.setattr(segmentation, "MAX_CELLS", 2)
    with pytest.raises(StationError, match="more than 2 cells"):
        segmentation.load_segmenter(segmenter).segment(practice_field(0, 900))


def test_analysing_leaves_no_telemetry_behind(tmp_path):
    script = "from leukostation import Pipeline; import numpy; Pipeline().analyze(numpy.full((99, 99, 3), 200, 'u1'))"
    own = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    subprocess.run([sys.executable, "-c", script], env=own | {"HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.rglob("*onnxruntime*"))
