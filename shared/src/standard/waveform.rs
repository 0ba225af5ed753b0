//! A preamble's subcarriers and its ideal waveform (TS 38.211 6.3.3.1 and 5.3.2).

use std::f64::consts::{PI, TAU};

use num_complex::Complex64;

use crate::dsp::{Sample, fft, phasor};

/// One Zadoff-Chu sequence: a root at a cyclic shift.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Preamble {
    pub length: usize,
    pub root: usize,
    pub shift: usize,
}

impl Preamble {
    /// The subcarriers from the lowest up, each of magnitude 1.
    pub fn subcarriers(&self) -> Vec<Sample> {
        let scale = (self.length as f32).sqrt().recip();
        let element = |n: usize| {
            let i = (n + self.shift) % self.length;
            let half_turns = self.root * i * (i + 1) % (2 * self.length);
            phasor(-PI * half_turns as f64 / self.length as f64) * scale
        };
        let mut sequence: Vec<Sample> = (0..self.length).map(element).collect();
        fft::forward(&mut sequence);
        sequence
    }

    /// One period from the end of the prefix, on `samples` points, centred on 0 Hz, with mean power 1.
    pub fn period(&self, samples: usize) -> Vec<Sample> {
        let scale = (self.length as f32).sqrt().recip();
        let mut period = fft::centred_bins(&self.subcarriers(), samples);
        fft::inverse(&mut period);
        period.iter().map(|value| value * scale).collect()
    }
}

/// Prefix and repetitions at any sample rate, summed tone by tone: exact and slow, a reference for faster paths.
///
/// Frequencies are in cycles a sample; `centre` is that of the middle subcarrier. Sample 0 begins the prefix.
pub fn ideal_burst(preamble: Preamble, spacing: f64, centre: f64, prefix_samples: f64, samples: usize) -> Vec<Sample> {
    let subcarriers = preamble.subcarriers();
    let lowest = centre - spacing * (preamble.length / 2) as f64;
    let sample = |n: usize| {
        let time = n as f64 - prefix_samples;
        let step = Complex64::cis(TAU * spacing * time);
        let tones = subcarriers.iter().rev().map(|tone| Complex64::new(tone.re.into(), tone.im.into()));
        let sum = tones.fold(Complex64::ZERO, |sum, tone| sum * step + tone);
        let value = sum * Complex64::cis(TAU * lowest * time) / (preamble.length as f64).sqrt();
        Sample::new(value.re as f32, value.im as f32)
    };
    (0..samples).map(sample).collect()
}
