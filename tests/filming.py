"""A camera's view of a slide that a hand moves: jitter, blur, noise, dust, vignetting, focus and returns."""

import itertools

import cv2
import numpy as np


def stops(rng, slide, size):
    """Rows, back and forth, with overlaps that show every cell whole; then two returns to old ground."""
    spare = np.subtract(slide.shape[1::-1], size)
    columns, rows = (
        np.linspace(0, s, int(np.ceil(s / (0.62 * side))) + 1) for s, side in zip(spare, size, strict=True)
    )
    path = [(x, y) for row, y in enumerate(rows) for x in (columns[::-1] if row % 2 else columns)]
    path += [np.clip(path[rng.integers(len(path))] + rng.normal(0, 60, 2), 0, spare) for _ in range(2)]
    return np.array(path)


def film(slide, size, seed):
    rng = np.random.default_rng(seed)
    width, height = size
    x, y = np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height))
    dust = np.ones((height, width), np.float32)
    for _ in range(12):
        cv2.circle(dust, rng.integers(0, size).tolist(), int(rng.integers(2, 12)), rng.uniform(0.3, 0.8), -1)
    optics = cv2.merge([((1 - 0.17 * (x**2 + y**2)) * cv2.GaussianBlur(dust, (0, 0), 1.5)).astype(np.float32)] * 3)
    noise = rng.normal(0, 2.5, (height + 64, width, 3)).astype(np.int16)

    def frame(corner, motion=(0, 0), defocus=0.0):
        centre = corner + rng.normal(0, 0.6, 2) + np.subtract(size, 1) / 2
        view = cv2.getRectSubPix(slide, size, centre.tolist())
        view = cv2.blur(view, [1 + int(abs(along) * 0.5) for along in motion])
        view = cv2.GaussianBlur(view, (0, 0), defocus) if defocus > 0.3 else view
        shift = rng.integers(64)
        return cv2.add(cv2.multiply(view, optics, dtype=cv2.CV_16S), noise[shift : shift + height], dtype=cv2.CV_8U)

    path = stops(rng, slide, size)
    for here, following in itertools.pairwise([*path, path[-1]]):
        # Often the slide arrives out of focus, and the technician turns the knob.
        if rng.random() < 0.4:
            yield from (frame(here, defocus=sigma) for sigma in np.linspace(rng.uniform(2, 6), 0.5, 7))
        yield from (frame(here) for _ in range(rng.integers(4, 9)))
        # Some moves are too fast to follow.
        steps = rng.choice([2, 6, 12])
        glide = here + (following - here) * ((1 - np.cos(np.linspace(0, np.pi, steps + 1))) / 2)[:, None]
        yield from (frame(after, after - before) for before, after in itertools.pairwise(glide))


def write_video(path, frames, size):
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 30, size)
    for frame in frames:
        video.write(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
    video.release()
    return path
