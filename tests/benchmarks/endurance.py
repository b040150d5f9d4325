"""Time and memory over a long folder and a long scan: `python -m tests.benchmarks.endurance [PICTURES [MINUTES]]`."""

import itertools
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from leukostation import Count, Pipeline, Store
from leukostation.cases.intake import add_capture
from leukostation.counting import analysed
from leukostation.evaluation.smears import read_smears
from leukostation.scanning.scanner import Scanner
from leukostation.sources.practice import practice_field
from leukostation.sources.shots import Shot
from tests.benchmarks.window import megabytes
from tests.smears import ROOT


def folder(pipeline, pictures):
    files = ((str(smear.path), None) for smear in read_smears(ROOT, "train")[:pictures])
    started = time.perf_counter()
    for done, _ in enumerate(Count(pipeline).stream(files), 1):
        if done in (pictures // 10, pictures):
            print(
                f"{done} pictures: {1000 * (time.perf_counter() - started) / done:.1f} ms each, {megabytes():.0f} MB",
                flush=True,
            )


def scan(pipeline, store, minutes):
    """Thirty frames a second, to and fro along a strip of slide, moving on every five seconds."""
    strip, scanner, case = practice_field(0, 0, (16_000, 540)), Scanner(), store.new_case()
    path = np.r_[0:15_000:100, 15_000:0:-100]
    lefts = itertools.chain.from_iterable(
        [left] * (143 if step % 8 == 0 else 1) for step, left in enumerate(itertools.cycle(path))
    )
    for number, left in enumerate(itertools.islice(lefts, minutes * 1800), 1):
        frame = strip[:, left : left + 960].copy()
        if (glimpse := scanner.look(frame)).worth_capturing:
            shot = Shot(frame, "camera", scanner=scanner, place=glimpse.place)
            if result := analysed(shot, pipeline, case.scales):
                add_capture(case, result, only_if_better=True)
        if number % (minutes * 600) == 0:
            print(
                f"{number / 1800:.0f} minutes of scanning: {len(case.counted)} cells, {megabytes():.0f} MB", flush=True
            )


if __name__ == "__main__":
    pictures, minutes = (int(text) for text in (sys.argv[1:] + ["10000", "30"][len(sys.argv) - 1 :]))
    shared = Pipeline()
    folder(shared, pictures)
    with tempfile.TemporaryDirectory() as scratch, Store(Path(scratch) / "cases") as opened:
        scan(shared, opened, minutes)
