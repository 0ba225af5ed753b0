//! How far to trust each frequency and each instant of a clip: other signals beside or touching a burst count as noise.

use std::{f64::consts::PI, ops::Range};

use crate::{
    burst::Grid,
    dsp::{Sample, energy, fft, median, rotate, simd::*, weigh},
};

/// Bands in which the noise is measured.
const BANDS: usize = 64;
/// The gain and the amplifier's terms describe no transmitter better than this.
const LEAST_NOISE: f32 = 1e-4;
/// The fit takes up about 40 of the steady part's 550 freedoms, and a median lies 2% under a mean.
const NOISE_SEEN: f32 = 0.91;
/// The cycles a sample over which the weights fall, as a raised cosine, at the ends of what was recorded.
const ROLL_OFF: f64 = 0.07;
/// Half the samples over which interference is judged.
const LOCAL_REACH: usize = 5;

/// The local power of whitened noise seldom passes this.
const NOISE_CEILING: f32 = 2.2;

pub struct Weights {
    pub noise: Noise,
    /// For each sample, from 0 to 1; `None` if all are 1.
    pub trust: Option<Vec<f32>>,
}

impl Weights {
    pub fn new(noise: Noise, trust: Vec<f32>) -> Self {
        let is_full = trust.iter().fold(true, |all, trust| all & (*trust == 1.0));
        Self { noise, trust: (!is_full).then_some(trust) }
    }

    pub fn trusted_share(&self, span: Range<usize>) -> f32 {
        self.trust.as_ref().map_or(1.0, |trust| trust[span.clone()].iter().sum::<f32>() / span.len() as f32)
    }
}

/// The weight of each of `len` bins: 1 where the clip is flat and the radio `recorded`, in cycles a sample.
pub fn recorded_band(len: usize, recorded: &Range<f64>) -> Vec<f32> {
    let (middle, reach) = ((recorded.start + recorded.end) / 2.0, 0.96 * (recorded.end - recorded.start) / 2.0);
    let clip_reach = Grid::FLAT_SHARE + 0.02;
    let mut band = vec![1.0; len];
    for (stop, rising) in [(-clip_reach, true), (clip_reach, false), (middle - reach, true), (middle + reach, false)] {
        let first = ((0.5 + stop - if rising { 0.0 } else { ROLL_OFF }) * len as f64).clamp(-1e9, 1e9);
        let place = |bin: f64| bin.ceil().clamp(0.0, len as f64) as usize;
        let (width, slope) = (ROLL_OFF * len as f64, place(first)..place(first + ROLL_OFF * len as f64));
        let mut turns = vec![Sample::from(if rising { -0.5 } else { 0.5 }); slope.len()];
        rotate(&mut turns, PI * (slope.start as f64 - first) / width, PI / width);
        band[slope.clone()].iter_mut().zip(turns).for_each(|(gain, turn)| *gain *= 0.5 + turn.re);
        band[if rising { 0..slope.start } else { slope.end..len }].fill(0.0);
    }
    band.rotate_left(len / 2);
    band
}

pub struct Noise {
    /// The power of white noise as dense as this is in the occupied band.
    pub power: f32,
    /// One over the noise's amplitude in each bin; 0 where nothing was recorded.
    pub whitening: Vec<f32>,
}

