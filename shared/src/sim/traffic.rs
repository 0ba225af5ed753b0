//! Simulated OFDM traffic: the downlink, and other handsets' data beside the PRACH.

use std::ops::Range;

use crate::{
    dsp::{Sample, fft},
    random::Random,
};

/// A normal cyclic prefix, as a share of the symbol after it.
const PREFIX_SHARE: f64 = 144.0 / 2048.0;

pub struct Traffic {
    /// One transform holds this many periods, so that a period need not be a whole number of samples.
    periods: usize,
    transform_len: usize,
    spacing_hz: f64,
}

impl Traffic {
    pub fn new(rate_hz: f64, spacing_hz: f64) -> Self {
        let misfit = |periods: usize| {
            let len = periods as f64 * rate_hz / spacing_hz;
            (len - len.round()).abs().max(1e-6)
        };
        let periods = (1..=24).min_by(|&a, &b| misfit(a).total_cmp(&misfit(b))).expect("the range is not empty");
        Self { periods, transform_len: (periods as f64 * rate_hz / spacing_hz).round() as usize, spacing_hz }
    }

    /// Adds symbols of 16-QAM on the part of `band_hz` that the rate holds, at `power_per_hz`.
    pub fn add(&self, samples: &mut [Sample], band_hz: Range<f64>, power_per_hz: f64, random: &mut Random) {
        let period = self.transform_len as f64 / self.periods as f64;
        let reach = (0.48 * period) as isize;
        let tone = |hz: f64| ((hz / self.spacing_hz).ceil() as isize).clamp(-reach, reach);
        let amplitude = (power_per_hz * self.spacing_hz / 10.0).sqrt() as f32;
        let level = |bits: usize| (2.0 * (bits & 3) as f32 - 3.0) * amplitude;
        let mut symbol = vec![Sample::ZERO; self.transform_len];
        for target in samples.chunks_mut((period * (1.0 + PREFIX_SHARE)).round() as usize) {
            symbol.fill(Sample::ZERO);
            for tone in tone(band_hz.start)..tone(band_hz.end) {
                let bits = random.below(16);
                symbol[fft::bin(tone * self.periods as isize, self.transform_len)] =
                    Sample::new(level(bits), level(bits >> 2));
            }
            fft::inverse(&mut symbol);
            target.iter_mut().zip(symbol.iter().cycle()).for_each(|(target, value)| *target += value);
        }
    }
}
