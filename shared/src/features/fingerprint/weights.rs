//! How far to trust each frequency and each instant of a clip: other signals beside or touching a burst count as noise.

use std::{f32::consts::PI, ops::Range};

use crate::{
    burst::Grid,
    dsp::{Passband, Sample, energy, fft, median},
};

/// Bands in which the noise is measured.
const BANDS: usize = 64;
/// The gain and the amplifier's terms describe no transmitter better than this.
const LEAST_NOISE: f32 = 1e-4;
/// The fit takes up about 40 of the steady part's 550 freedoms, and a median lies 2% under a mean.
const NOISE_SEEN: f32 = 0.91;
/// Half the samples over which interference is judged.
const LOCAL_REACH: usize = 5;

/// The local power of whitened noise seldom passes this.
const NOISE_CEILING: f32 = 2.2;

pub struct Noise {
    /// The power of white noise as dense as this is in the occupied band.
    pub power: f32,
    /// One over the noise's amplitude in each bin; 0 where nothing was recorded.
    pub whitening: Vec<f32>,
}

impl Noise {
    /// From what a model leaves of the `steady` samples. Bands are in cycles a sample.
    pub fn measure(residual: &[Sample], steady: Range<usize>, occupied: f64, recorded: &Range<f64>) -> Self {
        let len = residual.len();
        let mut bins = vec![Sample::ZERO; len];
        let ramp = steady.len() / 8;
        let mut window_energy = 0.0;
        for index in steady.clone() {
            let inside = (index - steady.start).min(steady.end - 1 - index);
            let window = if inside < ramp { (PI / 2.0 * inside as f32 / ramp as f32).sin().powi(2) } else { 1.0 };
            bins[index] = residual[index] * window;
            window_energy += window * window;
        }
        fft::forward(&mut bins);
        let width = len / BANDS;
        let densities: Vec<f32> =
            bins.chunks(width).map(|band| energy(band) / (width as f32 * window_energy)).collect();
        let in_band = (0..BANDS)
            .filter(|&band| (fft::signed_bin(band, BANDS) as f64 + 0.5).abs() < occupied / 2.0 * BANDS as f64);
        let power = (median(in_band.map(|band| densities[band])) / NOISE_SEEN).max(LEAST_NOISE);
        // A band's estimate scatters; only a clear excess is believed.
        let trust: Vec<f32> = densities.iter().map(|density| power.max(density / 1.6).sqrt().recip()).collect();

        let clip_band = Passband { centre_hz: 0.0, flat_hz: Grid::FLAT_SHARE - 0.05, stop_hz: Grid::FLAT_SHARE + 0.02 };
        let half_recorded = (recorded.end - recorded.start) / 2.0;
        let radio_band = Passband {
            centre_hz: recorded.start + half_recorded,
            flat_hz: 0.96 * half_recorded - 0.07,
            stop_hz: 0.96 * half_recorded,
        };
        let whitening = |index: usize| {
            let position = (index + len - width / 2) as f32 / width as f32;
            let (band, fraction) = (position as usize, position.fract());
            let frequency = fft::signed_bin(index, len) as f64 / len as f64;
            let trust = trust[band % BANDS] * (1.0 - fraction) + trust[(band + 1) % BANDS] * fraction;
            trust * (clip_band.gain(frequency) * radio_band.gain(frequency)) as f32
        };
        Self { power, whitening: (0..len).map(whitening).collect() }
    }

    /// Filters `bins` so that the noise has power 1 where it is trusted, and turns them into samples.
    pub fn whiten(&self, mut bins: Vec<Sample>) -> Vec<Sample> {
        let scale = (bins.len() as f32).recip();
        bins.iter_mut().zip(&self.whitening).for_each(|(bin, whitening)| *bin *= whitening * scale);
        fft::inverse(&mut bins);
        bins
    }
}

/// The mean power about each sample.
pub fn local_power(samples: &[Sample]) -> Vec<f32> {
    let mut padded = vec![0.0; samples.len() + 2 * LOCAL_REACH];
    padded[LOCAL_REACH..].iter_mut().zip(samples).for_each(|(power, sample)| *power = sample.norm_sqr());
    let mut means = vec![0.0; samples.len()];
    for offset in 0..=2 * LOCAL_REACH {
        means.iter_mut().zip(&padded[offset..]).for_each(|(mean, power)| *mean += power / (2 * LOCAL_REACH + 1) as f32);
    }
    means
}

/// 1 where `residual` is no more than noise and `own_share` of `own` explain, and less under interference.
/// Both are local powers of whitened samples.
pub fn trust_in_time(residual: &[f32], own: &[f32], own_share: f32) -> Vec<f32> {
    // Close knots absorb part of any interference, so there is more of it than the residual shows.
    let trust =
        |(residual, own): (&f32, &f32)| (1.0 + 3.0 * (residual - NOISE_CEILING - own_share * own).max(0.0)).recip();
    residual.iter().zip(own).map(trust).collect()
}

/// An adjoining burst reaches a little into this one, where the close knots would take it for part of the edge.
/// It shows further out, where they are far apart, so the trust that is due there is carried in to the edge.
pub fn distrust_touched_edges(trust: &mut [f32], residual: &[f32], burst: Range<usize>, step: usize) {
    // A neighbour's chirp may lie just where this burst's edge is in frequency.
    const CONCENTRATION: f32 = 8.0;
    let (near, far, len) = (10 * step, 36 * step, trust.len());
    let before = (burst.start.saturating_sub(far)..burst.start.saturating_sub(near), 0..burst.start + 4 * step);
    let after = ((burst.end + near).min(len)..(burst.end + far).min(len), burst.end - 3 * step..len);
    for (outside, touched) in [before, after] {
        let due = (1.0 + CONCENTRATION * (median(residual[outside].iter().copied()) - NOISE_CEILING).max(0.0)).recip();
        trust[touched].iter_mut().for_each(|trust| *trust = trust.min(due));
    }
}
