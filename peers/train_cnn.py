"""Trains a CNN for each root on one core, as prachprint does. Prints the time of the training alone, as JSON.

Usage: train_cnn.py FEATURES.npz EPOCHS
"""

import json
import math
import sys
import time

import numpy
import torch
from network import Network

BATCH = 64
PEAK_RATE = 0.002


def train(images: torch.Tensor, labels: torch.Tensor, classes: int, epochs: int) -> None:
    # On a CPU this layout is much the quicker.
    network = Network(images.shape[1], classes).to(memory_format=torch.channels_last)
    batches = math.ceil(len(labels) / BATCH)
    optimiser = torch.optim.AdamW(network.parameters(), PEAK_RATE)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, PEAK_RATE, total_steps=epochs * batches)
    for _ in range(epochs):
        for batch in torch.randperm(len(labels)).tensor_split(batches):
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(network(images[batch]), labels[batch]).backward()
            optimiser.step()
            schedule.step()


def main() -> None:
    data, epochs = numpy.load(sys.argv[1]), int(sys.argv[2])
    torch.set_num_threads(1)
    torch.manual_seed(1)
    images = torch.tensor(data["features"]) / 255
    labels, roots = torch.tensor(data["label"]), torch.tensor(data["root"])
    classes = len(data["labels"])
    # PyTorch loads much of itself on first use.
    train(images[:BATCH], labels[:BATCH], classes, 5)
    started = time.perf_counter()
    for root in roots.unique():
        train(images[roots == root], labels[roots == root], classes, epochs)
    print(json.dumps({"seconds": time.perf_counter() - started, "version": torch.__version__}))


if __name__ == "__main__":
    main()
