//! Splits the input into narrow bands, and keeps only each sample's phase, so that strong traffic counts as noise does.

use crate::dsp::{Blocks, Passband, Resampler, Sample, energy, fft, simd::with_simd};

/// The rate and the width of a band. Every spacing's period is a whole number of its samples.
pub const BAND_HZ: f64 = 480e3;
const TRANSITION_HZ: f64 = 40e3;
const HOP_S: f64 = 450e-6;
/// A bin this far over its band's mean is a steady tone. The lines of 12 repetitions reach only 12.
const TONE_OVER_MEAN: f32 = 20.0;

pub struct Bands {
    pub blocks: Blocks,
    resamplers: Vec<Resampler>,
    spectrum: Vec<Sample>,
}

impl Bands {
    pub fn new(rate_hz: f64) -> Self {
        let blocks = Blocks::new(rate_hz, BAND_HZ, TRANSITION_HZ, (HOP_S * rate_hz) as usize);
        let band_hz = rate_hz * blocks.output_per_input();
        let each_side = (rate_hz / band_hz / 2.0 + 0.1) as isize;
        let band = |index: isize| {
            let (centre_hz, stop_hz) = (index as f64 * band_hz, band_hz / 2.0);
            Resampler::new(blocks, Passband { centre_hz, flat_hz: stop_hz - TRANSITION_HZ, stop_hz })
        };
        Self { blocks, resamplers: (-each_side..=each_side).map(band).collect(), spectrum: Vec::new() }
    }

    pub fn count(&self) -> usize {
        self.resamplers.len()
    }

    /// [`BAND_HZ`], as nearly as the input's rate allows.
    pub fn rate_hz(&self) -> f64 {
        self.blocks.input_rate_hz * self.blocks.output_per_input()
    }

    /// Adds to `rows` those of block number `block`: one sample of each band, from the lowest, for each instant.
    /// `recorded` begins `missing` samples into the block, and may end before it does.
    pub fn split(&mut self, block: u64, missing: usize, recorded: &[Sample], rows: &mut Vec<Sample>) {
        let Blocks { len, pad, .. } = self.blocks;
        let in_rows = |samples: usize| (samples as f64 * self.blocks.output_per_input()).round() as usize;
        let (count, bins_in_band) = (self.count(), in_rows(len));
        let new_rows = in_rows((missing + recorded.len()).min(len - pad).saturating_sub(pad));
        spectrum_without_dc(recorded, missing, len, &mut self.spectrum);
        self.spectrum.chunks_mut(bins_in_band).for_each(notch_tones);
        let first = rows.len();
        rows.resize(first + new_rows * count, Sample::ZERO);
        for (band, resampler) in self.resamplers.iter_mut().enumerate() {
            let samples = resampler.process(&self.spectrum, block);
            rows[first..].chunks_exact_mut(count).zip(samples).for_each(|(row, sample)| row[band] = *sample);
        }
        keep_phase(&mut rows[first..]);
    }
}

/// The spectrum of `len` samples, of which `recorded` begins at `first`. A DC spur would repeat as a PRACH does.
pub fn spectrum_without_dc(recorded: &[Sample], first: usize, len: usize, spectrum: &mut Vec<Sample>) {
    spectrum.clear();
    if recorded.len() == len {
        spectrum.extend_from_slice(recorded);
    } else {
        let mean = recorded.iter().sum::<Sample>() / recorded.len().max(1) as f32;
        spectrum.resize(first, Sample::ZERO);
        spectrum.extend(recorded.iter().map(|sample| sample - mean));
        spectrum.resize(len, Sample::ZERO);
    }
    fft::forward(spectrum);
    spectrum[0] = Sample::ZERO;
}

fn notch_tones(bins: &mut [Sample]) {
    // Each pass uncovers the skirts of the tone that the one before took out.
    for _ in 0..4 {
        let ceiling = TONE_OVER_MEAN * energy(bins) / bins.len() as f32;
        if !bins.iter().fold(false, |found, bin| found | (bin.norm_sqr() > ceiling)) {
            return;
        }
        let peaks: Vec<usize> = (0..bins.len()).filter(|&index| bins[index].norm_sqr() > ceiling).collect();
        for peak in peaks {
            bins.iter_mut().take(peak + 3).skip(peak.saturating_sub(2)).for_each(|bin| *bin = Sample::ZERO);
        }
    }
}

fn keep_phase(samples: &mut [Sample]) {
    with_simd!(_simd => for sample in samples {
        let power = sample.norm_sqr();
        // One sample that is not a number would stay in the gates' running sums for good.
        *sample = if power.is_normal() { *sample * power.sqrt().recip() } else { Sample::ZERO };
    });
}
