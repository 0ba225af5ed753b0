//! The rows of the waterfall, from a small share of the samples.

use std::f32::consts::PI;

use prachprint_shared::{
    dsp::{Sample, fft, power_db},
    wire::SPECTRUM_BINS,
};

pub const ROW_S: f64 = 0.1;
/// Spread evenly over a row, and prime, so that they do not fall on the same part of every frame.
const TRANSFORMS_IN_ROW: f64 = 397.0;

pub struct Spectrum {
    window: Vec<f32>,
    step: usize,
    /// Samples to pass over before the next transform.
    skip: usize,
    powers: Vec<f32>,
    transforms: u32,
}

impl Spectrum {
    pub fn new(rate_hz: f64) -> Self {
        // Hann's, scaled so that a sine at full scale reads 0 dB.
        let weight = |index| (PI * index as f32 / SPECTRUM_BINS as f32).sin().powi(2) * 2.0 / SPECTRUM_BINS as f32;
        let step = ((rate_hz * ROW_S / TRANSFORMS_IN_ROW) as usize).max(SPECTRUM_BINS);
        Self {
            window: (0..SPECTRUM_BINS).map(weight).collect(),
            step,
            skip: 0,
            powers: vec![0.0; SPECTRUM_BINS],
            transforms: 0,
        }
    }

    pub fn push(&mut self, samples: &[Sample]) {
        while let Some(piece) = samples.get(self.skip..self.skip + SPECTRUM_BINS) {
            let mut bins: [Sample; SPECTRUM_BINS] = std::array::from_fn(|index| piece[index] * self.window[index]);
            fft::forward(&mut bins);
            bins.rotate_left(SPECTRUM_BINS / 2);
            self.powers.iter_mut().zip(bins).for_each(|(power, bin)| *power += bin.norm_sqr());
            (self.skip, self.transforms) = (self.skip + self.step, self.transforms + 1);
        }
        self.skip = self.skip.saturating_sub(samples.len());
    }

    /// Decibels below full scale since the last row, if there has been anything.
    pub fn take_row(&mut self) -> Option<Vec<u8>> {
        let transforms = std::mem::take(&mut self.transforms);
        let attenuation =
            |power: &mut f32| -power_db(std::mem::take(power).max(1e-30) / transforms as f32).round() as u8;
        (transforms > 0).then(|| self.powers.iter_mut().map(attenuation).collect())
    }
}
