//! Zero-forcing equalisation, as the published method has it.

use super::Aligned;
use crate::dsp::{Sample, fft, multiply_conj, powers, scale, simd::*, weigh};

/// The published method's mean magnitude.
const MEAN_MAGNITUDE: f32 = 0.8;
/// A fade is lifted by no more than 20 dB.
const LEAST_GAIN_POWER: f32 = 0.01;

impl Aligned<'_> {
    /// The whole clip with the channel divided out, on `oversampling` times as many samples.
    pub fn equalised(&self, oversampling: usize) -> Vec<Sample> {
        let len = self.grid.len;
        let mut gains = self.channel.spectrum(len);
        // Beyond the band the channel is not known; the gain at the band's edge stands in.
        let edge = self.response.len() / 2 * len / self.grid.period;
        let (highest, lowest) = (gains[edge], gains[len - edge]);
        gains[edge..len / 2].fill(highest);
        gains[len / 2..len - edge].fill(lowest);
        let (mut bins, mut lifts) = (self.bins.clone(), powers(&gains));
        lifts
            .iter_mut()
            .for_each(|power| *power = if *power > LEAST_GAIN_POWER { *power } else { LEAST_GAIN_POWER }.recip());
        multiply_conj(&mut bins, &gains);
        weigh(&mut bins, &lifts);
        self.to_published_level(bins, oversampling)
    }

    /// The ideal burst, in the same form.
    pub fn ideal(&self, oversampling: usize) -> Vec<Sample> {
        let mut bins = vec![Sample::ZERO; self.grid.len];
        bins[self.span.clone()].copy_from_slice(&self.reference.endless[self.span.clone()]);
        fft::forward(&mut bins);
        self.to_published_level(bins, oversampling)
    }

    fn to_published_level(&self, bins: Vec<Sample>, oversampling: usize) -> Vec<Sample> {
        let mut samples = fft::centred_bins(&fft::centre_tones(&bins, bins.len() - 1), oversampling * bins.len());
        fft::inverse(&mut samples);
        let burst = &samples[oversampling * self.span.start..oversampling * self.span.end];
        let factor = MEAN_MAGNITUDE * burst.len() as f32 / magnitude_sum(burst).max(1e-9);
        scale(&mut samples, factor);
        samples
    }
}

fn magnitude_sum(samples: &[Sample]) -> f32 {
    let (whole, rest) = samples.as_chunks::<LANES>();
    let whole = with_simd!(simd => {
        let mut sums = splat(simd, 0.0);
        for samples in whole {
            sums += load_powers(simd, samples).sqrt();
        }
        sums.reduce_sum()
    });
    rest.iter().fold(whole, |sum, sample| sum + sample.norm())
}
