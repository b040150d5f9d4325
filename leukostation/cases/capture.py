"""The slow half of adding a picture to a case. It changes no case, so it can run in any thread."""

import hashlib
from dataclasses import dataclass

from leukostation.cases.pictures import stored_field, stored_patch
from leukostation.cases.records import Cell, Field, now
from leukostation.imaging import thinned
from leukostation.pipeline import USUAL_CELL, Pipeline
from leukostation.scanning.quality import guessed_red_cell
from leukostation.scanning.repeats import Surroundings, surroundings
from leukostation.segmentation.shape import usual_axis, whole_centre
from leukostation.sources.shots import Shot


@dataclass(frozen=True, slots=True)
class Sighting:
    cell: Cell
    around: Surroundings
    patch: bytes


@dataclass(frozen=True, slots=True)
class Capture:
    """A field and its cells. The case gives them their ids."""

    field: Field
    sightings: tuple[Sighting, ...]
    jpeg: bytes
    practice: bool


class Scales:
    """The magnifications of one case. Each field's red cells measure a little differently; the scale must not."""

    def __init__(self) -> None:
        self._known: list[tuple[int, int, float]] = []

    def snap(self, width: int, height: int, red_cell: float, tolerance: float) -> float:
        def is_near(known: tuple[int, int, float]) -> bool:
            limit = tolerance if known[:2] == (width, height) else 1.15
            return 1 / limit < known[2] / red_cell < limit

        scale = next((known[2] for known in self._known if is_near(known)), red_cell)
        newest = (width, height, scale)
        self._known = [newest, *(known for known in self._known[:30] if known != newest)]
        return scale


def capture(shot: Shot, pipeline: Pipeline, scales: Scales, *, keep_field: bool = True) -> Capture:
    picture, analysis = shot.picture, pipeline.analyze(shot.picture)
    height, width = picture.shape[:2]
    shapes = [finding.shape for finding in analysis.findings]
    if not shapes:
        scale = analysis.red_cell or guessed_red_cell(picture)
    elif analysis.red_cell:
        # Red cells that are out of focus measure badly.
        scale = scales.snap(width, height, analysis.red_cell, tolerance=1.5 if analysis.focus > 1.3 else 2.2)
    else:
        scale = scales.snap(width, height, usual_axis(shapes) / USUAL_CELL, tolerance=3)
    field = Field(
        id=0,
        source=shot.source,
        digest=hashlib.blake2b(thinned(picture, 100_000).tobytes(), digest_size=12).hexdigest(),
        width=width,
        height=height,
        captured=now(),
        segmenter=pipeline.segmenter.name,
        scale=scale,
        red_cell=analysis.red_cell,
        focus=analysis.focus,
        hints=analysis.hints,
        place=shot.place,
        micrometres_a_pixel=shot.micrometres_a_pixel,
    )
    typed_by = pipeline.classifier
    sightings = tuple(
        Sighting(
            Cell(
                0,
                0,
                found.verdict.label,
                found.verdict.stage,
                False,
                0,
                found.shape,
                found.verdict,
                typed_by.name,
                typed_by.version,
            ),
            surroundings(picture, whole_centre(found.shape, picture.shape), found.shape.major_axis, scale, shot.place),
            stored_patch(picture, found.shape, scale),
        )
        for found in analysis.findings
    )
    return Capture(
        field, sightings, stored_field(picture, has_cells=bool(sightings)) if keep_field else b"", shot.practice
    )
