"""Finds the reference cell's bursts with a bank of matched filters, one for each root. Prints its time, as JSON.

It does less than prachprint: it names no preamble, and resolves no carrier offset.

Usage: matched_filter.py SAMPLES.ci16 RATE_HZ PRACH_OFFSET_HZ
"""

import json
import sys
import time
from fractions import Fraction

import numpy
import scipy
from numpy.typing import NDArray
from scipy import fft, ndimage, signal

Samples = NDArray[numpy.complex64]

LENGTH, REPETITIONS, SPACING_HZ = 139, 4, 30_000
ROOTS = [index // 2 + 1 if index % 2 == 0 else LENGTH - (index + 1) // 2 for index in range(1, 17)]
PERIOD = 160
BLOCK = 4096
# The share of a window's energy that the best filter must explain.
THRESHOLD = 0.3


def template(root: int) -> Samples:
    n = numpy.arange(LENGTH)
    bins = numpy.zeros(PERIOD, complex)
    bins[n - LENGTH // 2] = fft.fft(numpy.exp(-1j * numpy.pi * root * n * (n + 1) / LENGTH))
    burst = numpy.tile(fft.ifft(bins), REPETITIONS)
    return numpy.asarray(burst / numpy.linalg.norm(burst), numpy.complex64)


def narrowed(samples: Samples, rate_hz: int, offset_hz: int) -> Samples:
    cycle = Fraction(offset_hz, rate_hz).denominator
    turns = numpy.exp(-2j * numpy.pi * offset_hz / rate_hz * numpy.arange(cycle)).astype(numpy.complex64)
    shifted = samples[: len(samples) // cycle * cycle].reshape(-1, cycle) * turns
    ratio = Fraction(PERIOD * SPACING_HZ, rate_hz)
    return numpy.asarray(signal.resample_poly(shifted.ravel(), ratio.numerator, ratio.denominator), numpy.complex64)


def count_bursts(stream: Samples) -> int:
    span = REPETITIONS * PERIOD
    hop = BLOCK - span
    bank = fft.fft([template(root) for root in ROOTS], BLOCK).conj()
    best = numpy.zeros(len(stream), numpy.float32)
    for first in range(0, len(stream) - BLOCK, hop):
        outputs = fft.ifft(fft.fft(stream[first : first + BLOCK]) * bank, overwrite_x=True)
        best[first : first + hop] = numpy.abs(outputs[:, :hop]).max(axis=0) ** 2
    energy = span * ndimage.uniform_filter1d(numpy.abs(stream) ** 2, span, origin=-span // 2)
    peaks, _ = signal.find_peaks(best / numpy.maximum(energy, 1), height=THRESHOLD, distance=span * 3 // 4)
    return len(peaks)


def main() -> None:
    started = time.perf_counter()
    samples = numpy.fromfile(sys.argv[1], "<i2").astype(numpy.float32).view(numpy.complex64)
    bursts = count_bursts(narrowed(samples, int(float(sys.argv[2])), int(float(sys.argv[3]))))
    print(json.dumps({"seconds": time.perf_counter() - started, "bursts": bursts, "version": scipy.__version__}))


if __name__ == "__main__":
    main()
