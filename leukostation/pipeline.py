"""A picture in, cells out. The window, the command and the API all come through here."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from leukostation.classification import Verdict, load_classifier
from leukostation.imaging import Picture
from leukostation.labels import Label
from leukostation.scanning.quality import Hint, exposure_hints, sharpness, smear_hints
from leukostation.segmentation import load_segmenter
from leukostation.segmentation.shape import Shape, usual_axis

# A usual white cell's diameter, in red cells.
USUAL_CELL = 1.85


@dataclass(frozen=True, slots=True)
class Finding:
    shape: Shape
    verdict: Verdict


@dataclass(frozen=True, slots=True)
class Analysis:
    findings: tuple[Finding, ...]
    # The usual red cell's diameter in pixels, from a segmenter that measures it.
    red_cell: float | None
    focus: float
    hints: tuple[Hint, ...]


class Pipeline:
    def __init__(
        self, segmenter: str = "network", classifier: str | None = None, model: Path | str | bytes | None = None
    ) -> None:
        self.segmenter = load_segmenter(segmenter)
        self.classifier = load_classifier(classifier, Path(model) if isinstance(model, str) else model)

    def analyze(self, picture: Picture) -> Analysis:
        """`picture` is RGB uint8, rows first."""
        found, hints = self.segmenter.segment(picture), exposure_hints(picture)
        if not found.is_smear:
            return Analysis((), None, 0.0, hints or (Hint.NO_SMEAR,))
        verdicts = self.classifier.classify(picture, found.shapes, found.red_cell)
        findings = [Finding(*pair) for pair in zip(found.shapes, verdicts, strict=True)]
        findings = [_with_slivers_at_edge(f, found.red_cell) for f in findings if _is_worth_listing(f.verdict)]
        findings = [finding for finding in findings if not _is_torn_from_another(finding, findings)]
        focus = 0.0
        if found.red_cell:
            focus = sharpness(picture, found.red_cell)
            hints += smear_hints(picture, found.red_cell, focus)
        elif findings:
            focus = sharpness(picture, usual_axis(found.shapes) / USUAL_CELL)
        if hints:
            findings = [replace(found, verdict=replace(found.verdict, needs_review=True)) for found in findings]
        return Analysis(tuple(findings), found.red_cell, focus, hints)


def _is_worth_listing(verdict: Verdict) -> bool:
    """Dirt is left out, unless it may be a cell. Ordinary platelets are too small to pass the segmenter."""
    chance_of_a_cell = sum(chance for label, chance in verdict.runners_up if label.is_white_cell)
    return verdict.label is not Label.ARTEFACT or chance_of_a_cell > 0.2


def _with_slivers_at_edge(finding: Finding, red_cell: float | None) -> Finding:
    """What touches the frame and is smaller than any whole cell is the tip of one."""
    shape = finding.shape
    is_sliver = red_cell is not None and shape.frame_contact > 0.3 and shape.diameter < 0.95 * red_cell
    return replace(finding, shape=replace(shape, at_edge=True)) if is_sliver else finding


def _is_torn_from_another(finding: Finding, findings: list[Finding]) -> bool:
    """A tail of cytoplasm can be outlined apart from its cell, and then looks like a small smudge."""
    piece = finding.shape
    return finding.verdict.label in (Label.SMUDGE, Label.ARTEFACT) and any(
        other.verdict.label.is_white_cell
        and math.dist(other.shape.centre, piece.centre) < (other.shape.major_axis + piece.major_axis) / 2
        and other.shape.area > 2 * piece.area
        for other in findings
    )