impl Noise {
    /// From what a model leaves of the `steady` samples. `occupied` is in cycles a sample; `band` is [`recorded_band`].
    pub fn measure(residual: &[Sample], steady: Range<usize>, occupied: f64, band: &[f32]) -> Self {
        let len = residual.len();
        let mut bins = vec![Sample::ZERO; len];
        bins[steady.clone()].copy_from_slice(&residual[steady.clone()]);
        let mut ramp = vec![Sample::from(-0.5); steady.len() / 8];
        rotate(&mut ramp, 0.0, PI / (steady.len() / 8) as f64);
        for (inside, turn) in ramp.iter().enumerate() {
            bins[steady.start + inside] *= 0.5 + turn.re;
            bins[steady.end - 1 - inside] *= 0.5 + turn.re;
        }
        // A raised cosine's mean square is 3/8.
        let window_energy = steady.len() as f32 - 1.25 * ramp.len() as f32 - 1.0;
        fft::forward(&mut bins);
        let width = len / BANDS;
        let densities: Vec<f32> =
            bins.chunks(width).map(|band| energy(band) / (width as f32 * window_energy)).collect();
        let in_band = (0..BANDS)
            .filter(|&band| (fft::signed_bin(band, BANDS) as f64 + 0.5).abs() < occupied / 2.0 * BANDS as f64);
        let power = (median(in_band.map(|band| densities[band])) / NOISE_SEEN).max(LEAST_NOISE);
        // A band's estimate scatters; only a clear excess is believed.
        let trust: Vec<f32> = densities.iter().map(|density| power.max(density / 1.6).sqrt().recip()).collect();

        let fractions: Vec<f32> = (0..width).map(|bin| bin as f32 / width as f32).collect();
        let mut whitening = Vec::with_capacity(len);
        for (low, high) in trust.iter().zip(trust[1..].iter().chain(&trust)) {
            whitening.extend(fractions.iter().map(|fraction| low + (high - low) * fraction));
        }
        whitening.rotate_right(width / 2);
        whitening.iter_mut().zip(band).for_each(|(whitening, gain)| *whitening *= gain);
        Self { power, whitening }
    }

    /// Filters the `tones` about 0 Hz of a spectrum of `period` bins.
    pub fn whiten_tones(&self, tones: &[Sample], period: usize) -> Vec<Sample> {
        let len = self.whitening.len();
        let bin = |tone: isize| fft::bin((tone as f32 * (len as f32 / period as f32)) as isize, len);
        (-(tones.len() as isize / 2)..).zip(tones).map(|(index, tone)| tone * self.whitening[bin(index)]).collect()
    }

    /// Filters `bins` so that the noise has power 1 where it is trusted, and turns them into samples.
    pub fn whiten(&self, mut bins: Vec<Sample>) -> Vec<Sample> {
        weigh(&mut bins, &self.whitening);
        fft::waveform(bins)
    }
}

/// The mean power about each sample.
pub fn local_power(samples: &[Sample]) -> Vec<f32> {
    const WIDTH: usize = 2 * LOCAL_REACH + 1;
    let (mut padded, mut means) = (vec![0.0; samples.len() + WIDTH - 1], vec![0.0; samples.len()]);
    with_simd!(simd => {
        // A clip is a whole number of vectors.
        for (powers, samples) in padded[LOCAL_REACH..].as_chunks_mut::<LANES>().0.iter_mut().zip(samples.as_chunks::<LANES>().0) {
            store(load_powers(simd, samples), powers);
        }
        for (index, means) in means.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let (around, mut sums) = (&padded[index * LANES..][..LANES + WIDTH - 1], splat(simd, 0.0));
            for offset in 0..WIDTH {
                sums += load(simd, &around[offset..]);
            }
            store(sums * (WIDTH as f32).recip(), means);
        }
    });
    means
}

/// 1 where `residual` is no more than noise and `own_share` of `own` explain, and less under interference.
/// Both are local powers of whitened samples.
pub fn trust_in_time(residual: &[f32], own: &[f32], own_share: f32) -> Vec<f32> {
    let mut trust = residual.to_vec();
    with_simd!(_simd => for (trust, own) in trust.iter_mut().zip(own) {
        let excess = *trust - NOISE_CEILING - own_share * own;
        // Close knots absorb part of any interference, so there is more of it than the residual shows.
        *trust = (1.0 + 3.0 * if excess > 0.0 { excess } else { 0.0 }).recip();
    });
    trust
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
        trust[touched].iter_mut().for_each(|trust| *trust = if due < *trust { due } else { *trust });
    }
}
