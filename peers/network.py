"""The published CNN in PyTorch, with the tensor names of docs/models.md."""

from collections import OrderedDict

import torch
from torch import nn

DENSE_INPUTS = 2048


def block(inputs: int, outputs: int) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
    return nn.Sequential(
        OrderedDict(conv=conv, norm=nn.BatchNorm2d(outputs), relu=nn.ReLU(inplace=True), pool=nn.MaxPool2d(2))
    )


class Network(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, branches: int, classes: int) -> None:
        super().__init__()
        self.branches = nn.ModuleList(nn.Sequential(block(1, 8), block(8, 16), block(16, 32)) for _ in range(branches))
        self.dense = nn.Linear(branches * DENSE_INPUTS, classes)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        if len(self.branches) == 1:
            return self.dense(self.branches[0](images).flatten(1))
        parts = [branch(images[:, index : index + 1]).flatten(1) for index, branch in enumerate(self.branches)]
        return self.dense(torch.cat(parts, 1))
