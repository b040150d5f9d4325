"""An unreviewed count of files, folders and videos: what `analyze` and the API make."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from leukostation.cases.capture import Capture, Scales, capture
from leukostation.cases.case import Case, Commit
from leukostation.cases.intake import Added, add_capture
from leukostation.cases.pictures import patch_key
from leukostation.cases.records import Cell, Details, Laboratory, Snapshot
from leukostation.errors import StationError
from leukostation.labels import ABNORMAL, Label, Stage
from leukostation.pipeline import Pipeline
from leukostation.reporting.differential import Differential, differential
from leukostation.scanning.quality import Hint
from leukostation.segmentation.shape import usual_axis
from leukostation.sources.files import expanded, is_video
from leukostation.sources.shots import Failure, Shot, read_ahead, shots_in

PATCHES_OF_EACH_KIND = 60


@dataclass(frozen=True, slots=True)
class FoundCell:
    """One entry of `cells` in the command's JSON, which docs/command.md describes."""

    box: tuple[int, int, int, int]
    outline: list[list[int]]
    label: Label
    stage: Stage | None
    confidence: float
    needs_review: bool
    major_axis: float
    minor_axis: float
    size_percent: float
    count: int
    at_edge: bool
    repeat: bool


@dataclass(frozen=True, slots=True)
class Result:
    image: str
    width: int = 0
    height: int = 0
    cells: tuple[FoundCell, ...] = ()
    hints: tuple[Hint, ...] = ()
    frame: int | None = None
    error: str | None = None

    def as_json(self) -> dict[str, Any]:
        if self.error:
            return {"image": self.image, "error": self.error}
        frame = {} if self.frame is None else {"frame": self.frame}
        return {
            "image": self.image,
            **frame,
            "width": self.width,
            "height": self.height,
            "cells": self.cells,
            "hints": self.hints,
        }


class _Unsaved:
    """A journal that keeps only the few pictures that a report can show."""

    def __init__(self) -> None:
        self._patches: dict[str, bytes] = {}
        self._kept: Counter[Label] = Counter()

    def commit(self, case: Case, commit: Commit) -> None:
        for cell in commit.change.cells.values():
            if cell and cell.label in ABNORMAL and self._kept[cell.label] < PATCHES_OF_EACH_KIND:
                self._kept[cell.label] += 1
                self._patches[patch_key(cell.id)] = commit.pictures[patch_key(cell.id)]

    def picture(self, case: str, key: str) -> bytes | None:
        return self._patches.get(key)


def analysed(shot: Shot, pipeline: Pipeline, scales: Scales, *, keep_field: bool = True) -> Capture | Failure | None:
    """None for a frame that scan mode chose but that turns out too poor to count."""
    try:
        result = capture(shot, pipeline, scales, keep_field=keep_field)
    except StationError as error:
        return Failure(shot.source, str(error))
    if shot.scanner is None:
        return result
    shot.scanner.learn(result.field.scale if result.field.red_cell or result.sightings else None, result.field.hints)
    return None if result.field.hints else result


class Count:
    """A cell that shows in several of its pictures is counted once."""

    def __init__(self, pipeline: Pipeline | None = None, details: Details | None = None) -> None:
        self.pipeline = pipeline or Pipeline()
        methods = {"segmenter": self.pipeline.segmenter.name, "classifier": self.pipeline.classifier.name}
        self.case = Case(_Unsaved(), replace(details or Details(), **methods))  # type: ignore[arg-type]

    def add(self, *paths: Path | str) -> list[Result]:
        """Analyse pictures, folders and videos. A file that cannot be read gives a result with an `error`."""
        return list(self.stream(expanded(paths)))

    def stream(self, files: Iterable[tuple[str, str | None]]) -> Iterator[Result]:
        """Results one at a time, for the files that `sources.files.expanded` lists."""
        for videos, run in groupby(files, lambda file: is_video(Path(file[0]))):
            shots = (
                shot
                for name, fault in run
                for shot in ([Failure(name, fault)] if fault else shots_in(Path(name), name))
            )
            # A video's scanner must hear of each analysis before it judges the next frame.
            for shot in shots if videos else read_ahead(shots):
                done = (
                    analysed(shot, self.pipeline, self.case.scales, keep_field=False)
                    if isinstance(shot, Shot)
                    else shot
                )
                if isinstance(done, Failure):
                    yield Result(done.source, error=done.cause)
                elif done and isinstance(shot, Shot) and (added := add_capture(self.case, done, undoable=False)):
                    field = added.field
                    yield Result(shot.source, field.width, field.height, _found_cells(added), field.hints, shot.frame)

    def snapshot(self, laboratory: Laboratory | None = None) -> Snapshot:
        return self.case.snapshot(laboratory or Laboratory())

    @property
    def differential(self) -> Differential:
        return differential(self.snapshot())


def _found_cells(added: Added) -> tuple[FoundCell, ...]:
    def found(cell: Cell) -> FoundCell:
        shape, verdict = cell.shape, cell.machine
        assert shape and verdict
        return FoundCell(
            box=shape.box,
            outline=shape.outline.tolist(),
            label=verdict.label,
            stage=verdict.stage,
            confidence=round(verdict.confidence, 4),
            needs_review=verdict.needs_review,
            major_axis=round(shape.major_axis, 2),
            minor_axis=round(shape.minor_axis, 2),
            size_percent=round(100 * shape.mean_axis / usual, 2),
            count=shape.count,
            at_edge=shape.at_edge,
            repeat=cell.id in added.repeats,
        )

    usual = usual_axis([cell.shape for cell in added.cells if cell.shape]) if added.cells else 1.0
    return tuple(map(found, added.cells))
