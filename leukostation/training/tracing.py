"""Closer outlines for the finder to learn from: SAM 2.1 traces each cell inside the box of a rough outline."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import batched
from typing import Any

import cv2
import numpy as np
import torch
from torch.nn import functional
from transformers import Sam2Config, Sam2Model

from leukostation.imaging import Array, resized
from leukostation.labels import WHITE_CELLS, Label
from leukostation.segmentation.shape import outer_contour
from leukostation.training.loop import DEVICE, half_precision
from leukostation.training.specimens import Specimen, with_numbers

SAM = "facebook/sam2.1-hiera-tiny"
# Half of SAM's usual side: a quarter of the work, and still more pixels than these pictures have.
SIDE = 512
IMAGENET_MEAN, IMAGENET_SPREAD = (124.0, 116.0, 104.0), (58.4, 57.1, 57.4)
LEAST_CONFIDENCE, LEAST_OVERLAP = 0.87, 0.6


def load_sam() -> Any:
    config: Any = Sam2Config.from_pretrained(SAM)
    config.prompt_encoder_config.image_size = SIDE
    config.vision_config.backbone_feature_sizes = [[SIDE // stride] * 2 for stride in (4, 8, 16)]
    return Sam2Model.from_pretrained(SAM, config=config)


def traced(specimens: Sequence[Specimen], sam: Any) -> Iterator[Specimen]:
    """The specimens with SAM's outlines. A white cell that it is unsure of is left out."""
    sam.to(DEVICE).eval()
    # One batch holds the same number of boxes for every picture.
    by_count = defaultdict(list)
    for specimen in specimens:
        if specimen.label is Label.ARTEFACT:
            yield with_numbers(specimen, np.zeros_like(specimen.numbers))
        else:
            by_count[specimen.numbers.max()].append(specimen)
    for group in by_count.values():
        for batch in batched(group, 32, strict=False):
            pictures = torch.from_numpy(np.stack([resized(each.picture, SIDE // 2, SIDE // 2) for each in batch]))
            mean, spread = torch.tensor([IMAGENET_MEAN, IMAGENET_SPREAD], device=DEVICE)
            inputs = ((pictures.to(DEVICE) - mean) / spread).permute(0, 3, 1, 2)
            with torch.inference_mode(), half_precision():
                output = sam(
                    pixel_values=functional.interpolate(inputs, scale_factor=2.0, mode="bicubic"),
                    input_boxes=torch.tensor([_boxes(each.numbers) for each in batch], device=DEVICE),
                    multimask_output=False,
                )
            logits, scores = (part[:, :, 0].float().cpu().numpy() for part in (output.pred_masks, output.iou_scores))
            yield from filter(None, map(retraced, batch, logits, scores, strict=True))


def _boxes(numbers: Array) -> list[list[float]]:
    boxes = (cv2.boundingRect((numbers == n).astype(np.uint8)) for n in range(1, numbers.max() + 1))
    across, down = SIDE / numbers.shape[1], SIDE / len(numbers)
    return [[(x - 2) * across, (y - 2) * down, (x + w + 2) * across, (y + h + 2) * down] for x, y, w, h in boxes]


def retraced(specimen: Specimen, logits: Array, scores: Array) -> Specimen | None:
    numbers = np.zeros_like(specimen.numbers)
    for number in range(len(scores), 0, -1):
        rough = specimen.numbers == number
        mask = _solid(cv2.resize(logits[number - 1], rough.shape[::-1], interpolation=cv2.INTER_CUBIC) > 0)
        is_sure = scores[number - 1] > LEAST_CONFIDENCE and (mask & rough).sum() > LEAST_OVERLAP * (mask | rough).sum()
        if number == 1 and not is_sure and specimen.label in WHITE_CELLS:
            return None
        numbers[mask if is_sure else rough] = number
    return with_numbers(specimen, numbers)


def _solid(mask: Array) -> Array:
    """SAM often leaves the nucleus out as a hole, and frays where the cytoplasm is pale."""
    solid = np.zeros(mask.shape, np.uint8)
    if mask.any():
        cv2.fillPoly(solid, [outer_contour(mask).astype(np.int32)], 1)
    return np.asarray(cv2.medianBlur(solid, 7) > 0)
