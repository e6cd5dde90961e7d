"""PyTorch tensors. They are compared as arrays, and a judge receives them as arrays."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from .snapshot import Snapshot, is_array, is_instance


@dataclass(frozen=True)
class Tensor(Snapshot):
    tag = "tensor"
    library = "torch"

    values: np.ndarray
    requires_grad: bool

    @classmethod
    def capture(cls, value: Any) -> Tensor | None:
        if not is_instance(value, "torch", "Tensor"):
            return None
        import torch

        dense = value.detach().to_dense()
        if dense.dtype == torch.bfloat16:  # numpy has no such type
            dense = dense.float()
        return cls(dense.numpy(force=True), value.requires_grad)

    def is_valid(self) -> bool:
        kinds = "fc" if self.requires_grad is True else "biufc"
        return type(self.requires_grad) is bool and is_array(self.values, kinds)

    def restore(self) -> Any:
        import torch

        return torch.tensor(self.values, requires_grad=self.requires_grad)

    def simplify(self, like: Any = None) -> Any:
        return self.values
