//! A short filter that stands for the room, and for the handset's and the radio's own filters.

use std::{f32::consts::PI, ops::Range};

use crate::dsp::{Cholesky, Matrix, Sample, fft, median, powers, rotate};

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
        let by_delay = |tones: &[Sample]| {
            let mut delays = fft::centred_bins(tones, period);
            fft::inverse(&mut delays);
            delays
        };
        // The window keeps a strong path's sidelobes from passing for echoes.
        let (mut windowed, step) = (vec![Sample::ONE; response.len()], f64::from(PI / count));
        rotate(&mut windowed, step / 2.0, step);
        windowed.iter_mut().zip(response).for_each(|(turn, gain)| *turn = gain * (turn.im.powi(3) * (2.36 / count)));
        let profile = powers(&by_delay(&windowed));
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
        let mut gram = Matrix::zeros(kernel.len(), kernel.len());
        for (row, power) in likely_powers.iter().enumerate() {
            (0..=row).for_each(|column| gram[(row, column)] = Sample::from(kernel[row - column]));
            gram[(row, row)] += noise / power;
        }
        let projections = by_delay(response);
        let mut taps: Vec<Sample> =
            (first_delay..=last_delay).map(|delay| projections[fft::bin(delay, period)]).collect();
        Cholesky::new(gram).solve(&mut taps);
        Self { first_delay, taps, likely_powers }
    }

    pub fn delays(&self) -> Range<isize> {
        self.first_delay..self.first_delay + self.taps.len() as isize
    }

    /// The gain on the `count` subcarriers about 0 Hz, of `period` in all.
    pub fn gains(&self, count: usize, period: usize) -> Vec<Sample> {
        fft::centre_tones(&self.spectrum(period), count)
    }

    /// The gain in each bin of an FFT of `len` samples.
    pub fn spectrum(&self, len: usize) -> Vec<Sample> {
        let mut bins = vec![Sample::ZERO; len];
        self.delays().zip(&self.taps).for_each(|(delay, tap)| bins[fft::bin(delay, len)] = *tap);
        fft::forward(&mut bins);
        bins
    }
}
