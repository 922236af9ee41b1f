"""Linear layers with their weights laid out as oneDNN wants them.

torch's own layer rearranges its bfloat16 weights on every call, which for a few tokens takes as
long as the multiplication.
"""

import torch
from torch import Tensor, nn

_USUAL_ROWS = 16


class _RepackedLinear(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self._packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), _USUAL_ROWS)
        self.bias = linear.bias

    def forward(self, x: Tensor) -> Tensor:
        multiply = torch.ops.mkldnn._linear_pointwise
        output: Tensor = multiply(x, self._packed, self.bias, "none", [], "")
        return output


def repack_linears(network: nn.Module) -> None:
    """Speed up a network on a CPU, where this torch can. It can't be trained or saved after."""
    if not _can_repack(next(network.parameters())):
        return
    for module in list(network.modules()):
        for name, child in list(module.named_children()):
            if type(child) is nn.Linear:
                setattr(module, name, _RepackedLinear(child))


def _can_repack(like: Tensor) -> bool:
    if like.device.type != "cpu":
        return False
    # These operators are not public, so they are tried before they are relied on.
    try:
        linear = nn.Linear(32, 32, dtype=like.dtype).requires_grad_(False)
        x = torch.ones(1, 2, 32, dtype=like.dtype)
        return torch.allclose(_RepackedLinear(linear)(x), linear(x), atol=0.05)
    except (AttributeError, RuntimeError):
        return False
