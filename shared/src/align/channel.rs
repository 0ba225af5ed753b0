//! A short filter that stands for the room, and for the handset's and the radio's own filters.

use std::f32::consts::PI;

use nalgebra::{DMatrix, DVector};

use crate::dsp::{Cholesky, Sample, fft, median};

/// The taps that every channel has, about its strongest path, and those that its echoes can add.
const LEAST_TAPS: (isize, isize) = (-6, 7);
const MOST_TAPS: (isize, isize) = (-14, 28);

#[derive(Clone)]
pub struct Channel {
    /// The delay of `taps[0]`, in samples.
    pub first_delay: isize,
    pub taps: Vec<Sample>,
    /// The power that each tap may well have. It keeps the filter tame beyond the band, where nothing was measured.
    pub likely_powers: Vec<f32>,
}

impl Channel {
    /// Least squares on `response`, the gains of adjacent subcarriers about 0 Hz, of `period` in all.
    pub fn fit(response: &[Sample], period: usize) -> Self {
        let count = response.len() as f32;
        let by_delay = |window: &dyn Fn(f32) -> f32| {
            let weighted: Vec<Sample> =
                (0..).zip(response).map(|(k, gain): (u16, _)| gain * window((f32::from(k) + 0.5) / count)).collect();
            let mut delays = fft::centred_bins(&weighted, period);
            fft::inverse(&mut delays);
            delays
        };
        // The window keeps a strong path's sidelobes from passing for echoes.
        let profile: Vec<f32> =
            by_delay(&|x| 2.36 * (PI * x).sin().powi(3) / count).iter().map(Sample::norm_sqr).collect();
        let power_at = |delay: isize| profile[fft::bin(delay, period)];
        let floor = median(profile.iter().copied()) / 0.69;
        let is_echo = |delay: &isize| power_at(*delay) > (10.0 * floor).max(2e-4 * power_at(0));
        let first_delay = (MOST_TAPS.0..LEAST_TAPS.0).find(is_echo).unwrap_or(LEAST_TAPS.0);
        let last_delay = (LEAST_TAPS.1..=MOST_TAPS.1).rfind(is_echo).unwrap_or(LEAST_TAPS.1);
        let likely_powers: Vec<f32> = (first_delay..=last_delay).map(|delay| power_at(delay) + 1e-4).collect();

        let noise = (floor / 1.7).max(1e-5) * count;
        let kernel = |lag: usize| {
            let angle = PI * lag as f32 / period as f32;
            if lag == 0 { count } else { (count * angle).sin() / angle.sin() }
        };
        let kernel: Vec<f32> = (0..likely_powers.len()).map(kernel).collect();
        let gram = DMatrix::from_fn(kernel.len(), kernel.len(), |row, column| {
            Sample::from(kernel[row.abs_diff(column)] + if row == column { noise / likely_powers[row] } else { 0.0 })
        });
        let projections = by_delay(&|_| 1.0);
        let mut taps =
            DVector::from_fn(kernel.len(), |index, _| projections[fft::bin(first_delay + index as isize, period)]);
        Cholesky::new(gram).solve(taps.as_mut_slice());
        Self { first_delay, taps: taps.data.into(), likely_powers }
    }

    /// The gain in each bin of an FFT of `len` samples.
    pub fn spectrum(&self, len: usize) -> Vec<Sample> {
        let mut bins = vec![Sample::ZERO; len];
        (self.first_delay..).zip(&self.taps).for_each(|(delay, tap)| bins[fft::bin(delay, len)] = *tap);
        fft::forward(&mut bins);
        bins
    }
}
