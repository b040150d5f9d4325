"""The optimiser's loop, with checkpoints."""

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from leukostation.imaging import Array
from leukostation.networks import as_input

type Rates = Sequence[tuple[nn.Module, float]]

BATCH = 32
WARM_UP_STEPS = 60
CHECKPOINT_SECONDS = 60


def half_precision() -> torch.autocast:
    """Only where the processor has it: emulated, it is slower than full precision."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu.get_capabilities().get("avx512_bf16", False))


def freeze_depthwise(network: nn.Module) -> None:
    """On a CPU their weight gradients take a third of the time, and the pretrained filters serve."""
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d) and layer.groups > 1:
            layer.requires_grad_(False)


def fit(
    network: nn.Module,
    rates: Rates,
    sample: Callable[[], tuple[Array, ...]],
    batch_loss: Callable[..., Tensor],
    steps: int,
    checkpoint: Path,
) -> None:
    """AdamW with a cosine schedule. A sample is a picture and its targets. A run goes on from its checkpoint."""
    network.to(memory_format=torch.channels_last).train()
    groups = [{"params": [p for p in part.parameters() if p.requires_grad]} for part, _ in rates]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.03, fused=True)
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["step"]
    losses, saved_at = [], time.monotonic()
    for step in range(done + 1, steps + 1):
        for group, (_, peak) in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = peak * min(step / WARM_UP_STEPS, 0.01 + 0.495 * (1 + math.cos(math.pi * step / steps)))
        pictures, *targets = zip(*(sample() for _ in range(BATCH)), strict=True)
        inputs = torch.from_numpy(as_input(pictures)).contiguous(memory_format=torch.channels_last)
        loss = batch_loss(inputs, *(torch.from_numpy(np.stack(column)) for column in targets))
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if step == steps or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
            print(f"{checkpoint.stem} {step}/{steps}: loss {np.mean(losses):.4f}", flush=True)
            losses, saved_at = [], time.monotonic()
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "step": step}
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
    network.eval()
