"""`leukostation analyze`."""

import json
import sys
from argparse import Namespace
from dataclasses import asdict

from tqdm import tqdm

from leukostation.cases.records import Details, Snapshot
from leukostation.counting import Count, Result
from leukostation.errors import StationError
from leukostation.pipeline import Pipeline
from leukostation.reporting import wording
from leukostation.reporting.differential import differential
from leukostation.reporting.tables import write_csv
from leukostation.sources.files import expanded

from .terminal import warn


def analyze(options: Namespace) -> int:
    count = Count(Pipeline(options.segmenter, options.classifier, options.model), Details(specimen=options.specimen))
    files = tqdm(list(expanded(options.paths)), "Analysing", unit="file", leave=False, disable=None)
    failed = False
    for result in count.stream(files):
        if result.error:
            failed = True
            warn(f"{result.image}: {result.error}")
        if options.json:
            tqdm.write(json.dumps(result.as_json(), default=asdict))
            sys.stdout.flush()
        elif not result.error:
            tqdm.write(_picture_table(result))
    case = count.snapshot()
    if not options.json:
        print(_differential_table(case))
    # One export that cannot be written does not cost the other.
    for path in filter(None, (options.csv, options.pdf)):
        try:
            if path is options.csv:
                write_csv(case, path)
            else:
                from ..pdf import write_pdf

                write_pdf(case, path, count.case.picture)
        except StationError as error:
            failed = True
            warn(f"leukostation: {error}")
    return int(failed)


def _picture_table(result: Result) -> str:
    frame = "" if result.frame is None else f", frame {result.frame}"
    hints = "".join(f" ({hint.caption.lower()})" for hint in result.hints)
    number = sum(cell.count for cell in result.cells)
    lines = [f"{result.image}{frame}: {number or 'no'} {'cell' if number == 1 else 'cells'}{hints}"]
    for cell in result.cells:
        marks = {
            "review": cell.needs_review,
            "at the edge": cell.at_edge,
            "repeat": cell.repeat,
            f"{cell.count} cells": cell.count > 1,
        }
        name = cell.label.caption + (f", {cell.stage}" if cell.stage else "")
        size = f"{cell.major_axis:4.0f} x {cell.minor_axis:<4.0f}px  size {cell.size_percent:3.0f}%"
        lines.append(f"  {name:<36}{cell.confidence:5.0%} sure  {size}  {', '.join(filter(marks.get, marks))}".rstrip())
    return "\n".join(lines)


def _differential_table(case: Snapshot) -> str:
    result = differential(case)
    lines = ["", f"{'Differential (preliminary)':<30}{'Count':>6}{'%':>8}{'95% interval':>15}"]
    for line in result.lines:
        if line.count or not line.part_of:
            name, interval = "  " * bool(line.part_of) + wording.line_name(line), wording.interval(line.interval)
            lines.append(f"{name:<30}{line.count:>6}{wording.figure(line.percent):>8}{interval:>15}")
    lines += [f"{'White cells':<30}{result.white_cells:>6}", ""]
    notes = [*wording.outside_the_count(result), wording.grown_cells(case, result), *wording.flags(case, result)]
    return "\n".join([*lines, *filter(None, notes), wording.method(case, result), wording.NOT_A_DEVICE])
