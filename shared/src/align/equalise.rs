//! Zero-forcing equalisation, as the published method has it.

use super::Aligned;
use crate::dsp::{Sample, fft, powers, scale};

/// The published method's mean magnitude.
const MEAN_MAGNITUDE: f32 = 0.8;
/// A fade is lifted by no more than 20 dB.
const LEAST_GAIN_POWER: f32 = 0.01;

impl Aligned<'_> {
    /// The whole clip with the channel divided out, on `oversampling` times as many samples.
    pub fn equalised(&self, oversampling: usize) -> Vec<Sample> {
        let len = self.grid.len;
        let gains = self.channel.spectrum(len);
        let edge = (self.response.len() / 2 * len / self.grid.period) as isize;
        let mut bins = self.bins.clone();
        for (index, bin) in bins.iter_mut().enumerate() {
            // Beyond the band the channel is not known; the gain at the band's edge stands in.
            let gain = gains[fft::bin(fft::signed_bin(index, len).clamp(-edge, edge), len)];
            *bin *= gain.conj() / gain.norm_sqr().max(LEAST_GAIN_POWER);
        }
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
        let magnitudes: f32 = powers(burst).iter().map(|power| power.sqrt()).sum();
        let factor = MEAN_MAGNITUDE * burst.len() as f32 / magnitudes.max(1e-9);
        scale(&mut samples, factor);
        samples
    }
}
