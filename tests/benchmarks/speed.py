"""From file to labelled cells, beside plain thresholding: `python -m tests.benchmarks.speed`."""

import statistics
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage
from skimage import color, exposure, filters, io, measure, morphology, util

from leukostation import Count, Pipeline
from leukostation.imaging import resized
from leukostation.scanning.scanner import Scanner
from tests.benchmarks.recognition import print_table
from tests.filming import film
from tests.making import saved
from tests.smears import Composer


def baseline(path):
    """The 2014 paper's steps as a user would write them, with no classifier."""
    picture = io.imread(path)
    stretched = exposure.rescale_intensity(picture, in_range=tuple(np.percentile(picture, (1, 99))))
    complement = util.invert(color.rgb2gray(stretched))
    binary = ndimage.binary_fill_holes(
        morphology.dilation(complement > filters.threshold_otsu(complement), morphology.disk(1))
    )

    def measured(mask):
        return [
            (b.bbox, b.area, b.axis_major_length, b.axis_minor_length) for b in measure.regionprops(measure.label(mask))
        ]

    return measured(binary), measured(morphology.erosion(binary, morphology.disk(1)))


def milliseconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - started)


def side_by_side(folder):
    pipeline, rows = Pipeline(), []
    works = {
        "1920x1080, 2 cells": lambda composer: resized(composer.slide(1280, 720, 2)[0], 1920, 1080),
        "640x480, 1 cell": lambda composer: composer.slide(640, 480, 1)[0],
        "20 megapixels, 2 cells": lambda composer: resized(composer.slide(1368, 912, 2)[0], 5472, 3648),
        "1920x1080, 30 cells": lambda composer: composer.slide(1920, 1080, 30, apart=3.6)[0],
    }
    for name, compose in works.items():
        paths = [
            saved(compose(Composer(seed)), folder / f"{seed}.jpg", quality=92)
            for seed in range(5 if "20 " in name else 11)
        ]
        count = Count(pipeline)
        # The first picture warms both up. Each is new to the product, and is timed alone, with no reading ahead.
        times = [(milliseconds(baseline, path), milliseconds(count.add, path)) for path in paths][1:]
        theirs, ours = map(statistics.fmean, zip(*times, strict=True))
        rows.append([name, f"{theirs:.0f}", f"{ours:.0f}", f"{ours / theirs:.2f}"])
    print_table(["JPEG", "baseline, ms", "LeukoStation, ms", "ratio"], rows)


def frame_rate():
    slide = resized(Composer(3).slide(2100, 1300, 10)[0], 3150, 1950)
    scanner = Scanner()
    scanner.learn(72, ())
    # The camera's thread converts each frame's colours too.
    times = [
        milliseconds(lambda f: scanner.look(cv2.cvtColor(f, cv2.COLOR_BGR2RGB)), frame)
        for frame in film(slide, (1920, 1080), 3)
    ]
    print(f"Following the slide at 1080p: {statistics.fmean(times):.1f} ms a frame, of the 33 that 30 a second allow")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        side_by_side(Path(scratch))
    frame_rate()
