//! What a room's channel is likely to be, given its delay spread.
//!
//! A free filter would absorb much of the amplifier's distortion, and would say nothing of the gain just beyond the
//! band, where a burst's edges spill. Real paths lie close together, which leaves the filter far fewer freedoms.

use std::f32::consts::PI;

use nalgebra::{DMatrix, DVector};

use crate::{
    align::Channel,
    dsp::{Cholesky, Sample, dot_conj, energy, fft},
};

/// Paths are placed this many samples apart.
const PATH_STEP: f32 = 0.5;
/// A two-sided exponential profile of this scale, against the measured spread, has that spread.
const SPREAD_SHARE: f32 = std::f32::consts::FRAC_1_SQRT_2;
const LEAST_SPREAD: f32 = 0.2;
/// The share of the blurred power profile that stands for echoes which the spread does not foresee.
const ECHO_SHARE: f32 = 0.001;
const LEAST_TAP_POWER: f32 = 1e-6;

/// The inverse covariance of `channel`'s taps. It was measured on `subcarriers` of the `period` in all.
pub fn precision(channel: &Channel, subcarriers: usize, period: usize) -> DMatrix<f32> {
    let gains = fft::centre_tones(&channel.spectrum(period), subcarriers);
    let likeness =
        2.0 * dot_conj(&gains[1..], &gains) / (energy(&gains[1..]) + energy(&gains[..subcarriers - 1])).max(1e-9);
    let samples_per_radian = period as f32 / (2.0 * PI);
    let centre = -likeness.arg() * samples_per_radian;
    let turn = Sample::from_polar(1.0, likeness.arg());
    let change: f32 = gains.windows(2).map(|pair| (pair[1] - pair[0] * turn).norm_sqr()).sum();
    let spread = (SPREAD_SHARE * (change / energy(&gains).max(1e-9)).sqrt() * samples_per_radian).max(LEAST_SPREAD);

    let count = channel.taps.len();
    let echoes = channel.likely_powers.iter().enumerate().map(|(tap, power)| {
        // Near the strongest path the profile is only that path, blurred.
        let is_apart = (channel.first_delay + tap as isize).abs() > 6;
        if is_apart { *power } else { ECHO_SHARE * power + LEAST_TAP_POWER }
    });
    let mut covariance = DMatrix::from_diagonal(&DVector::from_iterator(count, echoes));
    for step in -12..=12 {
        let from_centre = step as f32 * PATH_STEP;
        let power = PATH_STEP / spread * (-from_centre.abs() / spread).exp();
        let path = DVector::from_fn(count, |tap, _| {
            interpolator((channel.first_delay + tap as isize) as f32 - centre - from_centre)
        });
        covariance.ger(power, &path, &path, 1.0);
    }
    Cholesky::new(covariance).inverse()
}

/// A raised-cosine pulse, which is flat as far out as a fingerprint looks.
fn interpolator(delay: f32) -> f32 {
    let sinc = |x: f32| if x.abs() < 1e-4 { 1.0 } else { (PI * x).sin() / (PI * x) };
    let roll_off = 0.27 * delay;
    sinc(delay) * PI / 4.0 * (sinc(roll_off + 0.5) + sinc(roll_off - 0.5))
}
