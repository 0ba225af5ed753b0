"""Writes a model's one single-channel network as network.onnx, and some images for it as images.f32.

Usage: to_onnx.py MODEL FEATURES.npz
"""

import sys

import numpy
import safetensors.torch
import torch
from network import Network


def main() -> None:
    tensors = {name.split(".", 1)[1]: tensor for name, tensor in safetensors.torch.load_file(sys.argv[1]).items()}
    network = Network(1, len(tensors["dense.bias"]))
    network.load_state_dict(tensors)
    images = torch.tensor(numpy.load(sys.argv[2])["features"][:200]) / 255
    names = {"input_names": ["image"], "output_names": ["logits"]}
    torch.onnx.export(network.eval(), images[:1], "network.onnx", dynamo=False, **names)
    images.numpy().tofile("images.f32")


if __name__ == "__main__":
    main()
