"""The optimiser's loop, with checkpoints, on a graphics card where there is one."""

import math
import os
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.utils.data import DataLoader, IterableDataset

from leukostation.imaging import Array
from leukostation.networks import INPUT_MEAN, INPUT_SPREAD

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
BATCH = 192 if DEVICE == "cuda" else 32
# A graphics card waits for its pictures, so nearly every core composes them.
COMPOSERS = max(1, (os.cpu_count() or 1) - 2) if DEVICE == "cuda" else 0
CHECKPOINT_SECONDS = 60


class Sampler(Protocol):
    rng: Generator

    def sample(self) -> tuple[Array, ...]: ...


class _Batches(IterableDataset[list[Array]]):
    def __init__(self, sampler: Sampler) -> None:
        self.sampler = sampler

    def __iter__(self) -> Iterator[list[Array]]:
        cv2.setNumThreads(0)
        self.sampler.rng = np.random.default_rng()
        while True:
            yield [np.stack(column) for column in zip(*(self.sampler.sample() for _ in range(BATCH)), strict=True)]


def half_precision() -> torch.autocast:
    """Only where the hardware has it: emulated, it is many times slower."""
    return torch.autocast(
        DEVICE, torch.bfloat16, DEVICE == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16", False)
    )


def fit(
    network: nn.Module,
    rates: Sequence[tuple[nn.Module, float]],
    sampler: Sampler,
    batch_loss: Callable[..., Tensor],
    pictures: int,
    checkpoint: Path,
) -> None:
    """AdamW with a cosine schedule over this many pictures. A run that was stopped goes on from its checkpoint."""
    network.to(DEVICE, memory_format=torch.channels_last).train()
    groups = [{"params": [p for p in part.parameters() if p.requires_grad]} for part, _ in rates]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.03, fused=True)
    done, steps = 0, math.ceil(pictures / BATCH)
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=DEVICE)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["step"]
    forked = {"multiprocessing_context": "fork", "pin_memory": True} if COMPOSERS else {}
    batches = DataLoader(_Batches(sampler), None, num_workers=COMPOSERS, **forked)
    losses, saved_at = [], time.monotonic()
    for step, batch in zip(range(done + 1, steps + 1), batches, strict=False):
        for group, (_, peak) in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = peak * min(step / 60, 0.01 + 0.495 * (1 + math.cos(math.pi * step / steps)))
        tiles, *targets = (column.to(DEVICE, non_blocking=True) for column in batch)
        loss = batch_loss((tiles.permute(0, 3, 1, 2).float() - INPUT_MEAN) / INPUT_SPREAD, *targets)
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.detach())
        if step == steps or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
            print(f"{checkpoint.stem} {step}/{steps}: loss {torch.stack(losses).mean():.4f}", flush=True)
            losses, saved_at = [], time.monotonic()
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "step": step}
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
    network.eval()
