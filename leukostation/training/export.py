"""A trained network as the ONNX file that ships."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn


def export(
    network: nn.Module, example: dict[str, Tensor], outputs: Sequence[str], path: Path, free_axes: Any = None
) -> None:
    plain = copy.deepcopy(network).to(memory_format=torch.contiguous_format).eval()
    program = torch.onnx.export(
        plain,
        kwargs=example,
        dynamic_shapes=free_axes,
        input_names=list(example),
        output_names=outputs,
        verbose=False,
    )
    assert program is not None
    # The exporter notes each node's source path, which has no place in a shipped file.
    for node in program.model.graph:
        node.metadata_props.clear()
    program.save(path, external_data=False)


def quantise(path: Path) -> None:
    """Matrix products in 8-bit integers: a quarter of the size, and about twice the speed."""
    model = onnx.load(path)
    # The exporter's shapes for its weights no longer hold once the quantiser has transposed them.
    del model.graph.value_info[:]
    # 7-bit weights, because a processor without VNNI saturates on 8-bit ones.
    quantize_dynamic(model, path, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)
