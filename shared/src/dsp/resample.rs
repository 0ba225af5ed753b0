//! Shifts a band to 0 Hz, filters it and changes its rate in one step, by overlap-save.
//!
//! A block costs one forward FFT, which any number of [`Resampler`]s can share, and one inverse FFT for each.

use std::f64::consts::{PI, TAU};

use super::{Sample, add_scaled, fft, phasor, weigh};

/// A filter that is flat within `flat_hz` of `centre_hz`, and falls as a raised cosine to nothing at `stop_hz`.
#[derive(Clone, Copy, Debug)]
pub struct Passband {
    pub centre_hz: f64,
    pub flat_hz: f64,
    pub stop_hz: f64,
}

impl Passband {
    pub fn gain(&self, frequency_hz: f64) -> f64 {
        let fallen = ((frequency_hz - self.centre_hz).abs() - self.flat_hz) / (self.stop_hz - self.flat_hz);
        match fallen {
            ..=0.0 => 1.0,
            1.0.. => 0.0,
            _ => 0.5 + 0.5 * (PI * fallen).cos(),
        }
    }
}

/// How a stream is cut: block b holds the input from `b * hop() - pad`, and yields that of `hop()` samples.
#[derive(Clone, Copy, Debug)]
pub struct Blocks {
    pub input_rate_hz: f64,
    pub len: usize,
    /// Input samples at each end that the filter's wrap-around spoils.
    pub pad: usize,
    /// Output samples for so many input samples.
    ratio: (usize, usize),
}

impl Blocks {
    /// Blocks that yield at least `least_hop` input samples each, for a filter that falls over `transition_hz`.
    pub fn new(input_rate_hz: f64, output_rate_hz: f64, transition_hz: f64, least_hop: usize) -> Self {
        let ratio = whole_ratio(output_rate_hz / input_rate_hz);
        let pad = ((1.5 * input_rate_hz / transition_hz).ceil() as usize).next_multiple_of(ratio.1);
        // A multiple of 16 keeps both FFTs on their vectorised paths.
        let unit = ratio.1 * if ratio.1 < 200 { 16 } else { 1 };
        let len = unit * fft::fast_len((least_hop + 2 * pad).div_ceil(unit));
        Self { input_rate_hz, len, pad, ratio }
    }

    pub fn hop(&self) -> usize {
        self.len - 2 * self.pad
    }

    /// The samples that each block yields.
    pub fn output_hop(&self) -> usize {
        self.to_output(self.hop())
    }

    /// Output samples for each input sample: the ratio asked for, to within about 1e-5.
    pub fn output_per_input(&self) -> f64 {
        self.ratio.0 as f64 / self.ratio.1 as f64
    }

    fn to_output(self, input_samples: usize) -> usize {
        input_samples / self.ratio.1 * self.ratio.0
    }
}

/// The simplest fraction that is close enough to `ratio` not to blur a burst, or else the closest one.
fn whole_ratio(ratio: f64) -> (usize, usize) {
    let numerator = |denominator: usize| (ratio * denominator as f64).round().max(1.0);
    let error = |denominator: usize| (numerator(denominator) / denominator as f64 / ratio - 1.0).abs().max(2e-6);
    let denominator = (1..=8192).min_by(|&a, &b| error(a).total_cmp(&error(b))).expect("the range is not empty");
    (numerator(denominator) as usize, denominator)
}

pub struct Resampler {
    blocks: Blocks,
    centre_bin: isize,
    /// The lowest input bin that passes, and the gains from there up.
    first_bin: isize,
    gains: Vec<f32>,
    /// Where the passband's centre lands: the shift is by whole bins, so it misses 0 Hz by this much.
    pub residual_hz: f64,
    band: Vec<Sample>,
}

impl Resampler {
    pub fn new(blocks: Blocks, passband: Passband) -> Self {
        let bin_hz = blocks.input_rate_hz / blocks.len as f64;
        let centre_bin = (passband.centre_hz / bin_hz).round() as isize;
        let output_len = blocks.to_output(blocks.len);
        let (input_reach, output_reach) = ((blocks.len as isize - 1) / 2, (output_len as isize - 1) / 2);
        let first_bin = (centre_bin - output_reach).max(-input_reach);
        let last_bin = (centre_bin + output_reach).min(input_reach);
        let gain = |bin: isize| (passband.gain(bin as f64 * bin_hz) / blocks.len as f64) as f32;
        Self {
            blocks,
            centre_bin,
            first_bin,
            gains: (first_bin..=last_bin).map(gain).collect(),
            residual_hz: passband.centre_hz - centre_bin as f64 * bin_hz,
            band: vec![Sample::ZERO; output_len],
        }
    }

    /// The output of block number `block`, given that block's spectrum.
    pub fn process(&mut self, spectrum: &[Sample], block: u64) -> &[Sample] {
        // The shift restarts with each block; this turn makes it continuous.
        let len = self.blocks.len as i64;
        let first_sample = (block as i64 * self.blocks.hop() as i64 - self.blocks.pad as i64).rem_euclid(len);
        let turn = phasor(-TAU * (self.centre_bin as i64 * first_sample % len) as f64 / len as f64);
        self.band.fill(Sample::ZERO);
        let mut done = 0;
        while done < self.gains.len() {
            let bin = self.first_bin + done as isize;
            let target = fft::bin(bin - self.centre_bin, self.band.len());
            let source = &spectrum[fft::bin(bin, spectrum.len())..];
            let count = source.len().min(self.band.len() - target).min(self.gains.len() - done);
            let target = &mut self.band[target..target + count];
            add_scaled(target, source, turn);
            weigh(target, &self.gains[done..]);
            done += count;
        }
        fft::inverse(&mut self.band);
        let pad = self.blocks.to_output(self.blocks.pad);
        &self.band[pad..self.band.len() - pad]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tone_keeps_its_phase_across_blocks_at_awkward_rates() {
        for rate_hz in [20e6, 100e6 / 7.0, 19_213_711.0, 4.6e6] {
            let (centre_hz, tone_hz) = (rate_hz * 0.02, rate_hz * 0.02 + 731e3);
            let blocks = Blocks::new(rate_hz, 4.8e6, 200e3, 3000);
            let mut resampler = Resampler::new(blocks, Passband { centre_hz, flat_hz: 2e6, stop_hz: 2.2e6 });
            let output_rate_hz = rate_hz * blocks.output_per_input();
            assert!((output_rate_hz / 4.8e6 - 1.0).abs() < 1e-5);
            let mut output = Vec::new();
            for block in 0..3 {
                let first = (block * blocks.hop()) as f64 - blocks.pad as f64;
                let tone = |n: usize| phasor(TAU * tone_hz * (first + n as f64) / rate_hz);
                let mut spectrum: Vec<Sample> = (0..blocks.len).map(tone).collect();
                fft::forward(&mut spectrum);
                output.extend_from_slice(resampler.process(&spectrum, block as u64));
            }
            let step = TAU * (731e3 + resampler.residual_hz) / output_rate_hz;
            assert!(output.iter().zip(0..).all(|(got, n)| (got - phasor(step * f64::from(n))).norm() < 2e-3));
        }
    }
}
