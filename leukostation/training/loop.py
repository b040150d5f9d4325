"""The optimiser's loop, with checkpoints, and the export to ONNX."""

import copy
import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn


def fit(
    network: nn.Module, groups: list[dict[str, Any]], batch_loss: Callable[[int], Tensor], steps: int, checkpoint: Path
) -> None:
    """AdamW with a cosine schedule. A run that was stopped goes on from its checkpoint."""
    optimiser = torch.optim.AdamW(groups, weight_decay=0.03, fused=True)
    peaks = [group["lr"] for group in optimiser.param_groups]
    first = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        first = saved["step"]
    network.train()
    total, started = 0.0, time.monotonic()
    for step in range(first + 1, steps + 1):
        for group, peak in zip(optimiser.param_groups, peaks, strict=True):
            group["lr"] = peak * min(step / 60, 0.01 + 0.495 * (1 + math.cos(math.pi * step / steps)))
        loss = batch_loss(step)
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        total += loss.item()
        if step % 100 == 0 or step == steps:
            mean = total / (step % 100 or 100)
            print(f"{checkpoint.stem} {step}/{steps}: loss {mean:.4f}, {time.monotonic() - started:.0f} s", flush=True)
            total = 0.0
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "step": step}
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
    network.eval()


def freeze_depthwise(network: nn.Module) -> None:
    """On a CPU their weight gradients take a third of the time, and the pretrained filters serve."""
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d) and layer.groups > 1:
            layer.requires_grad_(False)


def export(
    network: nn.Module, example: dict[str, Tensor], free_axes: dict[str, Any], outputs: Sequence[str], path: Path
) -> None:
    plain = copy.deepcopy(network).to(memory_format=torch.contiguous_format).eval()
    program = torch.onnx.export(
        plain, kwargs=example, dynamic_shapes=free_axes, input_names=list(example), output_names=outputs, verbose=False
    )
    assert program is not None
    # The exporter notes each node's source path, which has no place in a shipped file.
    for node in program.model.graph:
        node.metadata_props.clear()
    program.save(path, external_data=False)


def halve_weights(path: Path) -> None:
    """Store large weights as float16. onnxruntime folds the casts when it loads, and computes in float32."""
    model = onnx.load(path)
    for weights in model.graph.initializer:
        values, name = onnx.numpy_helper.to_array(weights), weights.name
        if values.dtype == np.float32 and values.size > 4096:
            weights.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT))
    onnx.save(model, path)
