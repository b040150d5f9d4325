"""Scan mode on composed videos: `python -m tests.benchmarks.scanning [FIRST_SEED [RUNS]]`."""

import sys
import tempfile
from pathlib import Path

from leukostation import Count, Label, Pipeline
from tests.filming import film, write_video
from tests.smears import Composer

SIZE = (960, 600)


def run(seed, pipeline, folder):
    slide, centres = Composer(seed).slide(2100, 1300, cells=10 + seed % 7)
    count = Count(pipeline)
    fields = count.add(write_video(folder / "scan.avi", film(slide, SIZE, seed), SIZE))
    counted = sum(cell.label not in (Label.PLATELET, Label.ARTEFACT) for cell in count.case.counted)
    print(f"seed {seed}: {counted} of {len(centres)} cells; {len(count.case.cells)} sightings in {len(fields)} fields")
    return counted == len(centres)


if __name__ == "__main__":
    first, runs = (int(text) for text in (sys.argv[1:] + ["1000", "20"][len(sys.argv) - 1 :]))
    with tempfile.TemporaryDirectory() as scratch:
        pipeline = Pipeline()
        print(
            f"exact in {sum(run(seed, pipeline, Path(scratch)) for seed in range(first, first + runs))} of {runs} runs"
        )
